"""What a release stored opens whole, and what was written against it keeps working.

The files in `released/` were made by the released code. Never regenerate one: add another.
"""

import functools
import itertools
import json
import runpy
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

import arena
from arena.design.terms import limits_for
from arena.store.store import Store

RELEASED = Path(__file__).with_name("released")
SURFACE = runpy.run_path(RELEASED / "surface.py")
STORES = {
    "format-1": ("commands.py", {"STUDY": "depth.toml"}),
    "format-1-two-seats": ("two_seats.py", {"STUDY": "sticks.toml"}),
    "format-2": ("every_format.py", {"STUDY": "auction.toml", "ROSTER": "methods.toml"}),
}
WORDING = ("warnings", "outdated")
SAMPLED_RUN = "11bdbbf6afd8.1"  # In a new store, two of its pairings may be others.
# A verdict stays as it was stored. A table is ranked afresh, by today's method.
RANKED_AFRESH = ("lower", "upper", "significant", "best_rank", "worst_rank")


@pytest.fixture(autouse=True)
def plugins(install):
    """With the changelog's steps: the old cap, and another name for a member of the wrong type."""
    toys, tables = (RELEASED.parents[1].joinpath(it).read_text() for it in ("toys.py", "tables.py"))
    sticks = (RELEASED / "sticks.py").read_text().replace("scoring", "goal")
    install("toys", toys + "Dice.max_moves = Duel.max_moves = 2000")
    install("tables", tables + "Auction.max_moves, Auction.constant_sum = 2000, True")
    install("sticks", sticks + "Sticks.max_moves = 2000")


@pytest.fixture
def released_defaults(monkeypatch):
    """As the second release decided, for commands that are pinned."""
    monkeypatch.setattr(
        "arena.design.drafting.default_gate", lambda metric, of_groups: f"lower(delta.{metric}) > 0"
    )
    monkeypatch.setattr("arena.design.drafting.limits_for", with_no_stand_in)
    for name in ("match", "tournament"):
        monkeypatch.setattr(arena, name, functools.partial(unfitted, getattr(arena, name)))


def with_no_stand_in(*asked):
    return replace(limits_for(*asked), stand_in=False, rival_score=None)


def unfitted(command, *sides, **options):
    return command(*sides, **{"luck_fit": False} | options)


def restore(name):
    with closing(sqlite3.connect("arena.db")) as connection:
        connection.executescript((RELEASED / f"{name}.sql").read_text())


def results_of(name):
    """What the release printed, but for the changes to exports that the changelog lists."""
    released = json.loads((RELEASED / f"{name}.json").read_text())
    for row in itertools.chain(*released["export"].values()):
        if isinstance(row.get("seats"), int):  # a game's own metric
            row["metric_seats"] = row.pop("seats")
    for run, shown in released["show"].items():
        if "stages" in shown:  # It counted the games of a halving's own earlier rounds.
            shown.pop("reused_games", None)
        if shown.get("standings", {}).get("dropped"):  # a later round of a halving
            del released["export"][run]
    tables = [it["standings"] for it in released["show"].values() if it.get("standings")]
    drop_estimates([it.get("interim") for it in released["show"].values()], RANKED_AFRESH)
    tables += [it["standings"] for run in released["show"].values() for it in stages_of(run)]
    for table in [*tables, *released["leaderboard"]["tables"]]:
        drop_estimates(table, (*RANKED_AFRESH, *("value", "difference") * (table["by"] == "Elo")))
    return released


def results_today(cli, released):
    """With the tables that the release's leaderboard had, in its order. It left out groups'."""
    today = json.loads(json.dumps(SURFACE["results"](cli.json)))
    tables = {table["runs"][0]["run"]: table for table in today["leaderboard"]["tables"]}
    shown = [tables.pop(it["runs"][0]["run"]) for it in released["leaderboard"]["tables"]]
    assert all(table["suite"] for table in tables.values())
    today["leaderboard"]["tables"] = shown
    return today


def stages_of(shown):
    return [each for each in shown.get("stages", []) if each.get("standings")]


def drop_estimates(value, keys):
    for key in keys if isinstance(value, dict) else ():
        value.pop(key, None)
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            drop_estimates(each, keys)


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
    elif path.endswith(".evidence") and released is None:  # Studies and comparisons now have one.
        assert today in (None, "exploratory", "confirmatory")
    elif path.endswith(".luck_fit.default"):  # None now, which fits under `luck`
        assert today in (released, "None", None)
    elif path not in DEFAULT_BY_METHOD and released != "required":  # which may become optional
        assert today == (pytest.approx(released) if isinstance(released, float) else released), path


@pytest.mark.parametrize("release", [1, 2, 3])
def test_names_arguments_flags_and_keys_are_kept(release, cli):
    released = json.loads((RELEASED / f"surface-{release}.json").read_text())
    released["names"].get("arena.revision", {}).pop("only_with", None)  # as the changelog says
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
    released = results_of(name)
    assert_kept(released, results_today(cli, released))
    assert arena.verify(sample=1).passed
    runs = [each.run for each in arena.runs().runs]
    assert all(str(arena.show(run)) for run in runs)
    assert runs[0] in arena.leaderboard(*runs, format="html").text
    assert Path("arena.db").read_bytes() == before


@pytest.mark.parametrize("name", STORES)
def test_its_commands_find_their_runs_and_play_nothing(name, write, sql, released_defaults):
    restore(name)
    before = sql("SELECT name FROM runs")
    repeat_commands(name, write, None)
    assert sql("SELECT name FROM runs") == before
    assert not sql("SELECT * FROM games") and arena.verify(sample=1).passed


@pytest.mark.parametrize("name", STORES)
@pytest.mark.slow
def test_its_commands_give_the_same_runs_and_games_in_a_new_store(
    name, write, games, sql, released_defaults
):
    restore(name)
    repeat_commands(name, write, "new.db")
    old = [each for each in arena.runs().runs if each.verdict != "unfinished"]
    for was, now in zip(old, arena.runs(db="new.db").runs, strict=True):
        assert now.kind == was.kind and now.verdict in (was.verdict, "inconclusive")
        played, stored = (sorted(it, key=str) for it in (games(now.run, "new.db"), games(was.run)))
        if was.run == SAMPLED_RUN:
            assert len(played) == len(stored)
        else:  # A sequential test may now go on for longer.
            assert played == stored or (
                was.kind != "tournament" and all(it in played for it in stored)
            )
    keys = "SELECT key FROM lineups"
    assert len(set(sql(keys, db="new.db")) - set(sql(keys))) <= 4 * (name == "format-2")


def test_the_first_release_s_games_are_never_mixed_with_new_ones(games, sql):
    restore("format-1-two-seats")
    view = 'SELECT run, policy, seat, seed, score, work, seconds, "end", metrics FROM run_games'
    before = set(sql(view))
    last_run = runpy.run_path(RELEASED / "two_seats.py")["last_run"]
    resumed = last_run(None)
    assert (resumed.reused_games, resumed.pairs, resumed.delta.mean) == (0, 10, 0.8)
    assert arena.show("92ac142595d4.1").verdict == "unfinished"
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
    assert sql("PRAGMA user_version") == [(3,)]
    assert [row[: len(games[0])] for row in sql("SELECT * FROM games_2")] == games
    assert sorted(sql(view)) == seats
    assert sql("SELECT DISTINCT role FROM run_games WHERE policy = 'hill'") == [("baseline",)]
    assert arena.verify().passed


@pytest.fixture
def project(write, released_defaults):
    """The second release's project, in another folder than the one that it was made in."""
    restore("project")
    script = runpy.run_path(RELEASED / "project.py")
    pinned = json.loads((RELEASED / "project-files.json").read_text())
    for name, text in (script["FILES"] | pinned["files"]).items():
        write(name, text)
    return script["COMMANDS"], pinned["runs"]


@pytest.mark.slow
def test_a_moved_project_reads_alike_before_and_after_a_write(project, cli):
    released = results_of("project")
    for write in (lambda: None, lambda: arena.freeze("another", "bid(level=77)")):
        write()
        assert_kept(released, results_today(cli, released))
        checked = arena.verify(sample=1)
        assert (
            checked.passed and checked.played_again and all("timed" in it for it in checked.skipped)
        )


@pytest.mark.slow
def test_a_project_s_commands_find_their_runs_and_its_spent_seeds_stay_spent(project, sql):
    commands, runs = project
    contest, _ = commands.pop("roster"), runs.pop("roster")
    count = sql("SELECT count(*) FROM runs")
    assert {name: command().run for name, command in commands.items()} == runs
    assert sql("SELECT count(*) FROM runs") == count and not sql("SELECT * FROM games")
    Path("contest.toml").write_text(Path("contest.toml").read_text() + "sandbox = false\n")
    assert contest().reused_games == 24 and not sql("SELECT * FROM games")
    spent = {seed for (seed,) in sql("SELECT seed FROM run_games")}
    study = arena.run_study("waiting.toml")
    match = arena.match("kept", "bid", game="dice", cohort="validation:50")
    assert (study.run, study.evidence, match.evidence) == (
        runs["registered"],
        *["confirmatory"] * 2,
    )
    for run in (study.stages[-1].run, match.run):
        assert spent.isdisjoint(row["seed"] for row in arena.export(run))
    seen = [row["seed"] for row in arena.export(runs["confirmation"])][:5]
    with pytest.raises(arena.InputError, match="spent"):
        arena.match("hill", "bid", game="dice", seeds=seen)
    assert arena.verify().passed


@pytest.mark.parametrize("name", STORES)
def test_every_run_of_a_released_store_can_be_bundled(name):
    restore(name)
    for line in arena.runs().runs:
        if not line.parent and line.verdict != "unfinished":
            arena.bundle(line.run, output="claim.zip")
            zipfile.ZipFile("claim.zip").extractall(line.run)
            own = Path(line.run, "arena.db")
            assert arena.verify(db=own).problems == []
            assert list(arena.export(line.run, db=own)) == list(arena.export(line.run))


def test_the_third_release_s_project_reads_alike_and_its_commands_play_nothing(write, sql, cli):
    restore("format-3")
    script = runpy.run_path(RELEASED / "third.py")
    for name, text in script["FILES"].items():
        write(name, text)
    released = json.loads((RELEASED / "format-3.json").read_text())
    assert_kept(released, json.loads(json.dumps(SURFACE["results"](cli.json))))
    stored = sql("SELECT name FROM runs"), sql("SELECT count(*) FROM games")
    assert all(command().verdict for command in script["COMMANDS"].values())
    assert (sql("SELECT name FROM runs"), sql("SELECT count(*) FROM games")) == stored
    assert arena.verify(sample=1).passed
    assert "bid(level=2) vs bid" in cli("queue").stdout
