"""Scoring: what a score means, and so how results are rated and planned."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, cast

import numpy as np

from arena.gates.expressions import Measure
from arena.plugin.members import ScoringName
from arena.stats.bounds import Sample, skewed_left, skewness
from arena.stats.elo import PAIR_SCORES, Counts, Elo, elo_of
from arena.stats.ranking import Estimates, estimate_means, estimate_objective, estimate_ratings
from arena.stats.rare import Range

Samples = Mapping[str, Sample]  # of the sides of one meeting, with NaN for a seed that is left out


class Scoring(Protocol):
    unit: str  # of effects, in plans and sequential tests
    usual_spread: float | None  # of the difference in a block, where one figure suits most games

    def rank(
        self, meetings: Sequence[Samples], by: Measure | None, limits: Range
    ) -> tuple[list[str], Estimates]:
        """The sides that can be ranked together, and their values."""

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        """A match's pentanomial and Elo, from blocks of so many games."""

    def is_general_sum(self, scores: Sample) -> bool:
        """Whether one seat's gain may not be another's loss. `scores` has a row for each game."""

    def cautions(self, differences: Sample) -> Iterator[str]: ...

    def difference(self, effect: float) -> float:
        """The difference in score that an effect in `unit` comes to."""

    def effect(self, difference: float) -> float | None: ...


class Points:
    """A score is an amount, and sides are compared by its mean or by any objective of it."""

    unit = "points"
    usual_spread: float | None = None

    def rank(
        self, meetings: Sequence[Samples], by: Measure | None, limits: Range
    ) -> tuple[list[str], Estimates]:
        assert by
        parts: dict[str, list[Sample]] = defaultdict(list)
        for meeting in meetings:
            for side, sample in meeting.items():
                parts[side].append(sample)
        sides = sorted(parts)
        samples = np.array([np.mean(parts[side], axis=0) for side in sides])
        samples = samples[:, np.isfinite(samples).all(axis=0)]
        if by.recipe.name == "mean":
            return sides, estimate_means(samples, limits)
        if by.recipe.name == "survival":  # a mean too, of successes and failures
            reached = samples >= cast(float, by.recipe.parameters["horizon"])
            return sides, estimate_means(reached.astype(np.float64), (0, 1))
        return sides, estimate_objective(samples, by)

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        return None, None

    def is_general_sum(self, scores: Sample) -> bool:
        totals, rounding = scores.sum(axis=1), 1e-6 * np.abs(scores).max()
        if np.ptp(totals) > rounding:
            return True
        # A steady total other than zero proves little if every game was split in the same way.
        splits = np.unique(np.sort(scores), axis=0)
        return bool(abs(totals[0]) > rounding and len(splits) == 1)

    def cautions(self, differences: Sample) -> Iterator[str]:
        if skewed_left(differences):
            yield (
                f"The differences are skewed to the left ({skewness(differences):.1f}): with rare"
                " large losses, a lower bound is too hopeful more often than 1 time in 20."
            )

    def difference(self, effect: float) -> float:
        return effect

    def effect(self, difference: float) -> float | None:
        return difference


class Outcome:
    """A score is 1, 0.5 or 0 for a win, a draw or a loss, and sides are compared in Elo.

    One side's result against another is half of (1 + its score - the other's). Between two seats
    of which one wins what the other loses, that is simply its score.
    """

    unit = "Elo"
    usual_spread: float | None = 0.55  # as in balanced chess

    def rank(
        self, meetings: Sequence[Samples], by: Measure | None, limits: Range
    ) -> tuple[list[str], Estimates]:
        results: dict[tuple[str, str], list[Sample]] = defaultdict(list)
        for meeting in meetings:
            for one, other in itertools.combinations(sorted(meeting), 2):
                results[one, other].append((1 + meeting[one] - meeting[other]) / 2)
        sides = largest_group(list(results))
        if not sides:
            return [], Estimates(np.empty(0), np.empty((0, 0)), 0)
        index = {side: number for number, side in enumerate(sides)}
        pairings = {
            (index[one], index[other]): _mean_where_known(samples)
            for (one, other), samples in results.items()
            if one in index
        }
        return sides, estimate_ratings(len(sides), pairings)

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        counts = Counts.of_blocks(games)
        for difference, count in zip(*np.unique(differences, return_counts=True), strict=True):
            counts.add(float(difference), int(count))
        are_pairs = games == 2 and len(counts.by_score) == len(PAIR_SCORES)
        return (list(counts.by_score.values()) if are_pairs else None), elo_of(counts)

    def is_general_sum(self, scores: Sample) -> bool:
        return bool((scores == 1).all(axis=1).any() or (scores == 0).all(axis=1).any())

    def cautions(self, differences: Sample) -> Iterator[str]:
        yield from ()  # Outcomes are bounded, so no loss is far larger than those that were seen.

    def difference(self, effect: float) -> float:
        return math.tanh(effect * math.log(10) / 800)

    def effect(self, difference: float) -> float | None:
        return 800 / math.log(10) * math.atanh(difference) if difference < 1 else None


def scoring_of(name: ScoringName | None) -> Scoring:
    return Outcome() if name == "outcome" else Points()


def _mean_where_known(samples: list[Sample]) -> Sample:
    if len(samples) == 1:
        return samples[0]
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(samples, axis=0) / np.isfinite(samples).sum(axis=0))


def largest_group(pairings: list[tuple[str, str]]) -> list[str]:
    """The most sides that games link to one another."""
    groups: dict[str, set[str]] = {}
    for pairing in pairings:
        one, other = (groups.setdefault(side, {side}) for side in pairing)
        if one is not other:
            one |= other
            groups |= dict.fromkeys(other, one)
    return sorted(max(groups.values(), key=len, default=()))
