"""The bundled objectives. NumPy and SciPy load on first use, to keep start-up quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from arena.plugin.contracts import Objective, revision

if TYPE_CHECKING:
    from arena.stats.bounds import Sample

Confidence = Annotated[float, Meta(gt=0.5, lt=1)]
Method = Literal["t", "bootstrap"]


@revision(1)
def mean() -> Callable[[Sample], float]:
    """The arithmetic mean."""
    return lambda sample: float(sample.mean())


@revision(1)
def median() -> Callable[[Sample], float]:
    """The middle outcome."""
    return quantile(0.5)


@revision(1)
def quantile(q: Annotated[float, Meta(ge=0, le=1)]) -> Callable[[Sample], float]:
    """The outcome that a fraction `q` lie below, interpolated linearly."""
    import numpy as np

    return lambda sample: float(np.quantile(sample, q))


@revision(1)
def cvar(tail: Annotated[float, Meta(gt=0, le=1)] = 0.1) -> Callable[[Sample], float]:
    """The mean of the lowest fraction `tail`, counting the outcome on the boundary in part."""
    return lambda sample: _mean_between(sample, 0.0, tail)


@revision(1)
def iqm() -> Callable[[Sample], float]:
    """The interquartile mean: the mean of the middle half."""
    return lambda sample: _mean_between(sample, 0.25, 0.75)


@revision(1)
def worst() -> Callable[[Sample], float]:
    """The lowest outcome."""
    return lambda sample: float(sample.min())


@revision(1)
def survival(horizon: float) -> Callable[[Sample], float]:
    """The fraction of outcomes that reach `horizon`: survival(moves, horizon=100)."""
    return lambda sample: float((sample >= horizon).mean())


@revision(1)
def mix(of: list[Objective], weights: list[float]) -> Callable[[Sample], float]:
    """A weighted sum of objectives: mix(of=[mean, worst], weights=[0.7, 0.3])."""
    if not of or len(weights) != len(of):
        raise ValueError(f"give one weight for each objective, not {len(weights)} for {len(of)}")
    parts = list(zip(weights, of, strict=True))
    return lambda sample: sum(weight * objective(sample) for weight, objective in parts)


@revision(1)
def lower(confidence: Confidence = 0.95, method: Method = "t") -> Objective:
    """A one-sided lower bound on the mean: Student's t, or the studentised bootstrap."""
    return _Bound(1 - confidence, method)


@revision(1)
def upper(confidence: Confidence = 0.95, method: Method = "t") -> Objective:
    """A one-sided upper bound on the mean: Student's t, or the studentised bootstrap."""
    return _Bound(confidence, method)


@dataclass(frozen=True)
class _Bound:
    level: float
    method: Method

    def __call__(self, sample: Sample) -> float:
        from arena.stats.bounds import bootstrap_bound, student_bound

        return (student_bound if self.method == "t" else bootstrap_bound)(sample, self.level)

    def other_end(self, sample: Sample) -> float:
        return _Bound(1 - self.level, self.method)(sample)


def _mean_between(sample: Sample, start: float, stop: float) -> float:
    """The mean of the sorted sample between two fractions of its length."""
    ordered = sample.copy()
    ordered.sort()
    low, high = start * len(sample), stop * len(sample)
    first, last = math.floor(low), math.ceil(high) - 1
    if first == last:
        return float(ordered[first])
    ends = ordered[first] * (first + 1 - low) + ordered[last] * (high - last)
    return float((ends + ordered[first + 1 : last].sum()) / (high - low))
