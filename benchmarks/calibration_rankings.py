"""How often a tournament's intervals hold the truth, and how often it names a wrong "better"."""

import math
from dataclasses import dataclass

import numpy as np
from synthetic import design_of, outcomes_of, resolver

from arena.design.formats import Meeting
from arena.design.model import Design
from arena.design.pairings import sampled_meetings
from arena.gates.syntax import parse_objective
from arena.judging.estimators import estimator_of
from arena.stats.level import Level
from arena.stats.ranking import Array

_ELO = 400 / math.log(10)


@dataclass(frozen=True)
class Tournament:
    name: str
    sides: int
    seeds: int
    rated: bool
    seats: int = 2
    each: int | None = None  # the tables that each side sits at, if they are sampled
    gauntlet: bool = False

    def design(self) -> Design:
        return design_of(
            self.sides,
            seats=self.seats,
            scoring="outcome" if self.rated else "points",
            score_range=(0, 1) if self.rated else None,
            tables=sampled_meetings(self.sides, self.seats, self.each) if self.each else (),
            gauntlet=self.gauntlet,
        )


TOURNAMENTS = [
    Tournament("40 sides, 4 games a pairing, Elo", 40, 2, rated=True),
    Tournament("24 sides, 6 opponents each, Elo", 24, 64, rated=True, each=6),
    Tournament("24 sides, 6 opponents each, points", 24, 256, rated=False, each=6),
    Tournament("12 sides, 8 tables of 4 each, points", 12, 256, rated=False, seats=4, each=8),
    Tournament("A gauntlet of 10, Elo", 10, 32, rated=True, gauntlet=True),
    Tournament("A gauntlet of 10, points", 10, 32, rated=False, gauntlet=True),
]


@dataclass(frozen=True)
class Rates:
    coverage: float  # of the intervals that were given
    given: float  # the share of sides that had one
    wrong: float  # the share of tournaments with any wrong "better"
    size: float  # the slope of the estimates on the true values


def rates(tournament: Tournament, cycles: bool, trials: int) -> Rates:
    generator, design = np.random.default_rng(0), tournament.design()
    by = None if tournament.rated else parse_objective("mean", resolver(), design.metrics)
    covered, given, wrong, products = 0, 0, 0, np.zeros(2)
    for _ in range(trials):
        field = _Field(tournament, generator, cycles)
        _, ranking = estimator_of(outcomes_of(design, field.scores), level=Level()).rank(by)
        assert ranking
        truth = field.true_ratings() if tournament.rated else field.true_scores()
        has_interval = np.isfinite(ranking.lower) | np.isfinite(ranking.upper)
        given += int(has_interval.sum())
        covered += int((has_interval & ~(truth < ranking.lower) & ~(truth > ranking.upper)).sum())
        wrong += bool((ranking.beats() & (np.subtract.outer(truth, truth) < 1e-6)).any())
        products += np.cov(truth, ranking.values)[0]
    shown = given / trials / tournament.sides
    return Rates(covered / max(given, 1), shown, wrong / trials, products[1] / products[0])


class _Field:
    """Sides come in pairs of equal strength, since it is equals that are wrongly told apart."""

    def __init__(
        self, tournament: Tournament, generator: np.random.Generator, cycles: bool
    ) -> None:
        self._tournament, self._generator, size = tournament, generator, tournament.sides
        strengths = generator.permutation(np.repeat(generator.normal(0, 150 / _ELO, size // 2), 2))
        matchups = np.triu(generator.normal(0, 50 / _ELO * cycles, (size, size)), 1)
        self._leads = np.subtract.outer(strengths, strengths) + matchups - matchups.T
        self._suits = generator.normal(0, 0.3, (size, tournament.seeds))

    def scores(self, game: int, meeting: Meeting) -> list[Array]:
        sides, seeds = meeting.sides, self._tournament.seeds
        if self._tournament.rated:
            won = self._generator.binomial(2, _expected(self._leads[tuple(sides)]), seeds) / 2
            return [won, 1 - won]
        noise = self._generator.normal(size=(len(sides), seeds)) + self._suits[sides]
        means = self._leads[np.ix_(sides, sides)].sum(axis=1) / (len(sides) - 1)
        return list(means[:, None] + noise - noise.mean(axis=0))

    def true_scores(self) -> Array:
        """Against every opponent. A gauntlet shows results against its first side alone."""
        size, leads = self._tournament.sides, self._leads
        if self._tournament.gauntlet:
            leads = np.subtract.outer(leads[:, 0], leads[:, 0])
        return np.asarray(leads.sum(axis=1) / (size - 1))

    def true_ratings(self) -> Array:
        """Those of an endless round robin, by Zermelo's iteration."""
        if self._tournament.gauntlet:
            return np.asarray(_ELO * (self._leads[:, 0] - self._leads[:, 0].mean()))
        points, ratings = _expected(self._leads).sum(axis=1), np.zeros(len(self._leads))
        for _ in range(200):
            ratings += np.log(points / _expected(np.subtract.outer(ratings, ratings)).sum(axis=1))
        return np.asarray(_ELO * (ratings - ratings.mean()))


def _expected(leads: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-leads)))
