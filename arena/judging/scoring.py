"""Scoring: what a score means, and so how results are rated and planned."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np

from arena.plugin.members import ScoringName
from arena.stats.bounds import Sample
from arena.stats.elo import PAIR_SCORES, Counts, Elo, elo_of, lead_of


class Scoring(Protocol):
    unit: str  # of effects, in plans and sequential tests
    usual_spread: float | None  # of the difference in a block, where one figure suits most games
    width: float | None  # of the range of a score, where every game has the same

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        """A match's pentanomial and Elo, from blocks of so many games."""

    def difference(self, effect: float) -> float:
        """The difference in score that an effect in `unit` comes to."""

    def effect(self, difference: float) -> float | None: ...


class Points:
    """A score is an amount, and sides are compared by its mean or by any objective of it."""

    unit = "points"
    usual_spread: float | None = None
    width: float | None = None

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        return None, None

    def difference(self, effect: float) -> float:
        return effect

    def effect(self, difference: float) -> float | None:
        return difference


class Outcome:
    """A score is 1, 0.5 or 0 for a win, a draw or a loss, and sides are compared in Elo."""

    unit = "Elo"
    usual_spread: float | None = 0.55  # as in balanced chess
    width: float | None = 1.0

    def rating(self, differences: Sample, games: int) -> tuple[list[int] | None, Elo | None]:
        counts = Counts.of_blocks(games)
        for difference, count in zip(*np.unique(differences, return_counts=True), strict=True):
            counts.add(float(difference), int(count))
        are_pairs = games == 2 and len(counts.by_score) == len(PAIR_SCORES)
        return (list(counts.by_score.values()) if are_pairs else None), elo_of(counts)

    def difference(self, effect: float) -> float:
        return lead_of(effect)

    def effect(self, difference: float) -> float | None:
        return 800 / math.log(10) * math.atanh(difference) if difference < 1 else None


def scoring_of(name: ScoringName | None) -> Scoring:
    return Outcome() if name == "outcome" else Points()
