"""Estimates for many policies at once, with comparisons corrected for their number."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

Array = NDArray[np.float64]
ALPHA = 0.05
_ELO = 400 / math.log(10)
_RESAMPLES = 400
_RESAMPLE_SIZE = 2_000


@dataclass(frozen=True)
class Estimates:
    """Jointly estimated values from `count` seeds. The covariance is NaN for a single seed."""

    values: Array
    covariance: Array
    count: int

    def margins(self) -> Array:
        """Half-widths of each value's own two-sided interval."""
        return self._critical(ALPHA) * np.sqrt(np.diag(self.covariance))

    def differences(self) -> tuple[Array, Array]:
        """Row minus column, and half-widths that hold for all the pairs together (Bonferroni)."""
        size, variances = len(self.values), np.diag(self.covariance)
        errors = np.sqrt(np.maximum(np.add.outer(variances, variances) - 2 * self.covariance, 0))
        critical = self._critical(ALPHA / max(1, size * (size - 1) // 2))
        return np.subtract.outer(self.values, self.values), critical * errors

    def beats(self) -> NDArray[np.bool_]:
        """Where the row is better than the column beyond the corrected margin."""
        differences, margins = self.differences()
        return differences > margins + 1e-12 * float(np.abs(self.values).max())

    def rank_ranges(self) -> list[tuple[int, int]]:
        """The best and worst rank of each that the corrected comparisons leave open."""
        beats, size = self.beats(), len(self.values)
        return [(1 + int(beats[:, i].sum()), size - int(beats[i].sum())) for i in range(size)]

    def _critical(self, alpha: float) -> float:
        return (
            float(scipy.special.stdtrit(self.count - 1, 1 - alpha / 2))
            if self.count > 1
            else math.nan
        )


def estimate_means(samples: Array) -> Estimates:
    """`samples` has a row for each policy and a column for each seed."""
    size, count = samples.shape
    unknown = np.full((size, size), math.nan)
    covariance = np.atleast_2d(np.cov(samples)) / count if count > 1 else unknown
    return Estimates(samples.mean(axis=1), covariance, count)


def estimate_objective(samples: Array, objective: Callable[[Array], float]) -> Estimates:
    """Errors by resampling whole seeds. Large cohorts draw fewer, and rescale by the root."""
    size, count = samples.shape
    values = np.array([objective(row.copy()) for row in samples])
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
    return Estimates(ratings * _ELO, inverse @ scatter @ inverse * _ELO**2, count)
