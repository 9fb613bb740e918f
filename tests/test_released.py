"""A store that a release wrote opens whole. Never regenerate a dump: add one for a new format."""

import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import arena

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(autouse=True)
def store(toys):
    with closing(sqlite3.connect("arena.db")) as connection:
        connection.executescript((RELEASED / "format-1.sql").read_text())


def test_it_verifies_and_every_run_shows_and_exports():
    verification = arena.verify(sample=1)
    assert verification.passed and not verification.skipped, verification
    runs = arena.runs().runs
    assert {each.kind for each in runs} == {"match", "tournament", "study", "tuning"}
    for each in runs:
        assert arena.show(each.run).verdict == each.verdict
        assert list(arena.export(each.run))
    assert "base" in arena.leaderboard(*(each.run for each in runs), format="html").text


def test_its_commands_find_their_runs_and_play_nothing(write, sql):
    commands = runpy.run_path(RELEASED / "commands.py")
    before = sql("SELECT * FROM runs"), sql("SELECT * FROM games")
    commands["run_all"](write("depth.toml", commands["STUDY"]), None)
    assert (sql("SELECT * FROM runs"), sql("SELECT * FROM games")) == before


def test_a_frozen_name_outlives_its_plugin_s_layout(toys, install, home):
    arena.freeze("bold", "bid(level=2)")
    source = (home / "site/toys.py").read_text()
    (home / "site/toys.py").unlink()
    (home / "site/toys-1.0.dist-info/entry_points.txt").unlink()
    install("moved", source)
    assert arena.match("bold", "bid", game="dice", seeds=range(100, 132)).verdict == "pass"
