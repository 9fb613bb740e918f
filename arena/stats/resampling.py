"""Student's bounds on any statistic, whose error comes from several draws, some of them few.

Each draw, such as one side's members or the seeds, is resampled alone to find its share of the
variance. The shares are added, and Student's t is given the degrees of freedom of Welch and
Satterthwaite. A percentile bootstrap would pass twice as often as it should with five members.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy

Array = NDArray[np.float64]
Indices = NDArray[np.int64]  # a row for each resample

RESAMPLES = 400
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Share:
    """One draw's part of the variance of a statistic."""

    variance: float
    freedom: float

    @classmethod
    def of(cls, replicas: Array, size: int) -> Share:
        """The bootstrap finds (size - 1) / size of a variance."""
        if size < 2:
            return cls(math.nan, 1)
        noise = (_ROUNDING * float(np.abs(replicas).max())) ** 2
        variance = float(replicas.var(ddof=1))
        return cls(0.0 if variance <= noise else variance * size / (size - 1), size - 1)


@functools.lru_cache(maxsize=16)
def resamples(size: int) -> Indices:
    """Balanced: each item is drawn equally often in all. The stream never changes."""
    items = np.tile(np.arange(size), RESAMPLES)
    return np.random.RandomState(size).permutation(items).reshape(RESAMPLES, size)


def resampled(statistic: Callable[[Indices], float], size: int) -> Share:
    """For one large draw, whose resamples would not fit in memory together."""
    generator = np.random.RandomState(0)
    draws = (generator.randint(size, size=size) for _ in range(RESAMPLES))
    return Share.of(np.array(list(map(statistic, draws))), size)


def margin(shares: Sequence[Share], quantile: float) -> float:
    """What to add to an estimate for a bound. NaN if nothing varied, which proves no certainty."""
    total = sum(each.variance for each in shares)
    if not total > 0:
        return math.nan
    freedom = total**2 / max(sum(it.variance**2 / it.freedom for it in shares), 1e-9 * total**2)
    return float(scipy.special.stdtrit(freedom, quantile)) * math.sqrt(total)
