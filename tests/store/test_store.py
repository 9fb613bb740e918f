"""The SQLite file."""

import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.store.runs import Runs


def test_a_file_that_is_not_ours_is_refused_untouched(sql, write):
    write("notes.txt", "my notes, which are long enough to look like a header " * 5)
    sql("CREATE TABLE games (id)", db="other.db")
    arena.freeze("a", "random", db="newer.db")
    sql("PRAGMA user_version = 99", db="newer.db")
    for name, message in {
        "notes.txt": "not an Arena store",
        "other.db": "not an Arena store",
        "newer.db": "newer Arena",
    }.items():
        before = Path(name).read_bytes()
        with pytest.raises(arena.InputError, match=message):
            arena.match("random", "centre", db=name)
        assert Path(name).read_bytes() == before
    for name, message in {".": "is a folder", "no/such.db": "does not exist"}.items():
        with pytest.raises(arena.InputError, match=message):
            arena.runs(db=name)


def test_the_store_is_named_by_the_flag_then_the_environment(monkeypatch):
    assert arena.runs().runs == []
    monkeypatch.setenv("ARENA_DB", "from-environment.db")
    arena.freeze("a", "random")
    arena.freeze("a", "random", db="from-flag.db")
    assert sorted(each.name for each in Path().iterdir()) == ["from-environment.db", "from-flag.db"]


def test_records_are_append_only(sql):
    arena.freeze("a", "random")
    arena.match("a", "centre", seeds=range(2))
    assert sql("PRAGMA journal_mode") == [("wal",)]
    for table in ("frozen", "registrations", "runs", "run_seeds", "games", "verdicts"):
        column = sql(f"SELECT name FROM pragma_table_info('{table}')")[-1][0]
        for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET {column} = 0"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                sql(statement)


def test_the_views_agree_with_the_export(sql, toys):
    result = arena.match("bid(level=2)", "bid", game="dice", sprt=(0, 1))
    assert sql("SELECT policy, seed, score FROM run_games ORDER BY 1 DESC, 2") == [
        (row["policy"], row["seed"], row["score"]) for row in arena.export()
    ]
    assert sql("SELECT run, verdict, seeds_used FROM run_summary") == [
        (result.run, "pass", result.pairs)
    ]
    duel = arena.match("bid(level=1)", "bid", game="duel")
    query = "SELECT avg(score), count(*) FROM run_games WHERE run = ? AND policy = 'bid(level=1)'"
    assert sql(query, duel.run) == [(duel.candidate.mean_score, 128)]


def test_a_new_store_has_the_schema_of_an_upgraded_one(sql):
    """So a released migration has not been edited."""
    with closing(sqlite3.connect("old.db")) as old:
        old.executescript((Path(__file__).parent / "released/format-1.sql").read_text())
    schemas = []
    for db in ("old.db", "new.db"):
        arena.freeze("another", "random", db=db)
        rows = sql("SELECT name, sql FROM sqlite_master", db=db)
        schemas.append({name: (text or "").replace('"', "").split() for name, text in rows})
    assert schemas[0] == schemas[1]


def test_a_reader_never_stops_a_run():
    arena.match("random", "centre", seeds=range(4))
    with closing(sqlite3.connect("arena.db")) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM games").fetchone() == (8,)
        assert arena.match("lowest", "centre", seeds=range(500)).pairs == 500


def test_commands_share_a_store_and_never_the_same_fresh_seeds(cli, games):
    candidates = ("lowest", "fair_d1", "fair_d1(samples=3)")
    running = [
        cli.start("match", each, "centre", "--cohort", "validation:200") for each in candidates
    ]
    for process in running:
        output, errors = process.communicate()
        assert (process.returncode, "confirmatory" in output) == (0, True), errors
    assert len({game[1] for run in arena.runs().runs for game in games(run.run)}) == 600


def test_a_second_runner_of_one_run_is_refused(cli, bot, until):
    spec = bot("""
        import os, time

        def Bot(position):
            while os.path.exists("arena.db") and not os.path.exists("go"):  # not in practice games
                open("started", "w").close()
                time.sleep(0.02)
            return position.legal[0]
    """)
    words = ("match", spec, "lowest", "--seeds", "0:16")
    first = cli.start(*words)
    until(Path("started").exists)
    assert "already being played" in cli(*words, status=2).stderr
    assert "Verdict: UNFINISHED" in cli("show").stdout
    Path("go").touch()
    first.communicate()
    assert first.returncode == 1


def test_a_full_disk_loses_nothing(cli, games):
    words = ("match", "random", "centre", "--seeds", "0:4000")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    full = subprocess.run(
        cli.command(*words), capture_output=True, text=True, preexec_fn=limit_files
    )
    assert (full.returncode, "Traceback" in full.stderr) == (2, False)
    assert "repeat the command" in full.stderr
    assert 0 < len(games()) < 8000
    assert cli.json(*words)["delta"] == cli.json(*words, "--db", "whole.db")["delta"]
    assert games() == games(db="whole.db")


def test_latest_is_the_run_that_was_last_asked_for(toys, sql):
    first = arena.match("bid", "hill", game="dice")
    halving = arena.tournament("bid", "hill", "random", game="dice", halving=True)
    assert arena.show().run == halving.run
    for _ in range(2):
        arena.match("bid", "hill", game="dice")
    assert arena.show().run == arena.plan().pilot == next(arena.export())["run"] == first.run
    assert sql("SELECT count(*) FROM requests") == [(3,)]


def test_registering_reads_no_earlier_run(toys, monkeypatch):
    with arena.warm_workers(1):
        for level in range(5):
            arena.match(f"bid(level={level})", "hill", game="dice", seeds=range(4))
        documents, read = Runs.documents, set()
        monkeypatch.setattr(
            Runs, "documents", lambda self, row: read.add(row.name) or documents(self, row)
        )
        result = arena.match("bid(level=9)", "hill", game="dice", seeds=range(4))
    assert (read, result.candidates_tried) == ({result.run}, 6)


def test_a_sequential_test_marks_only_the_openings_that_it_reached(toys, sql):
    result = arena.match("bid(level=3)", "bid", game="duel(starts=5000)", sprt=(0, 100))
    assert sql("SELECT sum(count) FROM run_seeds WHERE purpose = 'look'") == [(result.pairs,)]
