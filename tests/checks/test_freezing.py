"""A stale result must never be served for a changed policy."""

import shutil
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.slow

PICKER = """
    import helper

    class Bot:
        def act(self, position, budget):
            return position.legal[helper.pick() % len(position.legal)]
"""
READER = """
    from pathlib import Path

    class Bot:
        def __init__(self, weights="weights.txt"):
            self.pick = int(Path(weights).read_text())

        def act(self, position, budget):
            return position.legal[self.pick % len(position.legal)]
"""
# Arena sees what Python opens, but not what another program does.
UNSEEN_READER = READER.replace(
    "import Path", "import Path; from subprocess import check_output"
).replace("Path(weights).read_text()", "check_output(['cat', Path(weights)])")


def first_moves(candidate, baseline="centre", db=None, **more):
    result = arena.match(candidate, baseline, seeds=range(2), workers=1, db=db, **more)
    return [row["actions"][0] for row in arena.export(result.run, db=db)][::2]


def test_editing_a_bot_or_its_module_plays_anew_and_the_frozen_name_does_not(bot, write):
    spec = bot(PICKER, "bots/mine.py")
    write("bots/helper.py", "def pick(): return 1")
    arena.freeze("v1", spec)
    assert first_moves(spec) == [1, 3]
    write("bots/helper.py", "def pick(): return 2")
    assert first_moves(spec, "v1") == [2, 1]  # both versions of `helper`, in one worker
    bot(PICKER.replace("helper.pick()", "helper.pick() + 3"), "bots/mine.py")
    assert first_moves(spec) == [5, 3]
    shutil.rmtree("bots")
    assert first_moves("V1", "lowest")[0] == 1


@pytest.mark.parametrize(
    ("imports", "call", "module"),
    [
        ("", "__import__('helper').pick()", "bots/helper.py"),
        ("from . import helper", "helper.pick()", "bots/helper.py"),
        ("from .helper import pick", "pick()", "bots/helper.py"),
        (
            "import sys, os; sys.path.insert(0, os.path.dirname(__file__) + '/../lib')",
            "__import__('helper').pick()",
            "lib/helper.py",
        ),
        ("from bots.parts.helper import pick", "pick()", "bots/parts/helper.py"),
        (
            (
                "import sys, os; sys.path.insert(0, os.path.dirname(__file__) + '/../lib'); import"
                " helper"
            ),
            "helper.pick()",
            "lib/helper.py",
        ),
    ],
    ids=["lazy", "relative", "no __init__", "late sys.path", "namespace", "sys.path"],
)
def test_every_way_of_importing_is_seen(bot, write, imports, call, module):
    if imports.startswith("from . "):
        write("bots/__init__.py", "")
    spec = bot(
        f"{imports}\ndef Bot(position): return position.legal[{call} % len(position.legal)]",
        "bots/mine.py",
    )
    write(module, "def pick(): return 1")
    arena.freeze("v1", spec)
    write(module, "def pick(): return 2")
    assert first_moves(spec, "v1") == [2, 1]


@pytest.mark.parametrize("extra", [', files=["weights.txt"]', ', args={"weights": "weights.txt"}'])
def test_weights_are_fingerprinted_and_frozen(bot, write, extra):
    spec = bot(READER, extra=extra)
    write("weights.txt", "1")
    arena.freeze("v1", spec)
    write("weights.txt", "2")
    assert first_moves(spec, "v1") == [2, 1]


@pytest.mark.parametrize("folder", ["model", "{home}/model"])
def test_a_listed_folder_that_is_read_late_is_frozen(bot, write, home, folder):
    folder = folder.format(home=home)
    source = (
        "def Bot(p, model): return p.legal[int(open(model + '/latest/k').read()) % len(p.legal)]"
    )
    write("real/k", "1")
    Path("model").mkdir()
    Path("model/latest").symlink_to("../real")
    unlisted = bot(source, extra=f', args={{"model": "{folder}"}}')
    assert "add files=" in arena.match(unlisted, "centre", seeds=range(1)).warnings[0]
    spec = f'{unlisted[:-1]}, files=["{folder}"])'
    arena.freeze("v1", spec)
    write("real/k", "2")
    assert first_moves(spec, "v1") == [2, 1]


def test_copies_of_a_bot_with_unseen_weights_are_not_taken_for_one(bot, write):
    source = UNSEEN_READER.replace("Path(weights)", "Path(__file__).with_name(weights)")
    old, new = bot(source, "old/bot.py"), bot(source, "new/bot.py")
    write("old/weights.txt", "1")
    write("new/weights.txt", "2")
    for play in (arena.match, arena.tournament):
        with pytest.raises(arena.InputError, match="one fingerprint, but play differently"):
            play(new, old)


def test_a_store_moves_with_its_frozen_files(bot, write):
    write("helper.py", "def pick(): return 1")
    Path("here").mkdir()
    arena.freeze("v1", bot(PICKER), db="here/a.db")
    arena.match("v1", "centre", seeds=range(2), db="here/a.db")
    Path("here").rename("there")
    assert arena.verify(sample=1, db="there/a.db").played_again == 2
    assert first_moves("v1", "lowest", db="there/a.db")[0] == 1


def test_weights_that_hashing_cannot_see_stop_the_run(bot, write):
    spec = bot(UNSEEN_READER)
    write("weights.txt", "1")
    first_moves(spec)
    write("weights.txt", "2")
    for baseline in ("centre", "lowest"):  # reprinting the run, and sharing its games
        with pytest.raises(arena.InputError, match=r"(?s)move 1 was 1 and is now 2.*files="):
            first_moves(spec, baseline)
    arena.match(spec, "centre", seeds=range(2), fresh=True)
    assert first_moves(spec, "lowest")[0] == 2
    with pytest.raises(arena.InputError, match="list them: files="):
        arena.freeze("v1", spec)


def test_an_edited_plugin_plays_anew_and_its_frozen_name_does_not(install, cli):
    plugin = """
        import arena

        class Bot:
            def act(self, position, budget):
                return position.legal[{} % len(position.legal)]

        @arena.hookimpl
        def arena_policies():
            return {{"mine": Bot}}
    """
    install("mine", plugin.format(1))
    arena.freeze("v1", "mine")
    install("mine", plugin.format(2))
    assert first_moves("mine", "v1") == [2, 1]


def test_a_frozen_program_survives_new_weights_and_a_rebuild(write):
    engine = """
        #!/bin/sh
        while read word rest; do case $word in
            d7p) echo d7pok;; isready) echo readyok;; go) echo bestmove {};; quit) exit;;
        esac; done
    """
    write("bin/my engine", engine.format('$(cat "$(dirname "$0")/net")')).chmod(0o755)
    write("bin/net", "1")
    spec = """d7p(command="'./bin/my engine'", files=["bin/net"])"""
    arena.freeze("v1", spec)
    write("bin/net", "2")
    assert first_moves(spec, "v1", max_moves=1) == [2, 1]
    write("bin/my engine", engine.format(4))
    assert first_moves(spec, "v1", max_moves=2) == [4, 1]


def test_a_frozen_name_never_changes_meaning():
    first, again = (arena.freeze("base", spec) for spec in ("fair_d1", "expectimax(depth=1)"))
    assert first.fingerprint == again.fingerprint
    with pytest.raises(arena.InputError, match="never changes meaning"):
        arena.freeze("BASE", "fair_d2")
    with pytest.raises(arena.InputError, match="installed component"):
        arena.freeze("fair-d2", "fair_d1")
    with pytest.raises(arena.InputError, match="takes no parameters"):
        arena.match("base(depth=2)", "random")


def test_a_frozen_evaluator_serves_as_a_leaf(write):
    write("leaf.py", "def low(position): return -100.0 * max(position.heights)")
    assert arena.freeze("low", 'python(target="leaf.py:low")', kind="evaluator").kind == "evaluator"
    Path("leaf.py").unlink()
    assert arena.match("expectimax(depth=1, leaf=low)", "centre", seeds=range(16)).verdict == "pass"


def test_an_altered_copy_is_refused(bot, write):
    write("helper.py", "def pick(): return 1")
    arena.freeze("v1", bot(PICKER))
    [copy] = Path("arena.db.frozen").rglob("helper.py")
    copy.chmod(0o644)
    copy.write_text("def pick(): return 2")
    with pytest.raises(arena.InputError, match="missing or altered"):
        arena.match("v1", "centre")


def test_equal_fingerprints_draw_a_warning():
    result = arena.match("fair_d1", "expectimax(depth=1)", seeds=range(4))
    assert any("same fingerprint" in warning for warning in result.warnings)


def test_a_subclass_does_not_inherit_a_revision(install):
    source = """
        import arena

        @arena.revision(1)
        class Left:
            def act(self, observation, budget):
                return observation.legal[0]

        class Other(Left):
            warnings = "careful"

            def act(self, observation, budget):
                return observation.legal[{}]

        @arena.hookimpl
        def arena_policies():
            return {{"other": Other}}
    """
    results = []
    for index in (0, -1):
        install("heirs", source.format(index))
        results.append(arena.match("other", "lowest", seeds=range(16)))
    assert results[0].candidate.fingerprint != results[1].candidate.fingerprint
    assert "other: careful" in results[0].warnings
