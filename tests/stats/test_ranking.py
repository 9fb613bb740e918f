"""Ratings against an independent calculation, and intervals against seeded simulation."""

import itertools
import math

import numpy as np
import pytest

import arena
from arena.stats.ranking import estimate_means, estimate_objective, estimate_ratings


def margins(estimates):
    return estimates.intervals()[1] - estimates.values


def round_robin(generator, ratings, seeds, bias=0.0):
    """Each opening favours one colour, and the pair plays it from both sides."""
    edge = generator.normal(0, bias, seeds)

    def pair(first, second):
        chances = [
            1 / (1 + 10 ** ((ratings[second] - ratings[first] + side * edge) / 400))
            for side in (1, -1)
        ]
        return np.mean([generator.random(seeds) < chance for chance in chances], axis=0)

    return {key: pair(*key) for key in itertools.combinations(range(len(ratings)), 2)}


def zermelo(size, pairings):
    """The minorisation algorithm (Hunter, 2004), on a table of points with one draw added."""
    points = np.zeros((size, size))
    for (first, second), scores in pairings.items():
        points[first, second] = 2 * scores.sum() + 0.5
        points[second, first] = 2 * (1 - scores).sum() + 0.5
    strengths = np.ones(size)
    for _ in range(5000):
        strengths = points.sum(axis=1) / (
            (points + points.T) / np.add.outer(strengths, strengths)
        ).sum(axis=1)
    ratings = 400 * np.log10(strengths)
    return ratings - ratings.mean()


def test_ratings_agree_with_another_algorithm():
    pairings = round_robin(np.random.default_rng(0), [300, 50, 0, -200], 40)
    gauntlet = {key: scores for key, scores in pairings.items() if key[0] == 0}
    for each in (pairings, gauntlet):
        assert estimate_ratings(4, each).values == pytest.approx(zermelo(4, each), abs=1e-6)


def test_a_clean_sweep_is_finite_and_not_certain():
    sweep = estimate_ratings(2, {(0, 1): np.ones(50)})
    assert sweep.values[0] - sweep.values[1] == pytest.approx(400 * math.log10(100.5 / 0.5))
    assert (np.isfinite(margins(sweep)) & (margins(sweep) > 100)).all()


@pytest.mark.parametrize("bias", [0, 400])
def test_rating_intervals_cover(bias):
    generator, ratings = np.random.default_rng(1), [80, 0, -20, -60]
    truth = estimate_ratings(4, round_robin(generator, ratings, 400_000, bias)).values
    trials = [estimate_ratings(4, round_robin(generator, ratings, 60, bias)) for _ in range(500)]
    assert 0.93 < np.mean([abs(each.values - truth) < margins(each) for each in trials]) < 0.975


def test_intervals_of_means_cover_and_ranks_are_rarely_wrong():
    generator = np.random.default_rng(2)
    trials = [estimate_means(generator.lognormal(0, 0.5, (8, 64))) for _ in range(1000)]
    assert (
        0.93
        < np.mean([abs(each.values - math.exp(0.125)) < margins(each) for each in trials])
        < 0.96
    )
    assert (
        0.005 < np.mean([each.ranking().rank_ranges(1) != [(1, 8)] * 8 for each in trials]) < 0.05
    )


@pytest.mark.parametrize(("spec", "count"), [("iqm", 100), ("median", 5000)])
def test_intervals_of_other_objectives_cover(spec, count):
    generator, objective = np.random.default_rng(3), arena.load("objective", spec)
    trials = 200 if count < 1000 else 40
    estimates = estimate_objective(generator.normal(size=(trials, count)), objective)
    assert np.mean(abs(estimates.values) < margins(estimates)) > 0.89
    assert np.sqrt(np.diag(estimates.covariance)).mean() == pytest.approx(
        estimates.values.std(), rel=0.25
    )


def test_a_large_table_of_ties_bounds_its_top_pairs_and_claims_nothing_of_the_rest():
    samples = np.zeros((40, 16))
    samples[:, 0] = np.arange(40)
    _, lower, upper = estimate_means(samples, (0, 40)).differences
    bounded = np.isfinite(lower) & np.isfinite(upper)
    assert bounded[10:, 10:].sum() == bounded.sum() == 30 * 29
