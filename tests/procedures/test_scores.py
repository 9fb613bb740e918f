"""Scores from elsewhere, as sides."""

import numpy as np
import pytest
from scipy import stats

import arena

pytestmark = pytest.mark.usefixtures("toys")
CLEAN = "side,member,score\nppo,1,1234.5\nppo,2,-2.25\na2c,1,3\na2c,2,4000\n"
SUITE = """
[games.a]
game = "dice"
low = 0
high = 10
[games.b]
game = "dice(length=2)"
low = -10
high = 10
"""


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def scores_of(run=None):
    return sorted((row["policy"], row["score"]) for row in arena.export(run))


@pytest.mark.parametrize(
    "text",
    [
        "Results 2026\n\nSide;Member;SCORE\r\nppo;1;1.234,5\r\n"
        ";;\r\nPPO;2;-2,25\r\na2c;1;3\r\na2c;2;4 000",
        '\ufeffsep=,\nscore,side,member,\n"1,234.5",ppo,1,\n'
        "\u22122.25,ppo,2,\n3.0,a2c,1,\n4e3, a2c ,2,",
        "side\tmember\tscore\tnote\nppo\t1\t1234,5\tx\nppo\t2\t-2,25\na2c\t1\t3\na2c\t2\t4000\n\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, text):
    arena.import_scores(write("clean.csv", CLEAN))
    clean = scores_of()
    arena.import_scores(write("saved.csv", text))
    assert scores_of() == clean and ("ppo/1", 1234.5) in clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,value\na,1", "no row that names the columns"),
        ("side,score\na,1\na,n/a", "line 3: the score 'n/a' is not a number"),
        ("side,score\na,1,5", "line 2: there are more cells"),
        ('side,score\na,"1,234"', "line 2: '1,234' could have a decimal mark"),
        ("side,score\na,1\nTotal,1", "line 3: this row sums up others"),
        ("side,run,score\na,1,1", "Call it member"),
        ("side,time/total_timesteps,score\na,1,1", "Call it step"),
        ("side,Training seed,score\na,1,1", "Call it member"),
        ("side,seed,score\na,1,1\na,1,2", "line 3: it repeats the side and the seed of line 2"),
        ("side,game,member,score\na,x,1,1\na,x,2,1\na,y,1,1", "1 of its 2 members in y"),
    ],
)
def test_what_cannot_be_read_is_named(write, text, cause):
    with pytest.raises(arena.InputError, match=cause):
        arena.import_scores(write("bad.csv", text))


def test_aggregates_equal_an_independent_calculation(write):
    scores = np.random.default_rng(0).normal(4, 3, (2, 2, 6)).round(3)  # by side, game and run
    rows = [("xy"[s], "ab"[g], m, it) for (s, g, m), it in np.ndenumerate(scores)]
    file = write("s.csv", table("side,game,member,score", rows))
    result = arena.import_scores(file, roster=write("r.toml", SUITE))
    standings = result.standings
    for own, label in zip((scores - [[0], [-10]]) / [[10], [20]], "xy", strict=True):
        [id] = [it.id for it in standings.policies if it.label == label]
        assert {
            name: it[id].value for name, it in standings.suite.aggregates.items()
        } == pytest.approx(
            {
                "mean": own.mean(),
                "median": np.median(own.mean(axis=1)),
                "iqm": stats.trim_mean(own, 0.25, axis=None),
                "optimality_gap": 1 - np.minimum(own, 1).mean(),
            }
        )
    assert {it.imported for it in standings.policies} == {"s.csv"}
    assert arena.verify().passed and "imported" in arena.leaderboard(format="tex").text


def test_scores_on_a_run_s_seeds_are_paired_and_none_confirm(write):
    arena.match("bid(level=0.5)", "bid", game="dice(noise=9)", seeds=range(60))
    own = [(it["seed"], it["score"]) for it in arena.export() if it["policy"] == "bid"]
    rows = [("saved", *it) for it in own] + [("unseeded", "", score) for _, score in own]
    arena.import_scores(write("s.csv", table("side,seed,score", rows)))
    paired, unpaired = (
        arena.match("bid(level=0.5)", name, game="dice(noise=9)", seeds=range(60))
        for name in ("saved", "unseeded")
    )
    assert paired.gates[0].left > unpaired.gates[0].left + 1
    assert "compared unpaired" in str(unpaired) and "compared unpaired" not in str(paired)
    fresh = arena.match("bid(level=50)", "unseeded", game="dice(noise=9)", cohort="validation:60")
    assert (fresh.verdict, fresh.evidence) == ("pass", "exploratory")
    with pytest.raises(arena.InputError, match="Imported scores cannot"):
        arena.match("bid", "saved", game="dice", sprt=(0, 1))


@pytest.mark.slow
def test_equal_sides_that_are_unpaired_seldom_pass(write):
    draws = np.random.default_rng(0).normal(size=(200, 40))
    rows = [(f"s{side}", it) for side, own in enumerate(draws) for it in own[: 20 + side % 2 * 20]]
    for start in range(0, 200, 20):
        own = [it for it in rows if start <= int(it[0][1:]) < start + 20]
        arena.import_scores(write("s.csv", table("side,score", own)))
    verdicts = [arena.match(f"s{it}", f"s{it + 1}").verdict for it in range(0, 200, 2)]
    assert verdicts.count("pass") <= 6


def test_imported_steps_are_a_series_beside_played_ones(write):
    rows = [("old", run, step, step + run / 10) for run in range(3) for step in (1, 2, 3)]
    arena.import_scores(write("s.csv", table("side,member,step,score", rows)))
    sides = ["new@1=bid(level=2)", "new@3=bid(level=6)", "old"]
    history = arena.history(*sides, game="dice", cohort="probe:20").standings.history
    assert [(it.label, it.imported) for it in history] == [
        ("new@1", None),
        ("new@3", None),
        *((f"old@{step}", "s.csv") for step in (1, 2, 3)),
    ]
    assert history[-1].value == pytest.approx(3.1)


def test_a_name_changes_no_bound_and_a_score_outside_the_range_is_refused(write):
    def bounds(name):
        rows = [(side, run, run % 3 + len(side)) for side in (name, "base") for run in range(5)]
        file = write("s.csv", table("side,member,score,note", rows))
        arena.import_scores(file, db=f"{name}.db")
        result = arena.match(name, "base", db=f"{name}.db")
        return result.gates[0].left, [(it.lower, it.upper) for it in result.standings.policies]

    assert bounds("aaaaa") == bounds("zzzzz")
    with pytest.raises(arena.InputError, match="has the score 7 in s\\.csv, but scores"):
        arena.import_scores("s.csv", score_range=(0, 6))


def test_every_stage_with_imported_scores_can_be_shown(write):
    rows = [("paper", member, member + score) for member in (1, 2) for score in (0, 2)]
    arena.import_scores(write("s.csv", table("side,member,score", rows)))
    arena.match("bid", "paper", game="dice", seeds=range(8))
    stages = [arena.show(it.run) for it in arena.runs(generations=True).runs if it.parent]
    means = [{it.label: it.value for it in each.standings.policies} for each in stages]
    assert [(it["paper"], len(it)) for it in means] == [(2.5, 1), (2.5, 2)]
    assert all("paper" in arena.leaderboard(it.run, format="html").text for it in stages)


def test_a_name_is_one_however_its_accents_are_stored(write):
    arena.import_scores(write("s.csv", "side,score\nZo\u00eb,1\nZoe\u0308,3"))
    assert scores_of() == [("Zo\u00eb", 1), ("Zo\u00eb", 3)]
