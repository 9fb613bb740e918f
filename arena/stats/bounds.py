"""Confidence bounds on a mean. Each is NaN when the sample is too small to give one."""

import math

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy
from arena.stats.rare import Range, is_mostly_tied, limit_bound

Sample = NDArray[np.float64]
_RESAMPLES = 9_999
_SKEWED = -0.5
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


def mean_bound(sample: Sample, quantile: float, limits: Range | None) -> float:
    """Student's bound, unless the sample is mostly ties and there are `limits` to go by."""
    if limits and is_mostly_tied(sample, limits):
        return limit_bound(sample, quantile, limits)
    return student_bound(sample, quantile)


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


def skewness(sample: Sample) -> float:
    deviations = sample - sample.mean()
    variance = float(np.mean(deviations**2))
    return float(np.mean(deviations**3) / variance**1.5) if variance else 0.0


def skewed_left(differences: Sample) -> bool:
    """Whether rare large losses make a lower bound too hopeful.

    The error that skew adds shrinks with the root of the sample size, so the bar rises with it.
    """
    count = len(differences)
    return count >= 8 and skewness(differences) < _SKEWED * max(1.0, math.sqrt(count / 256))
