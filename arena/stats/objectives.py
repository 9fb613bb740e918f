"""The bundled objectives. NumPy and SciPy load on first use, to keep start-up quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from arena.plugin.contracts import Objective, revision
from arena.plugin.members import ObjectiveMembers, read_members

if TYPE_CHECKING:
    from arena.stats.bounds import Sample

Confidence = Annotated[float, Meta(gt=0.5, lt=1)]
Method = Literal["range", "student", "t", "bootstrap"]


@revision(1)
def mean() -> Callable[[Sample], float]:
    """The arithmetic mean."""
    return _MeanOf(lambda values: values)


@revision(1)
def median() -> Callable[[Sample], float]:
    """The middle outcome."""
    return quantile(0.5)


@revision(1)
def quantile(q: Annotated[float, Meta(ge=0, le=1)]) -> Callable[[Sample], float]:
    """The outcome that a fraction `q` lie below, interpolated linearly."""
    return _Quantile(q)


@revision(1)
def cvar(tail: Annotated[float, Meta(gt=0, le=1)] = 0.1) -> Callable[[Sample], float]:
    """The mean of the lowest fraction `tail`, counting the outcome on the boundary in part."""
    return _MeanBetween(0.0, tail)


@revision(1)
def iqm() -> Callable[[Sample], float]:
    """The interquartile mean: the mean of the middle half."""
    return _MeanBetween(0.25, 0.75)


@revision(1)
def worst() -> Callable[[Sample], float]:
    """The lowest outcome."""
    return lambda sample: float(sample.min())


@revision(1)
def survival(horizon: float) -> Callable[[Sample], float]:
    """The fraction of outcomes that reach `horizon`: survival(moves, horizon=100)."""
    return _MeanOf(lambda values: values >= horizon)


@revision(1)
def optimality_gap(target: float = 1.0) -> Callable[[Sample], float]:
    """The mean shortfall from `target`, in which an outcome above it counts as none."""
    return _MeanOf(lambda values: (target - values).clip(min=0))


@revision(1)
def improvement() -> Callable[[Sample], float]:
    """The share of differences above zero, with ties as halves: improvement(delta.score)."""
    return _MeanOf(lambda values: (1 + (values > 0) - (values < 0)) / 2)


@revision(1)
def mix(of: list[Objective], weights: list[float]) -> Callable[[Sample], float]:
    """A weighted sum of objectives: mix(of=[mean, worst], weights=[0.7, 0.3])."""
    if not of or len(weights) != len(of):
        raise ValueError(f"give one weight for each objective, not {len(weights)} for {len(of)}")
    return _Mix(tuple(zip(weights, of, strict=True)))


@revision(1)
def lower(confidence: Confidence = 0.95, method: Method = "range") -> Objective:
    """A one-sided lower bound on the mean, which allows for a result that the sample missed.

    method: student, or bootstrap for the studentised one, goes by the sample's spread alone.
    """
    return MeanBound(1 - confidence, method)


@revision(1)
def upper(confidence: Confidence = 0.95, method: Method = "range") -> Objective:
    """A one-sided upper bound on the mean, which allows for a result that the sample missed.

    method: student, or bootstrap for the studentised one, goes by the sample's spread alone.
    """
    return MeanBound(confidence, method)


class Weighable:
    """An objective that can be taken under many weightings at once."""

    needs_order = True

    def weighted(self, values: Sample, weights: Sample) -> Sample:
        """Of values that rise, if it `needs_order`. Each row of `weights` adds up to 1."""
        raise NotImplementedError


@dataclass(frozen=True)
class _MeanOf(Weighable):
    each: Callable[[Sample], Any]
    needs_order = False

    def __call__(self, sample: Sample) -> float:
        return float(self.each(sample).mean())

    def weighted(self, values: Sample, weights: Sample) -> Sample:
        import numpy as np

        means: Sample = np.einsum("...i,...i", weights, self.each(values))
        return means


@dataclass(frozen=True)
class _Quantile(Weighable):
    q: float

    def __call__(self, sample: Sample) -> float:
        import numpy as np

        return float(np.quantile(sample, self.q))

    def weighted(self, values: Sample, weights: Sample) -> Sample:
        import numpy as np

        below = (weights.cumsum(axis=-1)[:, :-1] < self.q).sum(axis=-1, keepdims=True)
        return np.take_along_axis(np.broadcast_to(values, weights.shape), below, axis=-1)[:, 0]


@dataclass(frozen=True)
class _MeanBetween(Weighable):
    start: float
    stop: float

    def __call__(self, sample: Sample) -> float:
        return _mean_between(sample, self.start, self.stop)

    def weighted(self, values: Sample, weights: Sample) -> Sample:
        import numpy as np

        upto = weights.cumsum(axis=-1)
        upto.clip(self.start, self.stop, out=upto)
        # Summed by parts: each value less the next, times the weight up to it.
        total = np.einsum("...i,...i", upto, -np.diff(values, append=0))
        means: Sample = (total - self.start * values[..., 0]) / (self.stop - self.start)
        return means


@dataclass(frozen=True)
class _Mix:
    parts: tuple[tuple[float, Objective], ...]

    def __call__(self, sample: Sample) -> float:
        return sum(weight * objective(sample) for weight, objective in self.parts)

    def with_range(self, low: float, high: float) -> Objective:
        return _Mix(tuple((weight, within(each, low, high)) for weight, each in self.parts))


@dataclass(frozen=True)
class MeanBound:
    level: float
    method: Method
    limits: tuple[float, float] | None = None

    def __call__(self, sample: Sample) -> float:
        from arena.stats.bounds import bootstrap_bound, student_bound
        from arena.stats.rare import limit_bound, stand_in_range

        if self.method == "range":
            return limit_bound(sample, self.level, self.limits or stand_in_range(sample))
        return (bootstrap_bound if self.method == "bootstrap" else student_bound)(
            sample, self.level
        )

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
