"""Gates: comparisons that are registered before play, and what they make of the results."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from arena.gates.expressions import (
    Bound,
    Expression,
    Formula,
    Measure,
    Operation,
    Term,
    finite,
    value_of,
)
from arena.stats.rare import Range

DEFAULT_GATE = "lower(delta.score) > 0"
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
GateVerdict = Literal["pass", "fail", "inconclusive", "invalid"]

_WITHIN_THE_SAMPLE = ("mean", "median", "quantile", "cvar", "iqm", "worst")
_HUGE = 1e30
_TRIAL = np.arange(1.0, 9.0)


class Assumed(Struct, frozen=True):
    """The range of a metric. `seen` is a stand-in: from zero to the values that were seen."""

    low: float
    high: float
    source: Literal["game", "registered", "cap", "exact", "seen"]

    @property
    def range(self) -> Range:
        return self.low, self.high


class GateResult(Struct, frozen=True, kw_only=True):
    gate: str
    passed: bool
    verdict: GateVerdict
    left: float | None  # the measured value of each side
    right: float | None
    error_control: bool
    assumed: dict[str, Assumed] = {}  # by metric: the ranges that its bounds rest on


@dataclass(frozen=True)
class Gate:
    text: str
    left: Expression
    comparison: str
    right: Expression
    terms: tuple[Term, ...]

    @property
    def measures(self) -> tuple[Measure, ...]:
        """With those inside its bounds."""
        inner = (it.measures if isinstance(it, Bound) else [it] for it in self.terms)
        return tuple(dict.fromkeys(itertools.chain(*inner)))

    @cached_property
    def error_control(self) -> bool:
        """Whether every term is a bound that makes it harder to pass, unlike `upper(...) > 0`."""
        ends = {
            it: (1 + it.level, 2 - it.level)
            if isinstance(it, Bound)
            else (it(_TRIAL), it.other_end(_TRIAL))
            for it in self.terms
        }
        near, excess = {term: each[0] for term, each in ends.items()}, self.violation.expression
        eased = (value_of(excess, near | {term: each[1]}) for term, each in ends.items())
        return all(value_of(excess, near) > each for each in eased)

    @property
    def violation(self) -> Formula:
        """Above zero where it does not hold."""
        sides = (self.left, self.right) if "<" in self.comparison else (self.right, self.left)
        return Formula(self.text, Operation("-", *sides), self.measures)

    def decide(self, ends: Callable[[Term], tuple[float, float]]) -> GateResult:
        """`ends` gives a term's value, and the other end of its interval if it is a bound."""
        both = {term: ends(term) for term in self.terms}
        values, others = ({term: each[end] for term, each in both.items()} for end in (0, 1))
        left, right = value_of(self.left, values), value_of(self.right, values)
        verdict: GateVerdict = "pass"
        if not (math.isfinite(left) and math.isfinite(right)):
            verdict = "inconclusive"
        elif not self._holds(values):
            unknown = not all(map(math.isfinite, others.values()))
            verdict = "inconclusive" if unknown or self._holds(others) else "fail"
        return GateResult(
            gate=self.text,
            passed=verdict == "pass",
            verdict=verdict,
            left=finite(left),
            right=finite(right),
            error_control=self.error_control,
        )

    def possible(self, ranges: Mapping[str, tuple[float, float]]) -> bool:
        """False only if no results within the metrics' known ranges could pass."""
        if any(isinstance(term, Bound) for term in self.terms):
            return True
        if len(self.measures) > 8 or max(_degree(self.left), _degree(self.right)) > 1:
            return True
        corners = itertools.product(*(_range(measure, ranges) for measure in self.measures))
        return any(self._holds(dict(zip(self.measures, corner, strict=True))) for corner in corners)

    def _holds(self, values: Mapping[Any, float]) -> bool:
        return bool(
            COMPARISONS[self.comparison](value_of(self.left, values), value_of(self.right, values))
        )


def default_gate(metric: str, of_groups: bool = False) -> str:
    """A few training runs cannot bound a mean, but can bound the chance that one beats another."""
    return (
        f"lower(improvement(delta.{metric})) > 0.5" if of_groups else f"lower(delta.{metric}) > 0"
    )


def objectives_of(gates: Sequence[Gate]) -> list[str]:
    return fingerprints_of([measure for gate in gates for measure in gate.measures])


def fingerprints_of(measures: Sequence[Measure]) -> list[str]:
    """Of the objectives that plugins supply. The version of the method covers Arena's own."""
    return [each.recipe.fingerprint for each in measures if not each.recipe.bundled]


def _degree(expression: Expression) -> int:
    """Above 1 if it is not linear in its measures."""
    if not isinstance(expression, Operation):
        return int(isinstance(expression, Measure))
    left, right = _degree(expression.left), _degree(expression.right)
    return {"*": left + right, "/": left + 2 * right}.get(expression.symbol, max(left, right))


def _range(measure: Measure, ranges: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    name = measure.recipe.name
    low, high = ranges.get(measure.metric, (-_HUGE, _HUGE))
    if measure.side == "delta":
        low, high = low - high, high - low
    if name == "survival":
        horizon = measure.recipe.parameters["horizon"]
        return 0.0, float(isinstance(horizon, float) and horizon <= high)
    return (
        low if name in (*_WITHIN_THE_SAMPLE, "upper") else -_HUGE,
        high if name in (*_WITHIN_THE_SAMPLE, "lower") else _HUGE,
    )
