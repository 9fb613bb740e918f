"""A luck coefficient that fits itself, and selection by halving."""

import numpy as np
import pytest

import arena
from arena.stats.halving import halving_rounds
from arena.stats.luck_fit import fitted


def column(name, **options):
    return np.array([row[name] for row in arena.export(**options)], float)


def test_each_game_is_adjusted_by_the_regression_on_those_before_it(sql):
    plain = arena.tournament("lowest", seeds=range(60), luck=True)
    assert any("With --luck-fit" in each for each in plain.standings.warnings)
    raw = column("score")
    luck = raw - column("adjusted_score")
    result = arena.tournament("lowest", seeds=range(60), luck_fit=True)
    slopes = [np.polyfit(luck[:game], raw[:game], 1)[0] if game >= 8 else 0 for game in range(60)]
    assert column("adjusted_score") == pytest.approx(raw - slopes * luck)
    assert result.standings.policies[0].value == pytest.approx((raw - slopes * luck).mean())
    assert result.reused_games == 60 and not result.standings.warnings
    query = "SELECT DISTINCT adjusted_score FROM run_games WHERE run = ?"
    assert sql(query, result.run) == [(None,)]


def test_a_fitted_sequential_test_is_the_same_with_any_workers_and_earlier_games():
    options = {"luck_fit": True, "sprt": (0, 20_000), "cohort": "tune:400"}
    arena.tournament("lowest", cohort="tune:20", luck=True, db="two.db")
    one = arena.match("fair_d1", "lowest", workers=1, db="one.db", **options)
    two = arena.match("fair_d1", "lowest", workers=2, db="two.db", **options)
    assert one.verdict == "pass" and (one.sprt, one.adjusted_delta) == (
        two.sprt,
        two.adjusted_delta,
    )
    candidate, baseline = column("adjusted_score", db="one.db").reshape(2, -1)
    mean, variance = np.mean(candidate - baseline), np.var(candidate - baseline)
    ratio = (variance + mean**2) / (variance + (mean - 20_000) ** 2)
    assert one.sprt.llr == pytest.approx(one.pairs / 2 * np.log(ratio))
    assert arena.verify(db="two.db").passed


def test_fitting_leaves_the_mean_unbiased_where_a_fit_to_all_the_games_would_not():
    luck = np.random.default_rng(0).exponential(size=(3_000, 16)) - 1
    scores = luck**2  # whose mean is 1
    ours = np.array([fitted(*each).mean() for each in zip(scores, luck, strict=True)])
    hindsight = [np.polyfit(one, other, 1)[1] for one, other in zip(luck, scores, strict=True)]
    assert abs(ours.mean() - 1) < 3 * ours.std() / len(ours) ** 0.5 < abs(np.mean(hindsight) - 1)


def test_the_schedule_halves_the_sides_and_doubles_the_seeds():
    assert halving_rounds(5, 64) == [(5, 16), (3, 32), (2, 64)]
    assert halving_rounds(2, 64) == [(2, 64)] and halving_rounds(1, 3) == [(1, 3)]


@pytest.mark.parametrize(
    ("options", "games"),
    [
        ({"game": "dice"}, 8 * 16 + 4 * 16 + 2 * 32),
        ({"game": "duel", "time": 900}, 56 * 16 + 12 * 16 + 2 * 32),
    ],
)
def test_a_tournament_drops_half_in_each_round(toys, sql, options, games):
    sides = [(f"s{level}", f"bid(level={level}, noise=0.3)") for level in range(8)]
    result = arena.tournament(*sides, halving=True, cohort="tune:64", **options)
    assert [row.label for row in result.standings.policies] == ["s7", "s6"]
    dropped = [(it.label, it.round, it.seeds) for it in result.standings.dropped]
    assert dropped == [("s5", 2, 32), ("s4", 2, 32), *((f"s{it}", 1, 16) for it in (3, 2, 1, 0))]
    assert result.games == sql("SELECT count(*) FROM games")[0][0] == games
    assert "flatters" in str(result) and arena.show() == result and arena.verify().passed
    [table] = arena.leaderboard().tables
    assert table.dropped == result.standings.dropped


def test_halving_does_not_choose_on_reserved_seeds(toys):
    with pytest.raises(arena.InputError, match="not for choosing"):
        arena.tournament("bid", "hill", game="dice", halving=True, cohort="validation:8")


@pytest.mark.parametrize(
    ("game", "verdict"), [("dice", "pass"), ("duel", "pass"), ("dice(breaks_on=0)", "invalid")]
)
def test_a_study_selects_by_halving(toys, write, game, verdict):
    write(
        "study.toml",
        f"""
        hypothesis = "Higher is better."
        game = "{game}"
        baseline = "bid"
        candidates = {{ spec = "bid(level={{level}})", grid = {{ level = [-1, 3, 0.5, -2, 1] }} }}
        stages = [
            {{ seeds = "0:64", select = "median(score)", halving = true }},
            {{ cohort = "validation:32", gates = "lower(delta.score) > 0" }},
        ]
        """,
    )
    result = arena.run_study("study.toml")
    assert result.verdict == verdict and arena.verify().passed
    if verdict == "pass":
        assert result.winner.label == "level=3" and len(result.stages[0].standings.dropped) == 3
