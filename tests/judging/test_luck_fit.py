"""A luck coefficient that fits itself."""

import numpy as np
import pytest

import arena
from arena.stats.luck_fit import fitted
from arena.stats.sequential import SequentialTest, Sprt


def column(name, **options):
    return np.array([row[name] for row in arena.export(**options)], float)


def test_each_game_is_adjusted_by_the_regression_on_those_before_it(sql):
    arena.tournament("lowest", seeds=range(60), luck=True, luck_fit=False)
    raw = column("score")
    luck = raw - column("adjusted_score")
    result = arena.tournament("lowest", seeds=range(60), luck=True)
    slopes = [np.polyfit(luck[:game], raw[:game], 1)[0] if game >= 8 else 0 for game in range(60)]
    assert column("adjusted_score") == pytest.approx(raw - slopes * luck)
    assert result.standings.policies[0].value == pytest.approx((raw - slopes * luck).mean())
    assert result.reused_games == 60
    query = "SELECT adjusted_score FROM run_games WHERE run = ? ORDER BY seed"
    assert np.ravel(sql(query, result.run)) == pytest.approx(raw - slopes * luck)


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
    test = SequentialTest(Sprt((0, 20_000), "points", 0.05, 0.05))
    for pair in zip(candidate, baseline, strict=True):
        test.add(*pair)
    assert one.sprt.llr == pytest.approx(test.llr)
    assert arena.verify(db="two.db").passed


def test_fitting_leaves_the_mean_unbiased_where_a_fit_to_all_the_games_would_not():
    luck = np.random.default_rng(0).exponential(size=(3_000, 16)) - 1
    scores = luck**2  # whose mean is 1
    ours = np.array([fitted(*each).mean() for each in zip(scores, luck, strict=True)])
    hindsight = [np.polyfit(one, other, 1)[1] for one, other in zip(luck, scores, strict=True)]
    assert abs(ours.mean() - 1) < 3 * ours.std() / len(ours) ** 0.5 < abs(np.mean(hindsight) - 1)
