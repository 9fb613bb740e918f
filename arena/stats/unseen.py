"""A bound for any objective: add one result as bad as the range permits, and reweigh at random.

The weights are uniformly Dirichlet, and the bound is a quantile of the objective under them. For a
mean that is Gaffke's bound, for a share Clopper and Pearson's, and for a quantile an order
statistic.
"""

import functools
import math
from collections.abc import Callable, Iterator
from statistics import NormalDist

import numpy as np

from arena.stats.objectives import Weighable
from arena.stats.resampling import Array

_CELLS = 2**21  # bounds the memory of one block of draws
_WORK = 2**24
_FEWEST_DRAWS, _DRAWS = 200, 2_000
_FEWEST_BEYOND = 5  # draws beyond a quantile, for it to be read off
_POINTS = 512


def draws_for(cells: int) -> int:
    """How many reweighings to take, where each has so many weights."""
    return max(_FEWEST_DRAWS, min(_DRAWS, _WORK // cells))


def weighted(objective: Callable[[Array], float]) -> Callable[[Array, Array], Array]:
    """The objective for values, with a row of weights for each draw that adds up to 1.

    One that does not know weights is given a sample in which each value occurs as it weighs.
    """

    def by_repeating(values: Array, weights: Array) -> Array:
        edges = np.rint(np.cumsum(weights, axis=-1) * max(_POINTS, weights.shape[-1])).astype(int)
        rows = zip(np.broadcast_to(values, weights.shape), np.diff(edges, prepend=0), strict=True)
        return np.array([objective(np.repeat(*row)) for row in rows])

    if not isinstance(objective, Weighable):
        return by_repeating

    def in_order(values: Array, weights: Array) -> Array:
        order = np.argsort(values, kind="stable")
        if values.ndim == 1:
            return objective.weighted(values[order], weights.take(order, axis=-1))
        return objective.weighted(*(np.take_along_axis(it, order, -1) for it in (values, weights)))

    return in_order if objective.needs_order else objective.weighted


def reweighed(
    sample: Array, objective: Callable[[Array], float], limits: tuple[float, float]
) -> tuple[Array, Array]:
    """Its values with the unseen result at each limit. Samples of one size share their weights."""
    of = weighted(objective)
    low, high = (
        np.concatenate([of(np.append(sample, limit), it) for it in _weights(len(sample) + 1)])
        for limit in limits
    )
    return low, high


def tail_of(replicas: Array, quantile: float) -> float:
    """Beyond what so many draws can show, it goes on as a normal law would."""
    if quantile > 0.5:
        return -tail_of(-replicas, 1 - quantile) + 0.0
    if not np.isfinite(replicas).all():
        return math.nan
    shown = max(quantile, _FEWEST_BEYOND / len(replicas))
    further = NormalDist().inv_cdf(quantile) - NormalDist().inv_cdf(shown)
    return float(np.quantile(replicas, shown, method="lower") + further * replicas.std())


def _weights(size: int) -> Iterator[Array]:
    rows, draws = max(1, _CELLS // size), draws_for(size)
    return (_block(size, min(rows, draws - done), done) for done in range(0, draws, rows))


@functools.lru_cache(maxsize=2)
def _block(size: int, rows: int, seed: int) -> Array:
    weights = np.random.RandomState(seed).standard_exponential((rows, size))  # a fixed stream
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
