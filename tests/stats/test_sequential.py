"""The sequential test on scores, and planning."""

import math

import numpy as np
import pytest

import arena
from arena.stats.power import Differences
from arena.stats.rare import limit_bound
from arena.stats.sequential import SequentialTest, Sprt


def test_the_ratio_of_older_verdicts_is_the_halved_log_gsprt():
    differences = np.random.default_rng(0).normal(5, 2, 32)
    test = SequentialTest(Sprt((0, 4), "points", 0.05, 0.05), version=1)
    for difference in differences[:31]:
        test.add(difference, 0)
    assert (test.llr > 10, test.decision) == (True, None)  # too few pairs to decide
    test.add(differences[31], 0)
    mean, variance = differences.mean(), differences.var()
    assert test.llr == pytest.approx(
        16 * math.log((variance + mean**2) / (variance + (mean - 4) ** 2))
    )
    assert (test.decision, test.sprt.thresholds) == (
        True,
        pytest.approx((-math.log(39), math.log(39))),
    )


def test_the_stopping_point_is_the_same_with_any_workers(toys, games):
    """Games with a large draw take longer, so they finish out of order."""
    results = [
        arena.match(
            "bid(level=0.3, pause=0.003)",
            "bid",
            game="dice",
            sprt=(0, 0.4),
            workers=n,
            db=f"{n}.db",
        )
        for n in (1, 3)
    ]
    assert results[0].pairs == results[1].pairs > 32
    assert results[0].sprt == results[1].sprt
    assert games(db="1.db") == games(db="3.db")
    assert games(db="1.db")[0][1] == 0x5D700000


def test_identical_policies_fail_and_a_short_cohort_is_inconclusive():
    assert arena.match("lowest", "lowest", sprt=(0, 5000)).verdict == "fail"
    assert (
        arena.match("fair_d1", "lowest", sprt=(0, 1000), seeds=range(40)).verdict == "inconclusive"
    )


@pytest.mark.parametrize(("effect", "power"), [(0.3, 0.8), (1.0, 0.9)])
def test_planned_power_holds_in_simulation(effect, power):
    law = Differences.normal(1, width=5)
    pairs = law.pairs_needed(effect, power)
    samples = np.random.default_rng(0).normal(effect, 1, (1_500, pairs))
    passed = np.mean([limit_bound(each, 0.05, (-5, 5)) > 0 for each in samples])
    assert power - 0.03 < passed < power + 0.04
    assert law.smallest_effect(pairs, power) <= effect < law.smallest_effect(pairs - 1, power)


def test_a_plan_from_a_pilot_or_a_spread(cli):
    assert "pilot" in cli("plan", "--effect", "5", status=2).stderr
    pilot = arena.match("fair_d1", "lowest")
    plan = cli.json("plan", "--effect", "10%", "--workers", 2)
    assert plan["effect"] == pytest.approx(pilot.baseline.mean_score / 10)
    assert plan["pairs"] == pytest.approx(
        arena.plan(spread=pilot.delta.sd, effect=plan["effect"]).pairs, rel=0.1
    )
    assert plan["seconds"] == plan["thinking_seconds"] / 2 > 0
    # At half power it is 1.645 sd / root n, and one unseen result at 5 sd.
    assert arena.plan(spread=480_000, pairs=2048, power=0.5).smallest_effect == pytest.approx(
        17_450 + 5 * 480_000 / 2048, rel=0.02
    )
    with pytest.raises(arena.InputError, match="percentage"):
        arena.plan(spread=1, effect="5%")
