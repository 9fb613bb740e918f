"""The bundled objectives. NumPy and SciPy load on first use, to keep start-up quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from arena.plugin.contracts import Objective, revision
from arena.plugin.members import ObjectiveMembers, read_members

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
def optimality_gap(target: float = 1.0) -> Callable[[Sample], float]:
    """The mean shortfall from `target`, in which an outcome above it counts as none."""
    return lambda sample: float((target - sample).clip(min=0).mean())


@revision(1)
def improvement() -> Callable[[Sample], float]:
    """The share of differences above zero, with ties as halves: improvement(delta.score)."""
    return lambda sample: float(((sample > 0).mean() + (sample >= 0).mean()) / 2)


@revision(1)
def mix(of: list[Objective], weights: list[float]) -> Callable[[Sample], float]:
    """A weighted sum of objectives: mix(of=[mean, worst], weights=[0.7, 0.3])."""
    if not of or len(weights) != len(of):
        raise ValueError(f"give one weight for each objective, not {len(weights)} for {len(of)}")
    return _Mix(tuple(zip(weights, of, strict=True)))


@revision(1)
def lower(confidence: Confidence = 0.95, method: Method = "t") -> Objective:
    """A one-sided lower bound on the mean: Student's t, or the studentised bootstrap.

    Where most outcomes are equal, it is Gaffke's, which rests on their range.
    """
    return _Bound(1 - confidence, method)


@revision(1)
def upper(confidence: Confidence = 0.95, method: Method = "t") -> Objective:
    """A one-sided upper bound on the mean: Student's t, or the studentised bootstrap.

    Where most outcomes are equal, it is Gaffke's, which rests on their range.
    """
    return _Bound(confidence, method)


@dataclass(frozen=True)
class _Mix:
    parts: tuple[tuple[float, Objective], ...]

    def __call__(self, sample: Sample) -> float:
        return sum(weight * objective(sample) for weight, objective in self.parts)

    def with_range(self, low: float, high: float) -> Objective:
        return _Mix(tuple((weight, within(each, low, high)) for weight, each in self.parts))


@dataclass(frozen=True)
class _Bound:
    level: float
    method: Method
    limits: tuple[float, float] | None = None

    def __call__(self, sample: Sample) -> float:
        from arena.stats.bounds import bootstrap_bound, mean_bound
        from arena.stats.rare import is_mostly_tied

        if self.method == "t" or (self.limits and is_mostly_tied(sample, self.limits)):
            return mean_bound(sample, self.level, self.limits)
        return bootstrap_bound(sample, self.level)

    def other_end(self, sample: Sample) -> float:
        return replace(self, level=1 - self.level)(sample)

    def with_range(self, low: float, high: float) -> Objective:
        return replace(self, limits=(low, high))


def within(objective: Objective, low: float, high: float) -> Objective:
    """The objective for outcomes that lie in this range, if it has a use for one."""
    with_range = read_members(ObjectiveMembers, objective).with_range
    return with_range(low, high) if with_range else objective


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


ALL = (
    *(mean, median, quantile, cvar, iqm, worst, survival),
    *(optimality_gap, improvement, mix, lower, upper),
)
