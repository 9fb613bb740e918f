"""How many blocks it takes for the default gate to see an effect."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from arena.stats.rare import Sample, counted_bound, falling_root

_POINTS = 128
_NORMAL = NormalDist()
USUAL_WIDTH = 5.0  # of the range of a score, in standard deviations of the difference


@dataclass(frozen=True)
class Differences:
    """Their law, about its mean; and the `width` of a score's range, which the bound rests on."""

    values: Sample  # rising, and all as likely
    width: float

    @classmethod
    def like(cls, sample: Sample, width: float) -> Self:
        values = np.quantile(sample, (np.arange(_POINTS) + 0.5) / _POINTS, method="inverted_cdf")
        values[[0, -1]] = sample.min(), sample.max()
        values -= values.mean()
        return cls(values * sample.std(ddof=1) / values.std(), width)

    @classmethod
    def normal(cls, spread: float, width: float | None = None) -> Self:
        values = np.array([_NORMAL.inv_cdf((at + 0.5) / _POINTS) for at in range(_POINTS)])
        return cls(values * spread / values.std(), width or USUAL_WIDTH * spread)

    @property
    def spread(self) -> float:
        return float(self.values.std())

    def power(self, effect: float, pairs: float, tail: float = 0.05) -> float:
        """The chance that the lower bound clears zero when the true difference is `effect`."""
        return _NORMAL.cdf(self._score(effect, pairs, tail))

    def pairs_needed(self, effect: float, power: float, tail: float = 0.05) -> int:
        def short(log_pairs: float) -> float:
            return _NORMAL.inv_cdf(power) - self._score(effect, math.exp(log_pairs), tail)

        usual = ((_NORMAL.inv_cdf(power) - _NORMAL.inv_cdf(tail)) * self.spread / effect) ** 2
        if usual > 1e9:  # One unseen result is nothing among so many.
            return math.ceil(min(usual, 1e18))
        return max(2, math.ceil(math.exp(falling_root(short, math.log(max(usual, 2)), (0, 20)))))

    def smallest_effect(self, pairs: int, power: float, tail: float = 0.05) -> float:
        def short(log_effect: float) -> float:
            return _NORMAL.inv_cdf(power) - self._score(math.exp(log_effect), pairs, tail)

        return math.exp(falling_root(short, math.log(self.spread / math.sqrt(pairs)), (0, 30)))

    def _score(self, effect: float, pairs: float, tail: float) -> float:
        """A typical sample's bound, in standard errors."""
        counts, limits = np.full(_POINTS, pairs / _POINTS), (-self.width, self.width)
        return (
            counted_bound(self.values + effect, counts, tail, limits)
            * math.sqrt(pairs)
            / self.spread
        )
