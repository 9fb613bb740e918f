"""Estimates for many policies at once, with comparisons corrected for their number."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.stats import lazy_scipy as scipy
from arena.stats.rare import Range, difference_range, is_mostly_tied, limit_bound, mostly_tied_rows

Array = NDArray[np.float64]
ALPHA = 0.05
_ELO = 400 / math.log(10)
_WIDEST_ELO = 2_400.0  # the whole scale, from a score of 0.001 to one of 0.999
_ROUNDING = 1e-10
_GLANCE = 256
_MOST_TIED_PAIRS = 435  # all those of 30 policies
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


@dataclass(frozen=True)
class Estimates:
    """Jointly estimated values from `count` seeds. The covariance is NaN for a single seed.

    Means come with their `samples`, and with the `limits` to go by where most of one is ties.
    """

    values: Array
    covariance: Array
    count: int
    samples: Array | None = None
    limits: Range | None = None
    widest: float = math.inf  # a margin beyond which an interval says nothing

    def intervals(self) -> tuple[Array, Array]:
        """Each value's own two-sided interval, with NaN where the data sets no bounds."""
        margins = self._margins(np.diag(self.covariance), ALPHA)
        lower, upper = self.values - margins, self.values + margins
        if self.samples is not None and self.limits:
            for index, sample in enumerate(self.samples):
                if is_mostly_tied(sample, self.limits):
                    lower[index], upper[index] = _limit_interval(sample, ALPHA, self.limits)
        return lower, upper

    @cached_property
    def differences(self) -> tuple[Array, Array, Array]:
        """Row minus column, with lower and upper ends that hold for all together (Bonferroni)."""
        size, variances = len(self.values), np.diag(self.covariance)
        alpha = ALPHA / max(1, size * (size - 1) // 2)
        margins = self._margins(np.add.outer(variances, variances) - 2 * self.covariance, alpha)
        values = np.subtract.outer(self.values, self.values)
        lower, upper = values - margins, values + margins
        if self.samples is not None and self.limits:
            limits = difference_range(self.limits)
            tied = _mostly_tied_differences(self.samples, limits)
            lower[tied | tied.T] = upper[tied | tied.T] = math.nan
            for i, j in _foremost(np.argwhere(tied), self.values):
                sample = self.samples[i] - self.samples[j]
                lower[i, j], upper[i, j] = _limit_interval(sample, alpha, limits)
                lower[j, i], upper[j, i] = -upper[i, j], -lower[i, j]
        return values, lower, upper

    def ranking(self) -> Ranking:
        return Ranking(self.values, *self.intervals(), *self.differences)

    def _margins(self, variances: Array, alpha: float) -> Array:
        """A margin of zero would claim a certainty that no sample can give."""
        critical = (
            scipy.special.stdtrit(self.count - 1, 1 - alpha / 2) if self.count > 1 else math.nan
        )
        margins = critical * np.sqrt(np.maximum(variances, 0))
        return np.where((margins > 0) & (margins < self.widest), margins, np.nan)


def _limit_interval(sample: Array, alpha: float, limits: Range) -> tuple[float, float]:
    return limit_bound(sample, alpha / 2, limits), limit_bound(sample, 1 - alpha / 2, limits)


def _mostly_tied_differences(samples: Array, limits: Range) -> NDArray[np.bool_]:
    """For each pair of rows, above the diagonal."""
    tied = np.zeros((len(samples), len(samples)), bool)
    for i, sample in enumerate(samples):
        # A value that fills a quarter of a sample repeats within most short stretches of it.
        heads = np.sort(sample[:_GLANCE] - samples[i + 1 :, :_GLANCE], axis=1)
        repeats = (np.diff(heads, axis=1) <= _ROUNDING * limits[1]).sum(axis=1)
        others = i + 1 + np.flatnonzero(repeats >= max(1, heads.shape[1] // 8))
        tied[i, others] = mostly_tied_rows(sample - samples[others], limits)
    return tied


def _foremost(pairs: NDArray[np.intp], values: Array) -> NDArray[np.intp]:
    """The pairs nearest the top of the table, as many as can be bounded in about a second."""
    places = np.argsort(np.argsort(-values, kind="stable"))
    return pairs[np.argsort(places[pairs].max(axis=1), kind="stable")[:_MOST_TIED_PAIRS]]


def _tidied(values: Array) -> Array:
    """Values that differ only by rounding are made equal, so that they share a rank."""
    order = np.argsort(values)
    tolerance = _ROUNDING * max(float(np.abs(values[np.isfinite(values)]).max(initial=0)), 1e-3)
    for before, index in itertools.pairwise(order):
        if values[index] - values[before] <= tolerance:
            values[index] = values[before]
    return np.where(np.abs(values) <= tolerance, 0.0, values)


def estimate_means(samples: Array, limits: Range | None = None) -> Estimates:
    """`samples` has a row for each policy and a column for each seed."""
    size, count = samples.shape
    unknown = np.full((size, size), math.nan)
    covariance = np.atleast_2d(np.cov(samples)) / count if count > 1 else unknown
    return Estimates(_tidied(samples.mean(axis=1)), covariance, count, samples, limits)


def estimate_objective(samples: Array, objective: Callable[[Array], float]) -> Estimates:
    """Errors by resampling whole seeds. Large cohorts draw fewer, and rescale by the root."""
    size, count = samples.shape
    values = _tidied(np.array([objective(row.copy()) for row in samples]))
    if count < 2:
        return Estimates(values, np.full((size, size), math.nan), count)
    drawn = min(count, _RESAMPLE_SIZE)
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLES, drawn))
    replicas = np.array([[objective(row[draw]) for draw in draws] for row in samples])
    return Estimates(values, np.atleast_2d(np.cov(replicas)) * drawn / count, count)


def estimate_ratings(size: int, pairings: dict[tuple[int, int], Array]) -> Estimates:
    """Maximum-likelihood Elo (Bradley and Terry), centred on zero. The pairings must connect all.

    Each pairing gives its first policy's score a game for every seed, NaN where a pair is not
    counted. One virtual draw a pairing keeps a clean sweep finite. Errors are sandwich estimates
    clustered by seed, since all the games of an opening share its bias.
    """
    firsts, seconds = np.array(list(pairings)).T
    rows = np.arange(len(pairings))
    # A row for each pairing, with +1 for its first policy and -1 for its second.
    design = scipy.sparse.csr_array(
        (np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), np.concatenate([firsts, seconds]))),
        shape=(len(rows), size),
    )

    def weighted_square(weights: Array) -> Array:
        return np.asarray((design.T @ design.multiply(weights[:, None])).toarray())

    scores = np.array(list(pairings.values()))
    games = 2 * np.isfinite(scores).sum(axis=1) + 1
    points = 2 * np.nansum(scores, axis=1) + 0.5
    ratings = np.zeros(size)
    for _ in range(200):  # Newton's method, with steps held to a safe length
        expected = scipy.special.expit(design @ ratings)
        information = weighted_square(games * expected * (1 - expected))
        # Ratings are fixed only up to a constant; this pins their mean at zero.
        inverse = np.linalg.inv(information + 1 / size) - 1 / size
        step = inverse @ (design.T @ (points - games * expected))
        ratings += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-11:
            break
    count = int(np.isfinite(scores).any(axis=0).sum())
    by_seed = design.T @ np.nan_to_num(2 * (scores - expected[:, None]))
    # The virtual draw counts as half a win and half a loss, so that no interval has zero width.
    virtual = weighted_square((expected**2 + (1 - expected) ** 2) / 2)
    scatter = by_seed @ by_seed.T * count / max(1, count - 1) + virtual
    covariance = inverse @ scatter @ inverse * _ELO**2
    return Estimates(_tidied(ratings.round(12) * _ELO), covariance, count, widest=_WIDEST_ELO)
