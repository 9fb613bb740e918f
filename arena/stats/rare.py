"""Bounds on a mean when most of a sample is one value, as when most blocks tie.

Such a sample may hold none of the rare large losses, so its spread says nothing. No method is valid
there without limits on how far a value can lie, and each function here takes them.
"""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy

Sample = NDArray[np.float64]
Range = tuple[float, float]

WELL_SPREAD = 30  # values apart from the commonest
_FIGURES = 9  # values that agree to this many figures differ only by rounding


def mostly_tied(ties: int, count: int) -> bool:
    """`ties` are the occurrences of the commonest of `count` values."""
    if count - ties < WELL_SPREAD and ties >= max(3, count / 4):
        return True
    return ties >= max(2, count / 2)


def commonest_count(sample: Sample, limits: Range | None = None) -> int:
    return int(_distinct(sample, limits)[1].max()) if len(sample) else 0


def is_mostly_tied(sample: Sample, limits: Range | None = None) -> bool:
    return mostly_tied(commonest_count(sample, limits), len(sample))


def mostly_tied_rows(samples: Sample, limits: Range) -> NDArray[np.bool_]:
    """`is_mostly_tied` for many samples at once, which lie within the limits."""
    count = samples.shape[1]
    fewest = bisect_left(range(count + 1), True, key=lambda ties: mostly_tied(ties, count))
    ordered = np.sort(samples, axis=1)
    spans = ordered[:, fewest - 1 :] - ordered[:, : count - fewest + 1]
    return np.asarray((spans <= max(map(abs, limits)) * 10.0**-_FIGURES).any(axis=1))


def stand_in_range(*samples: Sample) -> Range:
    """For values that have no known range: from zero to the furthest that were seen."""
    values = np.concatenate([[0.0], *samples])
    return float(np.nanmin(values)), float(np.nanmax(values))


def difference_range(limits: Range) -> Range:
    return limits[0] - limits[1], limits[1] - limits[0]


def limit_bound(sample: Sample, quantile: float, limits: Range) -> float:
    """Gaffke's bound: below the mean for a `quantile` under a half, and above it otherwise.

    It adds one value at the limit, and takes that quantile of the mean under uniform Dirichlet
    weights. For successes and failures it is Clopper and Pearson's. NaN if the limits coincide.
    """
    if quantile > 0.5:
        return -limit_bound(-sample, 1 - quantile, (-limits[1], -limits[0])) + 0.0
    if len(sample) < 2 or not limits[0] < limits[1]:
        return math.nan
    values, counts = _distinct(np.append(sample, min(limits[0], sample.min())), limits)
    low, width = float(values[0]), float(values[-1] - values[0])
    if len(values) < 3:
        return low + width * float(scipy.special.betaincinv(counts[-1], counts[0], quantile))
    return low + width * _dirichlet_quantile((values - low) / width, counts, quantile)


def _dirichlet_quantile(values: Sample, counts: NDArray[np.int64], quantile: float) -> float:
    """For values from 0 to 1, and a quantile below a half."""
    wanted, mean = float(scipy.special.ndtri(quantile)), float(np.average(values, weights=counts))
    error = math.sqrt(np.average((values - mean) ** 2, weights=counts) / counts.sum())

    def excess(bound: float) -> float:
        return _normal_score(values - bound, counts) - wanted

    lowest, highest = 1e-12 * mean, mean - 0.01 * min(error, mean)
    if excess(highest) <= 0 or excess(lowest) >= 0:
        return highest if excess(highest) <= 0 else 0.0
    return float(scipy.optimize.brentq(excess, lowest, highest, xtol=1e-13))


def _normal_score(gaps: Sample, counts: NDArray[np.int64]) -> float:
    """The normal quantile of the chance that the weighted mean of `gaps` is below zero.

    The weights are proportional to gamma variables, so this is the tail of a weighted sum of those.
    Barndorff-Nielsen's saddlepoint formula gives it closely even for counts of one.
    """
    tilt = scipy.optimize.brentq(
        lambda s: (counts * gaps / (1 - s * gaps)).sum(), (1 - 1e-12) / gaps[0], 0, rtol=1e-14
    )
    root = -math.sqrt(2 * (counts * np.log1p(-tilt * gaps)).sum())
    scaled = tilt * math.sqrt((counts * (gaps / (1 - tilt * gaps)) ** 2).sum())
    return root + math.log(scaled / root) / root


def _distinct(sample: Sample, limits: Range | None) -> tuple[Sample, NDArray[np.int64]]:
    """The values in rising order, and their counts."""
    ordered = np.sort(sample)
    scale = max(abs(ordered[0]), abs(ordered[-1]), *map(abs, limits or ()))
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > scale * 10.0**-_FIGURES)
    return ordered[starts], np.diff(starts, append=len(ordered))
