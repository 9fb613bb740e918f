"""A bound on any arithmetic of objectives, from their values under random weights."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from arena.gates.expressions import Expression, Measure, value_of
from arena.stats.resampling import Array
from arena.stats.unseen import tail_of

Replicas = Mapping[Measure, tuple[Array, Array]]  # with the unseen results at either limit


def bound_of(expression: Expression, replicas: Replicas, quantile: float) -> float:
    """Each objective has its unseen results at whichever limit widens the bound."""
    sign, chosen = (
        1 if quantile < 0.5 else -1,
        {measure: both[0] for measure, both in replicas.items()},
    )
    for measure, both in replicas.items():
        means = [np.mean(value_of(expression, chosen | {measure: each})) for each in both]
        chosen[measure] = both[int(sign * means[1] < sign * means[0])]
    return tail_of(np.asarray(value_of(expression, chosen)), quantile)
