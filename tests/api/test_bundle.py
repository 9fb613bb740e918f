"""A bundle verifies and replays elsewhere, after the original has gone."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
BOT = """
from pathlib import Path
import helper
def act(seen):
    return helper.SCALE * float(Path(__file__).with_name("weights.txt").read_text())
"""
STUDY = """
hypothesis = "More is better."
game = "dice"
baseline = "bid"
candidates = ["code/bot.py", "kept"]
stages = [{cohort = "tune:16", select = "mean", halving = true}, {cohort = "validation:32"}]
"""


@pytest.fixture
def elsewhere(home, tmp_path_factory, monkeypatch):
    """Unpacks a bundle in a new folder, goes there, and removes all else but the plugin."""

    def elsewhere(name):
        folder = tmp_path_factory.mktemp("reviewer")
        zipfile.ZipFile(name).extractall(folder)
        monkeypatch.chdir(folder)
        for each in (it for it in home.iterdir() if it.name != "site"):
            shutil.rmtree(each) if each.is_dir() else each.unlink()

    return elsewhere


@pytest.fixture
def files(write):
    write("code/bot.py", BOT)
    write("code/helper.py", "SCALE = 2")
    write("code/weights.txt", "1.5")
    write("secret.py", "def act(seen):\n    return 1")


@pytest.mark.slow
def test_a_match_of_files_goes_alone(files, cli, elsewhere, games):
    arena.match("secret.py", "bid", game="dice", cohort="probe:30")
    result = arena.match("code/bot.py", "bid", game="dice", cohort="probe:20")
    played = games()
    cli("bundle", result.run, "-o", "claim.zip")
    with zipfile.ZipFile("claim.zip") as archive:
        assert {"README.md", "report.html", "requirements.txt"} <= set(archive.namelist())
        assert not any(b"secret" in archive.read(it) for it in archive.namelist())
    elsewhere("claim.zip")
    assert "arena verify" in Path("README.md").read_text()
    assert "nothing has been altered" in cli("verify", "--sample", 2).stdout
    assert games() == played and cli.json("show")["delta"] == result.to_dict()["delta"]
    cli("replay", "--policy", "bot", "--worst")
    with closing(sqlite3.connect("arena.db")) as connection, connection:
        assert connection.execute("SELECT count(*) FROM games").fetchall() == [(40,)]
    next(Path().rglob("weights.txt")).write_text("9")  # which no fingerprint covers
    assert not arena.verify(sample=1).passed
    next(Path().rglob("helper.py")).write_text("SCALE = 3")
    assert [it.table for it in arena.verify().problems] == ["file"]


@pytest.mark.slow
def test_a_study_with_a_frozen_side(files, write, elsewhere):
    arena.freeze("kept", "secret.py")
    result = arena.run_study(write("s.toml", STUDY))
    assert arena.bundle(result.run, output="claim.zip") == []
    elsewhere("claim.zip")
    assert arena.verify(sample=2).passed and arena.show(result.run).winner == result.winner


@pytest.mark.slow
def test_a_bisection_of_commits_and_imported_scores(clone, write, elsewhere):
    clone.bidding(3, 3, 0, 0)
    found = arena.bisect("engine@..main", roster="r.toml")
    arena.import_scores(write("s.csv", "side,score\nold,1\nold,2"))
    mixed = arena.match("engine", "old", roster="r.toml", cohort="probe:8")
    arena.bundle(mixed.run, output="mixed.zip")
    arena.bundle(found.run, output="found.zip")
    zipfile.ZipFile("mixed.zip").extractall("site/mixed")
    mixed_store = Path("site/mixed/arena.db").absolute()
    elsewhere("found.zip")
    assert arena.verify(sample=1).passed and arena.show(found.run).commit == clone.commits[2]
    assert arena.verify(sample=1, db=mixed_store).passed


def test_what_has_changed_is_listed_and_no_other_file_is_overwritten(files, write):
    arena.match("code/bot.py", "bid", game="dice", cohort="probe:4")
    write("code/helper.py", "SCALE = 3")
    [lacking] = arena.bundle(output="claim.zip")
    assert lacking.endswith("code/helper.py, which has changed or gone since the run.")
    with pytest.raises(arena.InputError, match="is no zip"):
        arena.bundle(output=write("notes.zip", "mine"))
