"""What was fingerprinted is what ran. Each bot here changes only after its 25th move."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("toys")]
LONG = {"game": "dice(length=30, noise=0)", "seeds": range(3), "workers": 1}


@pytest.fixture
def late(bot):
    def late(expression, name="bot.py", extra="", header="", after=25):
        source = f"""
            import importlib, pathlib{header}
            NAME = "helper"
            class Bot:
                def reset(self, seat): self.moves = 0
                def act(self, seen):
                    self.moves += 1
                    return {expression} if self.moves > {after} else 0
        """
        return bot(source, name, extra)

    return late


def mean(spec, **options):
    return arena.match(spec, "bid(noise=0)", **LONG | options).candidate.mean_score


@pytest.mark.parametrize(
    ("expression", "file", "text"),
    [
        ("importlib.import_module(NAME).BID", "helper.py", "BID = {}"),
        ("importlib.import_module(NAME).BID", "site/helper.py", "BID = {}"),
        ("int(pathlib.Path('bid.txt').read_text())", "bid.txt", "{}"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"time": 500}, {"game": "duel"}])
def test_a_file_read_late_is_named_and_its_change_stops_reuse(
    late, write, expression, file, text, options
):
    # In the duel the bot has a process of its own, and one move.
    spec = late(expression, after=0 if "game" in options else 25)
    write(file, text.format(1))
    result = arena.match(spec, "bid(noise=0)", **LONG | options)
    assert any(file.removeprefix("site/") in each and "files=" in each for each in result.warnings)
    write(file, text.format(200))
    with pytest.raises(arena.InputError, match=f"{file}, which has changed"):
        mean(spec, **options)
    assert mean(spec, fresh=True, **options) > result.candidate.mean_score


def test_a_file_read_while_it_loads_joins_the_fingerprint_and_the_frozen_copy(bot, write):
    spec = bot(
        "import pathlib\nBID = int(pathlib.Path('bid').read_text())\ndef Bot(seen): return BID"
    )
    write("bid", "1")
    arena.freeze("v1", spec)
    assert mean(spec) == 30
    write("bid", "2")
    assert (mean(spec), mean("v1")) == (60, 30)


def test_a_file_that_it_writes_is_no_input(bot):
    spec = bot("""
        import pathlib
        def Bot(seen):
            pathlib.Path("log").write_text("moved")
            return len(pathlib.Path("log").read_text())
    """)
    assert not any("log" in each for each in arena.match(spec, "bid", **LONG).warnings)


def test_freezing_copies_what_is_read_late_or_refuses(bot, write, home):
    source = "import pathlib\ndef Bot(seen): return seen.legal[int(pathlib.Path({!r}).read_text())]"
    write("choice", "0")
    arena.freeze("v1", bot(source.format("choice")))
    write("choice", "-1")
    assert (
        arena.match("v1", bot("def Bot(seen): return seen.legal[0]", "first.py")).delta.ties == 64
    )
    with pytest.raises(arena.InputError, match="would still read"):
        arena.freeze("v2", bot(source.format(str(home / "choice"))))


def test_a_frozen_policy_stops_once_a_live_file_that_it_reads_has_changed(late, write, home):
    write("bid", "1")
    arena.freeze("v1", late(f"int(pathlib.Path({str(home / 'bid')!r}).read_text())"))  # unseen
    assert mean("v1") == 5
    write("bid", "2")
    with pytest.raises(arena.InputError, match="which has changed"):
        mean("v1", seeds=range(10, 13), max_moves=29)


def test_a_frozen_program_plays_its_copy_of_a_module_on_pythonpath(write, games):
    source = """
        import sys
        for line in sys.stdin:
            answer = {{"d7p": "d7pok", "isready": "readyok", "go": "bestmove {}"}}.get(line.strip())
            if answer:
                print(answer, flush=True)
    """
    write("site/mybot.py", source.format(2))
    arena.freeze("v1", f'd7p(command="{sys.executable} -m mybot")')
    write("site/mybot.py", source.format(4))
    arena.match("v1", "centre", seeds=range(2), max_moves=2)
    assert games()[0][-1] == [2, 2]


def test_all_of_a_listed_folder_counts(late, write):
    for name, bid in (("a", 1), ("b", 2)):
        write(f"ck/{name}/.bid", str(bid))
    Path("ck/latest").symlink_to("a")
    Path("ck/loop").symlink_to(".")
    spec = late("int(pathlib.Path('ck/latest/.bid').read_text())", extra=', files=["ck"]')
    arena.freeze("v1", spec)
    assert mean(spec) == 5
    Path("ck/latest").unlink()
    Path("ck/latest").symlink_to("b")
    assert (mean(spec), mean("v1")) == (10, 5)


@pytest.mark.parametrize("timed", [False, True])
def test_games_are_not_reused_unchecked_across_a_change_of_library(
    late, write, monkeypatch, home, timed
):
    def release(version, bid):
        shutil.rmtree("site-packages", ignore_errors=True)
        write("site-packages/steering.py", f"BID = {bid}")
        write(
            f"site-packages/steering-{version}.dist-info/METADATA",
            f"Name: steering\nVersion: {version}\n",
        )

    def play(*more):
        options = LONG | ({"time": 500} if timed else {})
        return arena.tournament(spec, "bid", *more, **options)

    release("1.0", 1)
    monkeypatch.syspath_prepend(home / "site-packages")
    spec = late("steering.BID", header=", steering")
    play()
    release("1.1", 1)
    if not timed:
        assert play("hill").reused_games == 6
        release("2.0", 20)
    with pytest.raises(arena.InputError, match=r"steering has changed from 1.0 to [12]"):
        play("bid(level=1)")


def test_reports_say_how_many_games_were_reused(capfd):
    assert arena.match("bid(level=1)", "bid", **LONG).reused_games == 0
    second = arena.match("bid(level=2)", "bid", **LONG | {"seeds": range(5)})
    assert (second.reused_games, "3 games reused" in str(second)) == (3, True)
    tournament = arena.tournament("bid", "bid(level=1)", "hill", **LONG)
    assert "9 games · 6 games reused" in str(tournament)
    capfd.readouterr()
    arena.match("bid(level=1)", "bid", **LONG)
    assert "all its games are reused" in capfd.readouterr().err


def test_a_library_that_pip_put_on_the_python_path_is_no_local_source(write, cli, monkeypatch):
    write("dist/pyproject.toml", '[project]\nname = "heavy"\nversion = "1"')
    write("dist/heavy.py", "BID = 1")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--target", "libs"]
    subprocess.run([*pip, "./dist"], check=True)
    write("mine.py", "MORE = 1")
    write("bot.py", "import heavy, mine\ndef act(seen): return heavy.BID + mine.MORE")
    monkeypatch.setenv("PYTHONPATH", str(Path("libs").absolute()), prepend=":")
    cli("freeze", "kept", "bot.py")
    assert {it.name for it in Path("arena.db.frozen").rglob("*.py")} == {"bot.py", "mine.py"}
    cli("tournament", "kept", "--game", "dice", "--seeds", "0:2")
