"""Values for many sides at once, with comparisons corrected for their number."""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy
from arena.stats.level import Level
from arena.stats.objectives import Weighable
from arena.stats.rare import Range
from arena.stats.unseen import weighted

Array = NDArray[np.float64]
ALPHA = 0.05
_ROUNDING = 1e-10
_RESAMPLES = 400
_RESAMPLE_SIZE = 2_000


@dataclass(frozen=True)
class Ranking:
    """Values with their own intervals; and row minus column, with ends that hold all together."""

    values: Array
    lower: Array
    upper: Array
    differences: Array
    lower_differences: Array
    upper_differences: Array

    def beats(self, sign: int = 1) -> NDArray[np.bool_]:
        """Where the row is better than the column beyond the corrected margin."""
        above = self.lower_differences > _ROUNDING * float(np.abs(self.values).max())
        return above if sign > 0 else above.T

    def rank_ranges(self, sign: int = 1) -> list[tuple[int, int]]:
        """The best and worst rank of each that the corrected comparisons leave open."""
        beats, size = self.beats(sign), len(self.values)
        return [(1 + int(beats[:, i].sum()), size - int(beats[i].sum())) for i in range(size)]

    def take(self, places: list[int]) -> Self:
        """With a row for each of these. Rows of one place are twins, whose difference is zero."""
        pairs, twins = np.ix_(places, places), np.equal.outer(places, places)
        tables = self.differences, self.lower_differences, self.upper_differences
        columns = (each[places] for each in (self.values, self.lower, self.upper))
        return type(self)(*columns, *(np.where(twins, 0.0, each[pairs]) for each in tables))


@dataclass(frozen=True)
class Error:
    """The covariance of the values from one source of chance: the seeds, or who met whom."""

    covariance: Array
    freedom: int


def tails_for(size: int, level: Level) -> tuple[float, float]:
    """Of a side's own interval, and of each of all the differences (Bonferroni)."""
    return level.quantile(ALPHA / 2), level.quantile(ALPHA / 2 / max(1, math.comb(size, 2)))


def normal_margins(errors: list[Error], tail: float, pairs: bool = False) -> Array:
    """Of each value, or of each difference. NaN for a single seed."""
    total = np.zeros(1)
    for error in errors:
        own = np.diag(error.covariance)
        variances = np.add.outer(own, own) - 2 * error.covariance if pairs else own
        critical = scipy.special.stdtrit(error.freedom, tail) if error.freedom > 0 else math.nan
        total = total + critical**2 * np.maximum(variances, 0)
    return np.asarray(np.sqrt(total))


def with_unseen(margin: Array, shift: Callable[[float], Array], tail: float) -> Array:
    """Widens a normal margin, as Gaffke's bound would, without a search for each pair of sides.

    `shift` is how far so many unseen results at the limit would move a value. Their weight is
    exponential: one of them on average, and −ln(tail) at the bound.
    """
    usual = shift(1.0)
    return np.asarray(usual + np.hypot(margin, shift(-math.log(tail)) - usual))


def rank_samples(
    samples: Array,
    objective: Callable[[Array], float] | None,
    limits: Range,
    level: Level,
    opponents: Error | None = None,
) -> Ranking:
    """`samples` has a row for each side and a column for each seed. No objective is the mean.

    What is unseen is a whole seed, since one may go badly in all of a side's meetings.
    """
    size, count = samples.shape
    values = tidied(
        samples.mean(axis=1)
        if objective is None
        else np.array([objective(it.copy()) for it in samples])
    )
    errors = [Error(_covariance(samples, objective), count - 1), *filter(None, [opponents])]

    @functools.cache
    def shifts(unseen: float) -> Array:
        """How far down and how far up."""
        share = -math.expm1(-unseen / count)
        if objective is None:
            return np.asarray(share * np.abs(np.subtract.outer(limits, values)))
        moved = [[_with_share(row, share, objective, it) for row in samples] for it in limits]
        return np.abs(np.sort([*(moved - values), 0 * values], axis=0)[[0, -1]])

    own, each = tails_for(size, level)
    reach = with_unseen(normal_margins(errors, own), shifts, own)
    down, up = np.where((reach > 0).any(axis=0), reach, np.nan)  # One end may be the limit itself.
    margins = _known(
        with_unseen(
            normal_margins(errors, each, pairs=True), lambda it: np.add.outer(*shifts(it)), each
        )
    )
    low, high = limits if objective is None else _extremes(objective, limits)
    values = values.clip(low, high) if objective is None else values
    differences = np.subtract.outer(values, values)
    ends = (
        it.clip(low - high, high - low) for it in (differences - margins, differences + margins.T)
    )
    return Ranking(
        values, (values - down).clip(low), (values + up).clip(max=high), differences, *ends
    )


def _known(margins: Array) -> Array:
    """A margin of zero would claim a certainty that no sample can give."""
    return np.where(margins > 0, margins, np.nan)


def _extremes(objective: Callable[[Array], float], limits: Range) -> Range:
    """What a bundled objective could be at the most. Of another, nothing is known."""
    if not isinstance(objective, Weighable):
        return -math.inf, math.inf
    low, high = sorted(objective(np.array([each])) for each in limits)
    return low, high


def _with_share(
    sample: Array, share: float, objective: Callable[[Array], float], limit: float
) -> float:
    """The objective, were this share of the results at the limit."""
    weights = np.append(np.full(len(sample), (1 - share) / len(sample)), share)
    return float(weighted(objective)(np.append(sample, limit), weights[None])[0])


def _covariance(samples: Array, objective: Callable[[Array], float] | None) -> Array:
    """An objective's is from resampling whole seeds. Large cohorts draw fewer, and rescale."""
    size, count = samples.shape
    if count < 2:
        return np.full((size, size), math.nan)
    if objective is None:
        return np.asarray(np.atleast_2d(np.cov(samples)) / count)
    drawn = min(count, _RESAMPLE_SIZE)
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLES, drawn))
    replicas = np.array([[objective(row[draw]) for draw in draws] for row in samples])
    return np.asarray(np.atleast_2d(np.cov(replicas)) * drawn / count)


def tidied(values: Array) -> Array:
    """Values that differ only by rounding are made equal, so that they share a rank."""
    order = np.argsort(values)
    tolerance = _ROUNDING * max(float(np.abs(values[np.isfinite(values)]).max(initial=0)), 1e-3)
    for before, index in itertools.pairwise(order):
        if values[index] - values[before] <= tolerance:
            values[index] = values[before]
    return np.where(np.abs(values) <= tolerance, 0.0, values)
