"""What a release stored opens whole, and what was written against it keeps working.

The files in `released/` were made by the released code. Never regenerate one: add another.
"""

import itertools
import json
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.store.store import Store

RELEASED = Path(__file__).with_name("released")
SURFACE = runpy.run_path(RELEASED / "surface.py")
STORES = {
    "format-1": ("commands.py", {"STUDY": "depth.toml"}),
    "format-1-two-seats": ("two_seats.py", {"STUDY": "sticks.toml"}),
    "format-2": ("every_format.py", {"STUDY": "auction.toml", "ROSTER": "methods.toml"}),
}
WORDING = ("warnings",)
# What the first release got wrong: an interval of no width, and Elo intervals wider than the scale.
CORRECTED_TABLES = {"format-1": [8], "format-1-two-seats": [3, 9]}
CORRECTED_RUN = "0b1703ba13fb.1"  # the tournament of the last of those
INTERVAL_KEYS = ("lower", "upper", "significant", "best_rank", "worst_rank")
CORRECTED_VERDICTS = {"8f9abb927065.1": "inconclusive"}  # a fail, on two pairs with no spread


@pytest.fixture(autouse=True)
def plugins(toys, tables, install):
    install("sticks", (RELEASED / "sticks.py").read_text())


def restore(name):
    with closing(sqlite3.connect("arena.db")) as connection:
        connection.executescript((RELEASED / f"{name}.sql").read_text())


def repeat_commands(name, write, db):
    script, files = STORES[name]
    commands = runpy.run_path(RELEASED / script)
    commands["run_all"](*(write(file, commands[key]) for key, file in files.items()), db)


# These are None now, since they depend on the method. The released method keeps its own.
DEFAULT_BY_METHOD = {
    f".names.arena.tune.{it}.default" for it in ("generations", "population", "games")
}


def assert_kept(released, today, path=""):
    """Keys may be added, and nothing else may change."""
    if isinstance(released, dict):
        for key in released.keys() - WORDING:
            assert key in today, f"{path}.{key} has gone"
            assert_kept(released[key], today[key], f"{path}.{key}")
    elif isinstance(released, list):
        assert len(released) == len(today), path
        for index, pair in enumerate(zip(released, today, strict=True)):
            assert_kept(*pair, f"{path}[{index}]")
    elif path not in DEFAULT_BY_METHOD and released != "required":  # which may become optional
        assert today == (pytest.approx(released) if isinstance(released, float) else released), path


@pytest.mark.parametrize("release", [1, 2])
def test_names_arguments_flags_and_keys_are_kept(release, cli):
    released = json.loads((RELEASED / f"surface-{release}.json").read_text())
    names, flags = SURFACE["names"](), SURFACE["flags"]()
    assert_kept(released["names"], names, ".names")
    assert_kept(released["keys"], SURFACE["keys"](cli.json), ".keys")
    for command, known in released["flags"].items():
        assert flags[command].keys() >= known.keys(), command
        assert all(known.get(flag) for flag, required in flags[command].items() if required)
    for name, known in released["names"].items():
        added = [names[name][each] for each in names[name].keys() - known]
        assert not any(each.get("default") == "required" for each in added), name


@pytest.mark.parametrize("name", STORES)
def test_a_store_verifies_shows_and_exports_as_it_did_and_is_left_as_it_was(name, cli):
    restore(name)
    before = Path("arena.db").read_bytes()
    released = json.loads((RELEASED / f"{name}.json").read_text())
    tables = [released["leaderboard"]["tables"][index] for index in CORRECTED_TABLES.get(name, [])]
    tables += [it["standings"] for run, it in released["show"].items() if run == CORRECTED_RUN]
    for table in tables:
        for row, key in itertools.product(table["policies"] + table["head_to_head"], INTERVAL_KEYS):
            row.pop(key, None)
    assert_kept(released, json.loads(json.dumps(SURFACE["results"](cli.json))))
    assert arena.verify(sample=1).passed
    runs = [each.run for each in arena.runs().runs]
    assert all(str(arena.show(run)) for run in runs)
    assert runs[0] in arena.leaderboard(*runs, format="html").text
    assert Path("arena.db").read_bytes() == before


@pytest.mark.parametrize("name", STORES)
def test_its_commands_find_their_runs_and_play_nothing(name, write, sql):
    restore(name)
    before = sql("SELECT * FROM runs"), sql("SELECT * FROM games")
    repeat_commands(name, write, None)
    assert (sql("SELECT * FROM runs"), sql("SELECT * FROM games")) == before


@pytest.mark.parametrize("name", STORES)
@pytest.mark.slow
def test_its_commands_give_the_same_runs_and_games_in_a_new_store(name, write, games, sql):
    restore(name)
    repeat_commands(name, write, "new.db")
    old = [(each.run, each.verdict) for each in arena.runs().runs if each.verdict != "unfinished"]
    corrected = [(run, CORRECTED_VERDICTS.get(run, verdict)) for run, verdict in old]
    assert [(each.run, each.verdict) for each in arena.runs(db="new.db").runs] == corrected
    for run, _ in old:
        assert games(run, db="new.db") == games(run)
    keys = "SELECT key FROM lineups"
    assert set(sql(keys, db="new.db")) <= set(sql(keys))


def test_an_unfinished_run_resumes(games, sql):
    restore("format-1-two-seats")
    view = 'SELECT run, policy, seat, seed, score, work, seconds, "end", metrics FROM run_games'
    before = set(sql(view))
    last_run = runpy.run_path(RELEASED / "two_seats.py")["last_run"]
    resumed = last_run(None)
    assert (resumed.run, resumed.pairs, resumed.delta.mean) == ("92ac142595d4.1", 10, 0.8)
    assert games() == games(last_run("new.db").run, db="new.db")
    assert before < set(sql(view))
    assert arena.verify().passed


def test_an_unfinished_run_of_four_seats_resumes(games):
    restore("format-2")
    unfinished, stored = arena.runs().runs[-1], games()
    last_run = runpy.run_path(RELEASED / "every_format.py")["last_run"]
    assert (unfinished.verdict, last_run(None).run) == ("unfinished", unfinished.run)
    assert len(games()) == 2 * len(stored)
    assert games() == games(last_run("new.db").run, db="new.db")
    assert arena.verify().passed


def test_a_released_plugin_passes_its_checks():
    assert arena.check("sticks").passed
    assert arena.check("counter(reach=1)").passed


def test_a_frozen_name_outlives_its_plugin_s_layout(install, home):
    arena.freeze("bold", "bid(level=2)")
    source = (home / "site/toys.py").read_text()
    (home / "site/toys.py").unlink()
    (home / "site/toys-1.0.dist-info/entry_points.txt").unlink()
    install("moved", source)
    assert arena.match("bold", "bid", game="dice", seeds=range(100, 132)).verdict == "pass"


def test_a_write_upgrades_in_one_transaction_and_rewrites_nothing(sql):
    restore("format-1-two-seats")
    view = "SELECT run, policy, fingerprint, seat, seed, score, moves, work, seconds FROM run_games"
    games, seats = sql("SELECT * FROM games"), sorted(sql(view))
    with closing(Store("arena.db", print)) as store:
        with pytest.raises(KeyboardInterrupt), store.writing():
            raise KeyboardInterrupt
        assert sql("PRAGMA user_version") == [(1,)]
        assert store.runs.verdict(1).method == 1
        arena.freeze("kept", "counter")  # another command, while this one has the store open
        with store.reading():
            assert store.runs.verdict(1).method == 1
    assert sql("PRAGMA user_version") == [(2,)]
    assert [row[: len(games[0])] for row in sql("SELECT * FROM games")] == games
    assert sorted(sql(view)) == seats
    assert sql("SELECT DISTINCT role FROM run_games WHERE policy = 'hill'") == [("baseline",)]
    assert arena.verify().passed
