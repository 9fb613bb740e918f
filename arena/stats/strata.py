"""Whether the results from one source differ from the others', among like games."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]  # each from 0


@dataclass(frozen=True, kw_only=True)
class Results:
    """A row for each result."""

    values: NDArray[np.float64]
    sources: Labels
    strata: Labels  # Results of one stratum would be alike, were the sources alike.
    subjects: Labels  # Each is tested by itself, since one's gain may be another's loss.
    clusters: Labels  # of results of one subject that may depend on one another

    def only(self, kept: NDArray[np.bool_]) -> Results:
        return Results(**{name: column[kept] for name, column in vars(self).items()})


def odd_sources(results: Results, rate: float, only_higher: bool = False) -> list[int]:
    """Sources that are all alike give any with a chance of at most about `rate`.

    The oddest is set aside and the rest are tested again, since it made them look odd too.
    """
    odd: list[int] = []
    tests = len(np.unique(results.sources)) * len(np.unique(results.subjects))
    while len(sources := np.unique(results.sources).tolist()) > 1:
        scores = {each: _z_scores(results, each) for each in sources}
        sizes = {each: float((z if only_higher else abs(z)).max()) for each, z in scores.items()}
        counts = np.bincount(results.sources)
        # Two sources are equally unlike each other, so the smaller is named.
        oddest = max(sources, key=lambda each: (round(sizes[each], 6), -counts[each]))
        if sizes[oddest] < NormalDist().inv_cdf(1 - rate / (2 * tests)):
            break
        odd.append(oddest)
        results = results.only(results.sources != oddest)
    return odd


def _z_scores(results: Results, source: int) -> NDArray[np.float64]:
    """For each subject. Of two estimates of the variance, the larger is safe for rare results."""
    strata, subjects = results.strata, results.subjects

    def stratum_mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        means: NDArray[np.float64] = np.bincount(strata, values) / np.bincount(strata).clip(1)
        return means[strata]

    is_own = (results.sources == source).astype(float)
    weights, residuals = (
        is_own - stratum_mean(is_own),
        results.values - stratum_mean(results.values),
    )
    terms = weights * residuals
    pooled = np.bincount(subjects, weights**2 * stratum_mean(residuals**2))
    clustered = np.bincount(
        subjects, terms * np.bincount(results.clusters, terms)[results.clusters]
    )
    deviations = np.sqrt(np.maximum(pooled, clustered))
    scores: NDArray[np.float64] = np.bincount(subjects, terms) / deviations.clip(1e-12)
    return scores
