"""`arena match`, end to end."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import arena

COUNTER = """
    class Bot:
        def act(self, position, budget):
            with open("calls", "a") as log:
                log.write(".")
            return position.legal[0]
"""


@pytest.mark.slow
def test_a_published_mean_is_reproduced(cli):
    """From keshavsaharia/drop7-bench."""
    gate = ("--gate", "mean(delta.score) > 0")
    result = cli.json("match", "fair_d3", "random", "--seeds", "0x3E9C0000:8", *gate)
    assert result["candidate"]["mean_score"] == 235_071.25


@pytest.mark.slow
def test_the_report_and_its_figures(cli):
    done = cli("match", "fair_d2", "fair_d1")
    assert "new store" in done.stderr
    for words in ("median", "64: ", "lower(delta.score) > 0", "work/move", "exploratory", "PASS"):
        assert words in done.stdout
    result = cli.json("match", "fair_d2", "fair_d1")
    rows = [json.loads(line) for line in cli("export").stdout.splitlines()]
    assert {"policy", "fingerprint", "seed", "score", "moves", "work", "seconds", "end"} < rows[
        0
    ].keys()
    assert [row["seed"] for row in rows[:64]] == list(range(0x4D700000, 0x4D700040))
    candidate, baseline = np.array([row["score"] for row in rows]).reshape(2, 64)
    weights = stats.dirichlet(np.ones(65)).rvs(100_000, random_state=0)
    for end, sign, quantile in (("lower", -1, 0.05), ("upper", 1, 0.95)):
        means = weights @ np.append(candidate - baseline, sign * max(*candidate, *baseline))
        assert result["delta"][end] == pytest.approx(np.quantile(means, quantile), abs=600)
    assert result["delta"]["wins"] == (candidate > baseline).sum()
    assert result["candidate"]["median_score"] == np.median(candidate)
    assert cli.json("show", result["run"][:6]) == result
    assert [run["run"] for run in cli.json("runs")["runs"]] == [result["run"]]
    table = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv").stdout)))
    assert [int(row["score"]) for row in table] == [row["score"] for row in rows]


@pytest.mark.parametrize(
    ("candidate", "baseline", "verdict", "status"),
    [("lowest", "fair_d1", "fail", 1), ("fair_d1(samples=4)", "fair_d1", "inconclusive", 4)],
)
def test_exit_statuses(cli, candidate, baseline, verdict, status):
    output = cli("match", candidate, baseline, status=status).stdout
    assert verdict.upper() in output
    assert ("bounds include zero. About" in output) == (verdict == "inconclusive")


def test_results_do_not_depend_on_the_workers(bot, games):
    spec = bot("import random\ndef Bot(position): return random.choice(position.legal)")
    results = [
        arena.match(spec, "random", seeds=range(300), workers=n, db=f"{n}.db") for n in (1, 2)
    ]
    assert games(db="1.db") == games(db="2.db")
    assert results[0].delta == results[1].delta
    assert results[0].run == results[1].run


def test_ordinary_python_works_in_a_bot_and_in_a_leaf(bot, games):
    spec = bot(
        """
        import dataclasses, functools, pickle, random

        @dataclasses.dataclass
        class Note:
            value: float

        def decorated(function):
            return functools.wraps(function)(lambda *a, **k: function(*a, **k))

        def leaf(position):
            return pickle.loads(pickle.dumps(Note(random.random() * 1e4))).value

        class Bot:
            @decorated
            def act(self, position, limits):
                return position.legal[int(leaf(position)) % len(position.legal)]

            def close(self):
                open("closed", "wb").write(pickle.dumps(Note(0)))
    """,
        "v1.2/bot.py",
    )
    Path("v1.2/__init__.py").touch()
    search = 'fair_d1(leaf=python(target="v1.2/bot.py:leaf"))'
    for db in ("a.db", "b.db"):
        assert arena.match(spec, search, seeds=range(3), workers=1, db=db).failures == []
    assert games(db="a.db") == games(db="b.db")
    assert Path("closed").read_bytes()


def test_a_result_is_text_in_a_notebook_too(monkeypatch):
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    assert "Verdict: PASS" in str(arena.match("lowest", "centre"))


@pytest.mark.parametrize(
    "options",
    [
        {"seeds": 64},
        {"sprt": "0,5000"},
        {"sprt": (0, 1e200)},
        {"max_moves": 0.5},
        {"db": "~no-such-user/a.db"},
        {"cluster": "what://127.0.0.1:1"},
    ],
    ids=str,
)
def test_the_library_refuses_plausible_mistakes(options):
    with pytest.raises(arena.InputError):
        arena.match("lowest", "centre", **options)


def test_games_are_played_once(bot, sql):
    spec, calls = bot(COUNTER), Path("calls")
    first = arena.match(spec, "centre", seeds=range(64))
    played = calls.stat().st_size
    assert arena.match(spec, "centre", seeds=range(64)) == first
    assert calls.stat().st_size - played < played / 16  # only the two games of the check
    assert arena.match("lowest", spec, seeds=range(32)).reused_games == 32
    assert sql("SELECT count(*) FROM games") == [(160,)]
    fresh = arena.match(spec, "centre", seeds=range(64), fresh=True)
    assert fresh.run == first.run.replace(".1", ".2")
    assert sql("SELECT count(*) FROM games") == [(288,)]
    assert arena.match(spec, "centre", seeds=range(64)).run == fresh.run


@pytest.mark.parametrize(("budget", "stored"), [({}, 15), ({"time": 1000}, 20)])
def test_games_that_may_differ_are_reused_unless_they_are_timed(toys, sql, budget, stored):
    for baseline in ("bid(level=1)", "bid(level=2)"):
        arena.match("bid(exact=false)", baseline, game="dice", seeds=range(5), **budget)
    assert sql("SELECT count(*) FROM games") == [(stored,)]


def test_gates_are_stored_before_the_first_game(bot):
    spec = bot("""
        import sqlite3

        def Bot(position):
            store = sqlite3.connect("arena.db")
            [(document,)] = store.execute("SELECT document FROM registrations")
            assert "mean(candidate.moves) > 3" in document
            return position.legal[0]
    """)
    assert (
        arena.match(spec, "centre", gates="mean(candidate.moves)>3", seeds=range(1)).verdict
        == "pass"
    )


def test_the_cap_censors_and_is_reported():
    result = arena.match("fair_d1", "lowest", max_moves=10, seeds=range(4))
    assert (result.candidate.capped, result.candidate.mean_moves) == (4, 10)
    assert {row["end"] for row in arena.export()} == {"cap"}


def test_one_pair_gives_no_bounds_and_no_nan():
    result = arena.match("fair_d1", "centre", seeds=[7])
    assert (result.verdict, result.delta.lower) == ("inconclusive", None)
    assert "nan" not in str(result).lower()
    assert "fair_d1 against centre" in result._repr_markdown_()


def test_a_leaf_on_the_wrong_scale_draws_a_warning(write):
    write("leaf.py", "def chance(position): return 1 / (1 + max(position.heights))")
    leaf = 'python(target="leaf.py:chance")'
    drowned, converted = (
        arena.match(f"fair_d1(leaf={each})", "centre", seeds=range(2)).warnings
        for each in (leaf, f"scaled(leaf={leaf}, by=100000)")
    )
    assert any("scaled" in warning for warning in drowned)
    assert not any("scaled" in warning for warning in converted)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fair_d22", "fair_d1"], "Did you mean 'fair_d2'"),
        (["random", "centre", "--gate", "mean(delta.scor) > 0"], "Did you mean 'score'"),
        (["random", "centre", "--seeds", "12:x"], "START:COUNT"),
        (["random", "centre", "--seeds", "0xFFFFFFFF:2"], "too large"),
        (["random", "centre", "--cohort", "prob"], "Did you mean 'probe'"),
        (["random", "centre", "--cohort", "final"], "by a study"),
        (["random", "centre", "--workers", "0"], "above 0"),
        (["random", "centre", "--time", "nan"], "above 0"),
        (["random", "centre", "--clock", "8+0.08"], "no score_range"),
        (["random", "centre", "--sprt", "5,0"], "H0 below H1"),
        (['python(target="bot.py:Bot")', "centre"], "SyntaxError"),
    ],
)
def test_bad_input_exits_2_and_leaves_no_store(cli, write, words, message):
    write("bot.py", "def Bot(:")
    done = cli("match", *words, "--json", status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert not Path("arena.db").exists()


def test_help_imports_nothing_heavy(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.split("|")[-1].strip() for line in cli("--help").stderr.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"numpy", "scipy", "rich", "jinja2", "chess", "gymnasium"})
