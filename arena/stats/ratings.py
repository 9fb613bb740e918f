"""Maximum-likelihood Elo (Bradley and Terry), centred on zero."""

import math

import numpy as np

from arena.stats import lazy_scipy as scipy
from arena.stats.level import Level
from arena.stats.ranking import (
    Array,
    Error,
    Ranking,
    normal_margins,
    tails_for,
    tidied,
    with_unseen,
)

_ELO = 400 / math.log(10)
_WIDEST = 2_400 / _ELO  # the whole scale, from a score of 0.001 to one of 0.999


def rank_by_rating(
    size: int, pairings: dict[tuple[int, int], Array], level: Level, unmet: float = 0.0
) -> Ranking:
    """Each pairing gives its first side's score a game for every seed, or NaN. They link all sides.

    `unmet` is the share of the possible meetings that a sample left out.
    """
    fit = _Fit(size, pairings)
    errors = [fit.error_of_seeds(), *filter(None, [fit.error_of_opponents(unmet)])]
    own, each = tails_for(size, level)
    values, (down, up), (below, above) = (
        tidied(fit.ratings.round(12) * _ELO),
        *(fit.margins(errors, it) for it in (own, each)),
    )
    # The margin of a difference from those of its two ends (Zou and Donner, 2008).
    covariance = sum(error.covariance for error in errors) + np.zeros((size, size))
    deviations = np.sqrt(np.diag(covariance))
    together = 2 * covariance / np.outer(deviations, deviations) * np.outer(below, above)
    margins = np.sqrt(np.maximum(np.add.outer(below**2, above**2) - together, 0))
    differences = np.subtract.outer(values, values)
    return Ranking(
        values,
        values - down,
        values + up,
        differences,
        differences - margins,
        differences + margins.T,
    )


class _Fit:
    """Each side has about one virtual draw in all, which keeps a clean sweep finite."""

    def __init__(self, size: int, pairings: dict[tuple[int, int], Array]) -> None:
        self._size, self._scores = size, np.array(list(pairings.values()))
        firsts, seconds = np.array(list(pairings)).T
        rows, sides = np.arange(len(pairings)), np.concatenate([firsts, seconds])
        # A row for each pairing, with +1 for its first side and -1 for its second.
        entries = np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), sides)
        self._design = design = scipy.sparse.csr_array(entries, shape=(len(rows), size))
        self._blocks = np.isfinite(self._scores).sum(axis=1)
        self._virtual = abs(design) @ (1 / np.bincount(sides)) / 2
        games = 2 * self._blocks + self._virtual
        points = 2 * np.nansum(self._scores, axis=1) + self._virtual / 2
        self.ratings = np.zeros(size)
        for _ in range(200):  # Newton's method, with steps held to a safe length
            self._expected = expected = scipy.special.expit(design @ self.ratings)
            self._information = games * expected * (1 - expected)
            # Ratings are fixed only up to a constant; this pins their mean at zero.
            self._inverse = np.linalg.inv(self._squared(self._information) + 1 / size) - 1 / size
            step = self._inverse @ (design.T @ (points - games * expected))
            self.ratings += step / max(1.0, np.abs(step).max())
            if np.abs(step).max() < 1e-11:
                break
        self._residuals = np.nan_to_num(2 * (self._scores - expected[:, None]))
        self._own_scores = 0.5 + design.T @ (points - games / 2) / (abs(design).T @ games)

    def error_of_seeds(self) -> Error:
        """A sandwich estimate, clustered by seed: all the games of an opening share its bias."""
        count, by_seed = (
            int(np.isfinite(self._scores).any(axis=0).sum()),
            self._design.T @ self._residuals,
        )
        # A virtual draw counts as half a win and half a loss.
        virtual = self._squared(self._virtual * (self._expected**2 + (1 - self._expected) ** 2) / 2)
        scatter = by_seed @ by_seed.T * count / max(1, count - 1) + virtual
        return Error(self._inverse @ scatter @ self._inverse, count - 1)

    def error_of_opponents(self, unmet: float) -> Error | None:
        """From how much further the pairings lie from the ratings than their seeds explain."""
        if not unmet or (freedom := len(self._scores) - self._size + 1) < 1:
            return None
        totals, blocks = self._residuals.sum(axis=1), np.maximum(self._blocks, 1)
        within = (
            ((self._residuals**2).sum(axis=1) - totals**2 / blocks)
            * blocks
            / np.maximum(blocks - 1, 1)
        )
        excess = (totals**2).sum() * len(totals) / freedom - np.where(
            blocks > 1, within, totals**2
        ).sum()
        variance = unmet * max(excess, 0) / (self._information**2).sum()
        return Error(
            variance * self._inverse @ self._squared(self._information**2) @ self._inverse, freedom
        )

    def margins(self, errors: list[Error], tail: float) -> Array:
        """Down and up, in Elo. Each is found for the side's mean score too, and the nearer holds.

        Near a sweep, a margin in Elo alone is far too wide towards the rest of the field.
        """
        pull = (self._size - 1) / self._size  # The mean rating moves with each.
        normal, blocks = normal_margins(errors, tail) / pull, abs(self._design).T @ self._blocks
        scores, logit = np.array([self._own_scores, 1 - self._own_scores]), scipy.special.logit

        def lost(unseen: float) -> Array:
            return np.asarray(-scores * np.expm1(-unseen / np.maximum(blocks, 1)))

        def in_logits(fall: Array) -> Array:
            return np.asarray(logit(scores) - logit(np.maximum(scores - fall, 1e-300)))

        by_score = in_logits(with_unseen(normal * scores * (1 - scores), lost, tail))
        margins = pull * np.minimum(
            by_score, with_unseen(normal, lambda it: in_logits(lost(it)), tail)
        )
        record = self._design.T @ np.nansum(self._scores - 0.5, axis=1)
        is_sweep = np.array([record, -record]) < 1e-9 - blocks / 2
        return np.where((margins < _WIDEST) & ~is_sweep, margins * _ELO, np.nan)

    def _squared(self, weights: Array) -> Array:
        return np.asarray((self._design.T @ self._design.multiply(weights[:, None])).toarray())
