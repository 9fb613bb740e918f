"""A luck coefficient that is fitted on earlier games alone, and so leaves the mean unbiased."""

import math

import numpy as np

from arena.stats.bounds import Sample

FEWEST_GAMES = 8  # before which nothing is taken out


class LuckFit:
    """Give it one policy's games in cohort order. It regresses their scores on their luck."""

    def __init__(self) -> None:
        self._count = 0
        self._mean_score = self._mean_luck = self._products = self._squares = 0.0

    def adjusted(self, score: float, luck: float) -> float:
        known = self._count >= FEWEST_GAMES and self._squares > 0
        coefficient = self._products / self._squares if known else 0.0
        if not math.isnan(score):  # a game that is missing
            self._learn(score, luck)
        return score - coefficient * luck

    def _learn(self, score: float, luck: float) -> None:
        """Welford's updates."""
        self._count += 1
        step = luck - self._mean_luck
        self._mean_luck += step / self._count
        self._mean_score += (score - self._mean_score) / self._count
        self._squares += step * (luck - self._mean_luck)
        self._products += step * (score - self._mean_score)


def fitted(scores: Sample, luck: Sample) -> Sample:
    return np.array(list(map(LuckFit().adjusted, scores.tolist(), luck.tolist())))
