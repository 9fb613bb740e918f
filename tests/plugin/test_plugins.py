"""Third-party plugins: found, listed, installed and kept from harming one another."""

import re
import subprocess
from pathlib import Path

import pytest

import arena

POLICY = """
    import arena

    class Bot:
        '''Plays the first column.'''

        def __init__(self, skill: int = 3): ...

        def act(self, position, budget):
            return position.legal[0]

    @arena.hookimpl
    def {hook}():
        return {{"{name}": Bot}}
"""


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import no_such_library", "no_such_library"),
        ("raise SystemExit('needs a GPU')", "needs a GPU"),
        (POLICY.format(hook="arena_polices", name="x"), "Did you mean 'arena_policies'"),
        ("import arena\n@arena.hookimpl\ndef arena_games(): return [1]", "must return a dict"),
    ],
    ids=["import", "exit", "hook", "answer"],
)
def test_a_broken_plugin_breaks_only_what_needs_it(install, cli, source, error):
    install("broken", source)
    assert error in " ".join(cli("plugins").stdout.split())
    cli("--help")
    assert arena.match("lowest", "centre").verdict == "pass"
    with pytest.raises(arena.InputError, match=r"broken .* failed to load"):
        arena.match("its_policy", "centre")


def test_two_plugins_claiming_one_name_is_an_error_naming_both(install, cli):
    install("first", POLICY.format(hook="arena_policies", name="my-bot"))
    install("second", POLICY.format(hook="arena_policies", name="My_Bot"))
    with pytest.raises(arena.InputError, match=r"claimed by first .* and second"):
        arena.match("my_bot", "centre")
    assert len(cli.json("plugins")["clashes"]) == 1
    assert arena.match("lowest", "centre").verdict == "pass"


def test_a_signature_and_a_docstring_are_parameters_and_help(install, cli):
    install("mine", POLICY.format(hook="arena_policies", name="mine"))
    listing = cli("list", "policies").stdout
    assert re.search(r"\n  mine +policy +Plays the first column.\n", listing)
    assert "skill: integer = 3" in cli("list", "mine").stdout
    assert "Did you mean 'evaluators'" in cli("list", "evaluaters", status=2).stderr


def test_plugins_add_commands_objectives_and_exporters(install, cli):
    install(
        "extras",
        """
        import arena, click

        @arena.hookimpl
        def arena_commands():
            hello = click.Command("hello", callback=lambda: print("hi"))
            return [click.Group("drop7", [hello])]

        @arena.hookimpl
        def arena_objectives():
            return {"best": lambda: max}

        @arena.hookimpl
        def arena_exporters():
            def names(board):
                return ",".join(row.policy for row in board.tables[0].policies)

            return {"names": lambda: names}
    """,
    )
    assert cli("drop7", "hello").stdout == "hi\n"
    assert "bench" in cli("drop7", "--help").stdout
    assert arena.match("centre", "lowest", gates="best(baseline.moves) > 30").verdict == "pass"
    assert arena.leaderboard(format="names", by="best").text == "lowest,centre"


def test_the_plugin_in_the_manual_works_as_it_stands(install):
    manual = (Path(__file__).parents[2] / "docs/reference/plugins.md").read_text()
    install("flat", manual.split("```python")[1].split("```")[0])
    result = arena.match("expectimax(depth=2, leaf=flat(weight=50))", "fair_d2", seeds=range(16))
    assert result.pairs == 16


@pytest.mark.slow
def test_plugins_install_where_uv_made_the_environment(environment):
    """The tutorial's test does the same with pip."""
    python = environment(pip=False)

    def run(*words, status=0):
        done = subprocess.run([python, "-Pm", "arena", *words], capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    run("new-plugin", "my-bot")
    assert "not empty" in run("new-plugin", "my-bot", status=2)
    # uv does not see borrowed packages, and would look for Arena in an index.
    project = Path("my-bot/pyproject.toml")
    project.write_text(project.read_text().replace('["probe-arena"]', "[]"))
    assert "my_bot_leaf" in run("install", "my-bot")
    assert "part of Arena" in run("uninstall", "drop7", status=2)
    run("uninstall", "my_bot")
    assert "Unknown policy" in run("match", "my_bot", "random", status=2)
