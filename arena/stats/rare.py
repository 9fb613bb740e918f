"""The bound on a mean that allows for a result which the sample missed.

A sample may hold none of the rare large losses, so its spread alone says too little. No method is
valid without limits on how far a value can lie.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy

Sample = NDArray[np.float64]
Range = tuple[float, float]


_FIGURES = 9  # values that agree to this many figures differ only by rounding


def stand_in_range(*samples: Sample) -> Range:
    """For values that have no known range: from zero to the furthest that were seen."""
    return extremes(np.zeros(1), *samples)


def extremes(*samples: Sample) -> Range:
    values = np.concatenate(samples)
    return float(np.nanmin(values)), float(np.nanmax(values))


def difference_range(limits: Range) -> Range:
    return limits[0] - limits[1], limits[1] - limits[0]


def limit_bound(sample: Sample, quantile: float, limits: Range) -> float:
    """Gaffke's bound: below the mean for a `quantile` under a half, and above it otherwise.

    It adds one value at the limit, and takes that quantile of the mean under uniform Dirichlet
    weights. For successes and failures it is Clopper and Pearson's. NaN if the limits coincide.
    """
    if len(sample) < 2 or not limits[0] < limits[1]:
        return math.nan
    return counted_bound(*distinct(sample, limits), quantile, limits)


def counted_bound(values: Sample, counts: Sample, quantile: float, limits: Range) -> float:
    """The same, from rising values and how often each occurs, which need not be whole."""
    if quantile > 0.5:
        return (
            -counted_bound(-values[::-1], counts[::-1], 1 - quantile, (-limits[1], -limits[0]))
            + 0.0
        )
    if values[0] - limits[0] > _rounding(values, limits):
        values, counts = np.append(limits[0], values), np.append(0.0, counts)
    counts = np.append(counts[0] + 1, counts[1:])
    low, width = float(values[0]), float(values[-1] - values[0])
    if len(values) < 3:
        return low + width * float(scipy.special.betaincinv(counts[-1], counts[0], quantile))
    return low + width * _dirichlet_quantile((values - low) / width, counts, quantile)


def _dirichlet_quantile(values: Sample, counts: Sample, quantile: float) -> float:
    """For values from 0 to 1, and a quantile below a half.

    The weights are proportional to gamma variables, so this is the tail of a weighted sum of those.
    Barndorff-Nielsen's saddlepoint formula gives it closely even for counts of one. Each tilt of
    the weights towards the low values is the saddlepoint of one bound: their tilted mean.
    """
    wanted, total = NormalDist().inv_cdf(quantile), counts.sum()
    spread = math.sqrt(counts @ (values - counts @ values / total) ** 2)

    def tilted_mean(log_tilt: float) -> float:
        weights = counts / (1 + math.exp(log_tilt) * values)
        return float(weights @ values / weights.sum())

    def excess(log_tilt: float) -> float:
        tilt, bound = math.exp(log_tilt), tilted_mean(log_tilt)
        logs = np.log1p(tilt * values) - math.log1p(tilt * bound)
        root, scaled = math.sqrt(2 * counts @ logs), math.sqrt(counts @ np.expm1(-logs) ** 2)
        return -root - math.log(scaled / root) / root - wanted

    return tilted_mean(falling_root(excess, math.log(-wanted / spread), (-4, 300)))


def falling_root(function: Callable[[float], float], guess: float, reach: Range) -> float:
    """Where it crosses zero, or else the end of its `reach` from the guess. The Illinois method.

    Every verdict needs one, and to load SciPy's would double the time of a short match.
    """
    near = far = guess
    at_near = at_far = function(guess)
    step, end = (0.5, guess + reach[1]) if at_near > 0 else (-0.5, guess + reach[0])
    while at_near * at_far > 0:
        if far == end:
            return end
        near, at_near, far = far, at_far, far + step if abs(step) < abs(end - far) else end
        at_far, step = function(far), 2 * step
    for _ in range(100):
        if abs(at_far) < 1e-11 or abs(far - near) < 1e-12:
            break
        between = far - at_far * (far - near) / (at_far - at_near)
        at_between = function(between)
        near, at_near = (far, at_far) if at_between * at_far < 0 else (near, at_near / 2)
        far, at_far = between, at_between
    return far


def distinct(sample: Sample, limits: Range | None = None) -> tuple[Sample, Sample]:
    """The values in rising order, and their counts."""
    ordered = np.sort(sample)
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > _rounding(ordered, limits))
    return ordered[starts], np.diff(starts, append=len(ordered)).astype(float)


def _rounding(ordered: Sample, limits: Range | None) -> float:
    return float(max(map(abs, (ordered[0], ordered[-1], *(limits or ())))) * 10.0**-_FIGURES)
