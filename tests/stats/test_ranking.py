"""Ratings against an independent calculation, and intervals against seeded simulation."""

import itertools
import math

import numpy as np
import pytest

import arena
from arena.stats import groups
from arena.stats.level import Level
from arena.stats.opponents import against_everyone
from arena.stats.ranking import rank_samples
from arena.stats.ratings import rank_by_rating


def covers(ranking, truth):
    return (ranking.lower < truth) & (truth < ranking.upper)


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
    """The minorisation algorithm (Hunter, 2004). Each side spreads a draw over its pairings."""
    points, met = np.zeros((size, size)), np.bincount(np.ravel(list(pairings)))
    for (first, second), scores in pairings.items():
        virtual = (1 / met[first] + 1 / met[second]) / 2
        points[first, second] = 2 * scores.sum() + virtual / 2
        points[second, first] = 2 * (1 - scores).sum() + virtual / 2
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
        assert rank_by_rating(4, each, Level()).values == pytest.approx(zermelo(4, each), abs=1e-6)


def test_a_clean_sweep_is_finite_and_has_no_upper_limit():
    sweep = rank_by_rating(2, {(0, 1): np.ones(50)}, Level())
    assert sweep.values[0] - sweep.values[1] == pytest.approx(400 * math.log10(100.5 / 0.5))
    assert 0 < sweep.lower[0] < sweep.values[0] - 100 and math.isnan(sweep.upper[0])


def test_a_wide_field_with_few_games_is_not_shrunk():
    generator, truth = np.random.default_rng(0), np.linspace(-300, 300, 40)
    found = [rank_by_rating(40, round_robin(generator, truth, 2), Level()) for _ in range(5)]
    assert np.mean([np.polyfit(truth, it.values, 1)[0] for it in found]) == pytest.approx(
        1, abs=0.1
    )
    assert np.mean([covers(each, truth) for each in found]) > 0.92


@pytest.mark.parametrize("bias", [0, 400])
def test_rating_intervals_cover(bias):
    generator, ratings = np.random.default_rng(1), [80, 0, -20, -60]
    truth = rank_by_rating(4, round_robin(generator, ratings, 400_000, bias), Level()).values
    trials = (
        rank_by_rating(4, round_robin(generator, ratings, 60, bias), Level()) for _ in range(300)
    )
    assert 0.93 < np.mean([covers(each, truth) for each in trials]) < 0.99


def test_intervals_of_means_cover_and_ranks_are_rarely_wrong():
    generator = np.random.default_rng(2)
    samples = (generator.lognormal(0, 0.5, (8, 64)) for _ in range(500))
    trials = [rank_samples(each, None, (0, each.max()), Level()) for each in samples]
    assert 0.95 < np.mean([covers(each, math.exp(0.125)) for each in trials]) < 0.999
    assert np.mean([each.rank_ranges() != [(1, 8)] * 8 for each in trials]) < 0.05


@pytest.mark.parametrize(("spec", "count"), [("iqm", 100), ("median", 5000)])
def test_intervals_of_other_objectives_cover(spec, count):
    generator, objective = np.random.default_rng(3), arena.load("objective", spec)
    samples = generator.normal(size=(200 if count < 1000 else 30, count))
    ranking = rank_samples(samples, objective, (-5, 5), Level())
    assert covers(ranking, 0).mean() > 0.89
    assert 1.5 < (ranking.upper - ranking.values).mean() / ranking.values.std() < 3


def test_intervals_stay_within_the_range_and_allow_for_an_unseen_loss():
    ranking = rank_samples(np.full((2, 64), 200.0), None, (0, 200), Level())
    assert ranking.upper.tolist() == [200, 200]
    assert ranking.lower == pytest.approx(200 * 0.025 ** (1 / 64))


def test_a_score_allows_for_whom_it_was_made_against():
    """The first and the last side are equal, and the last met only the weakest."""
    strengths = np.array([5.0, 9, 8, 0, 1, 5])
    pairs = [(0, 1), (0, 2), (1, 2), (2, 3), (1, 4), (3, 4), (3, 5), (4, 5)]
    meetings = [
        {one: np.full(2, strengths[one] - strengths[other]) for one, other in (it, it[::-1])}
        for it in pairs
    ]
    samples, _ = against_everyone(6, meetings, unmet=7 / 15)
    assert samples[:, 0] == pytest.approx((strengths - strengths.mean()) * 6 / 5, abs=1e-4)


def test_results_that_no_games_could_give_still_have_finite_ratings():
    everyone = [[other for other in range(4) if other != side] for side in range(4)]
    found = groups.ratings(np.array([[0.0, 1, 1, 1], [1.0, 1, 0, 0]]), everyone, games=16)
    assert np.isfinite(found).all() and found[0].argmin() == 0 and found[1, 1] > found[1, 2]
