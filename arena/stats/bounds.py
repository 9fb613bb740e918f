"""Bounds on a mean that go by the sample's spread alone. Each is NaN if it is too small."""

import math

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy

Sample = NDArray[np.float64]
_RESAMPLES = 9_999
_CELLS = 2**21  # bounds the memory of one block of resamples


def spread(sample: Sample) -> float:
    """The sample standard deviation."""
    return float(sample.std(ddof=1)) if len(sample) > 1 else math.nan


def student_bound(sample: Sample, quantile: float) -> float:
    """Below the mean for a `quantile` under a half, and above it otherwise."""
    if len(sample) < 2:
        return math.nan
    error = spread(sample) / math.sqrt(len(sample))
    return float(sample.mean() + scipy.special.stdtrit(len(sample) - 1, quantile) * error)


def bootstrap_bound(sample: Sample, quantile: float) -> float:
    """The studentised bootstrap (Efron and Tibshirani, 1993, section 12.5), on a fixed seed."""
    count = len(sample)
    if count < 2 or spread(sample) == 0:
        return student_bound(sample, quantile)
    centred = np.sort(sample) - sample.mean()  # sorted, so that the order of games is immaterial
    generator = np.random.default_rng(0)
    block = max(1, _CELLS // count)
    pivots = []
    for done in range(0, _RESAMPLES, block):
        drawn = centred[generator.integers(count, size=(min(block, _RESAMPLES - done), count))]
        with np.errstate(divide="ignore", invalid="ignore"):
            pivots.append(drawn.mean(axis=1) / drawn.std(axis=1, ddof=1))
    pivot = np.quantile(np.nan_to_num(np.concatenate(pivots)), 1 - quantile, method="nearest")
    # Resamples with no spread have unbounded pivots; too many of them leave no bound.
    return float(sample.mean() - pivot * spread(sample)) if abs(pivot) < 1e9 else math.nan
