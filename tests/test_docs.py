"""The docs are true of the product. Run this file as a script to write the command reference."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import arena
from arena.cli.main import arena as root_command
from arena.design.refusals import Refusal

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [README, *DOCS, *sorted(ROOT.glob("plugins/*/README.md"))]
REFERENCE = ROOT / "docs/reference/commands.md"
REFERENCE_HEAD = """\
# Commands

This page is generated from the help that `arena COMMAND --help` prints. Commands that a plugin adds
are in that plugin's README. `arena --version` gives the version, and says whether it is compiled.
"""
FENCED = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```$", re.M | re.S)
MATCH_PASSED = r"Verdict: PASS \((?:exploratory|confirmatory)"  # `check` has no such label

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def commands(group=root_command, path="arena"):
    context = click.Context(group)
    for name in sorted(group.list_commands(context)):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def package_of(command):
    return command.callback.__module__.partition(".")[0]


def options_of(command):
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def option_row(option, context):
    written = ", ".join(option.opts + option.secondary_opts)
    if not option.is_flag:
        written += f" {option.make_metavar(context)}"
    meaning = re.sub(r"\[default: (.*)\]", r"Default: \1.", option.help or "")
    if option.show_default:
        default = option.default if option.show_default is True else option.show_default
        meaning += f" Default: {default}."
    if option.required:
        meaning += " Required."
    cells = f"`{written}`", " ".join(meaning.split())
    return "| {} | {} |".format(*(cell.replace("|", r"\|") for cell in cells))


def command_reference():
    parts = [REFERENCE_HEAD.strip()]
    for name, command in commands():
        if package_of(command) in ("arena", "builtin_policies"):
            assert command.help, name
            context = click.Context(command)
            usage = " ".join([name, *command.collect_usage_pieces(context)])
            parts += [f"## {name}", f"    {usage}", inspect.cleandoc(command.help).strip()]
            if rows := [option_row(each, context) for each in options_of(command)]:
                parts.append("\n".join(["| Option | Meaning |", "| --- | --- |", *rows]))
    return "\n\n".join(parts) + "\n"


def commands_written_in(text):
    """Each `arena ...` in a code block or in backticks, on one line and without quoted text."""
    blocks = [code for language, code in FENCED.findall(text) if language in ("sh", "console")]
    prose = FENCED.sub("", text)
    code = "\n".join(blocks + re.findall(r"^    arena .*", prose, re.M)).replace("\\\n", " ")
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]
    for line in re.sub(r"'[^']*'|\"[^\"\n]*\"| #.*", "", code).splitlines() + spans:
        if found := re.match(r"\s*(?:\$ )?(arena [a-z][^|>;]*)", line):
            yield found[1].strip()


def misuses_in(text):
    """The commands that do not exist, and the flags that are given to the wrong command."""
    known = dict(commands())
    for written in commands_written_in(text):
        line = re.sub(r"^(arena (?:submit|queue))(?: --priority \S+| --json$)", r"\1", written)
        name = next((name for name in known if f"{line} ".startswith(f"{name} ")), None)
        if name is None:
            if not any(name.startswith(f"{line} ") for name in known):  # a group, named alone
                yield line
            continue
        flags = {flag for each in known[name].params for flag in each.opts + each.secondary_opts}
        for flag in re.findall(r"(?<=[ \[])--?[a-zA-Z][a-z-]*", line):
            if flag not in {"--help", *flags}:
                yield f"{name} {flag}"


def anchors_of(page):
    headings = re.findall("^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def shell(script, cwd=None):
    """Runs it with this environment's `arena`, and returns what it prints."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/games"])
    variables = {**os.environ, "PATH": path}
    variables.pop("GITHUB_STEP_SUMMARY", None)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=cwd, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def set_up_guide(page, folder, write):
    """Saves each code block that has a title as that file, and returns the shell commands."""
    guide = (ROOT / "docs/guides" / page).read_text()
    for name, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', guide, re.S):
        write(f"{folder}/{name}", text)
    return "".join(re.findall(r"```sh\n(.*?)```", guide, re.S))


def test_the_command_reference_is_current():
    assert REFERENCE.read_text() == command_reference(), "run: python tests/test_docs.py"


def test_a_plugins_readme_gives_each_of_its_commands_with_every_flag():
    for name, command in commands():
        page = ROOT / "plugins" / package_of(command).replace("_", "-") / "README.md"
        if page.exists():
            uses = [line for line in commands_written_in(page.read_text()) if line.startswith(name)]
            assert uses, name
            words = set(re.findall(r"[\w-]+", " ".join(uses)))
            for option in options_of(command):
                assert words.intersection(option.opts), (name, option.opts)


@each_page
def test_commands_are_written_with_their_own_flags(page):
    assert list(misuses_in(page.read_text())) == []


def test_a_flag_of_another_command_is_noticed():
    text = "`arena show --sprt 0,5` or `arena shwo`\n```sh\narena runs \\\n  --json -o x\n```"
    assert sorted(misuses_in(text)) == ["arena runs -o", "arena show --sprt", "arena shwo"]


def test_every_public_name_is_documented():
    manual = "\n".join(page.read_text() for page in DOCS)
    for name in arena.__all__:
        assert getattr(arena, name)
        assert re.search(rf"(arena\.|`){name}\b", manual), name


@each_page
def test_links_lead_somewhere(page):
    prose = FENCED.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_refusals_are_those_of_the_manual():
    rows = re.findall(
        r"^\| .* \| (.*\.) \|$", (ROOT / "docs/reference/combinations.md").read_text(), re.M
    )
    assert rows == [each.value[0] for each in Refusal]


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/.*?)\)", README.read_text().partition("## Manual")[2])
    assert sorted(ROOT / path for path in listed) == DOCS


@pytest.mark.slow
def test_the_readme_opens_with_real_output():
    (_, script), (_, shown) = FENCED.findall(README.read_text())[1:3]
    printed = " ".join(shell(script).split())
    for line in shown.splitlines():
        assert " ".join(line.split()) in printed
    assert Path("page.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "user", ["Engine author", "RL researcher", "Game-AI researcher", "Contest organiser"]
)
def test_each_path_of_the_readme_reaches_a_verdict_and_a_page(user):
    _, script = FENCED.search(README.read_text().split(f"\n### {user}\n")[1]).groups()
    install, script = script.split("\n", 1)
    plugin = Path(shlex.split(install)[2].replace("$CLONE", str(ROOT)))
    assert install.startswith("arena install") and (plugin / "pyproject.toml").exists()
    pytest.importorskip(plugin.name.replace("-", "_"))
    if "stockfish" in script and not shutil.which("stockfish", path="/usr/games"):
        pytest.skip("Stockfish is not installed")
    printed = shell(script)
    assert re.search(MATCH_PASSED, printed) and arena.show().verdict == "pass"
    page = Path("page.html").read_text()
    assert "</html>" in page and "<svg" in page


@pytest.mark.slow
def test_the_tutorial_runs(environment, run_guide):
    printed = run_guide("guides/tutorial.md", environment(pip=True))
    matches = (ROOT / "docs/guides/tutorial.md").read_text().count("\narena match")
    assert len(re.findall(MATCH_PASSED, printed)) == matches > 3
    assert "3 passed" in printed


@pytest.mark.slow
def test_the_guide_to_games_compares_two_evaluators(write):
    pytest.importorskip("arena_openspiel")
    script, _ = set_up_guide("games.md", ".", write).split("arena new-plugin")  # which installs
    assert re.search(MATCH_PASSED, shell(script))


class Project:
    """A repository that is set up as the guide to CI says, with a folder for its remote."""

    def __init__(self, write):
        set_up_guide("ci.md", "work", write)
        shell("git init --bare -b main remote; git init -b main work")
        shell("git config user.name A; git config user.email a@example.org", "work")
        shell("git remote add origin ../remote; git add .; git commit -m Start", "work")

    def push(self, old="", new=""):
        agent = Path("work/agent.py")
        agent.write_text(agent.read_text().replace(old, new))
        shell("git commit --allow-empty -am Change; git push origin main", "work")

    def job(self, script):
        """Its exit status and its summary, from a new shallow checkout."""
        shell('rm -rf job; git clone --depth 2 "file://$PWD/remote" job')
        status = shell(f"sh -e ci/{script} >&2 && echo 0 || echo $?", "job")
        assert "</html>" in Path("job/match.html").read_text()
        return int(status), Path("job/summary.md").read_text()


@pytest.fixture
def project(write):
    pytest.importorskip("arena_gymnasium")
    return Project(write)


@pytest.mark.slow
def test_the_ci_gate_passes_harmless_changes_and_fails_a_harmful_one(project):
    for old, new, expected, word in [
        ("", "", 0, "PASS"),
        ("0.05 * position", "0.06 * position", 0, "PASS"),
        ("0.5 * spin", "0.02 * spin", 1, "FAIL"),
        ("return", "return 1 / 0 +", 3, "INVALID"),
    ]:
        project.push(old, new)
        status, summary = project.job("gate.sh")
        assert status == expected and word in summary


@pytest.mark.slow
def test_each_ci_job_confirms_on_fresh_seeds(project):
    seeds = []
    for old, new, expected in [("0.5 * spin", "0.02 * spin", 1), ("0.02 * spin", "0.6 * spin", 0)]:
        project.push(old, new)
        status, summary = project.job("gate.sh --cohort validation:200")
        assert status == expected and "confirmatory" in summary
        seeds.append({row["seed"] for row in arena.export(db="job/arena.db")})
    assert len(seeds[0] | seeds[1]) == 400


def test_completion_works_in_bash(monkeypatch, home):
    monkeypatch.setenv("HOME", str(home))
    blocks = dict(FENCED.findall((ROOT / "docs/guides/install.md").read_text()))
    press_tab = "COMP_WORDS=(arena match --coh); COMP_CWORD=2; _arena_completion arena"
    script = f'{blocks["bash"]}. ~/.bashrc; {press_tab}; echo "${{COMPREPLY[*]}}"'
    assert shell(script) == "--cohort\n"


if __name__ == "__main__":
    REFERENCE.write_text(command_reference())
