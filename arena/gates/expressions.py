"""Arithmetic on objectives: the terms of gates, and of what is ranked or tuned by."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.plugin.members import ObjectiveMembers, read_members
from arena.specs.recipe import Recipe
from arena.stats.bounds import Sample
from arena.stats.objectives import within
from arena.stats.rare import Range

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / np.where(b == 0, math.nan, b),
}


@dataclass(frozen=True)
class Measure:
    """An objective of one metric: `cvar(candidate.moves, tail=0.1)`, or `mean(score)`."""

    text: str
    side: str = field(compare=False)
    metric: str = field(compare=False)
    recipe: Recipe = field(compare=False)
    objective: Any = field(compare=False)
    game: str | None = field(default=None, compare=False)  # if it is of one game of a suite

    def __call__(self, sample: Sample) -> float:
        return self._apply(self.objective, sample)

    @property
    def uses_range(self) -> bool:
        return any(part.name in ("lower", "upper") for part in self.recipe.parts())

    @property
    def sign(self) -> int:
        """-1 if less of it is better."""
        return -1 if self.recipe.name == "optimality_gap" else 1

    def within(self, limits: Range | None) -> Measure:
        return replace(self, objective=within(self.objective, *limits)) if limits else self

    @property
    def function(self) -> Callable[[Sample], float]:
        """A bundled objective itself. A plugin's goes through the guard against its errors."""
        function: Callable[[Sample], float] = self.objective if self.recipe.bundled else self
        return function

    def other_end(self, sample: Sample) -> float:
        return self._apply(
            read_members(ObjectiveMembers, self.objective).other_end or self.objective, sample
        )

    def _apply(self, function: Callable[[Sample], float], sample: Sample) -> float:
        if np.isnan(sample).any():  # work that was never reported
            return math.nan
        try:
            return float(function(sample.copy()))
        except Exception as error:
            raise InputError(
                f"{self.text} raised {type(error).__name__}: {error}. Fix its plugin."
            ) from None


@dataclass(frozen=True)
class Operation:
    symbol: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Bound:
    """A confidence bound on any arithmetic: `lower(iqm(candidate.score) - iqm(baseline.score))`."""

    text: str
    level: float = field(compare=False)  # below a half for a lower bound
    expression: Expression = field(compare=False)
    measures: tuple[Measure, ...] = field(compare=False)
    by_range: bool = field(compare=False)  # or else by the spread of the samples alone


Term = Measure | Bound
Expression = float | Term | Operation


@dataclass(frozen=True)
class Formula:
    """Arithmetic on objectives of one policy's games."""

    text: str
    expression: Expression
    measures: tuple[Measure, ...]

    def __call__(self, sample_of: Callable[[str], Sample]) -> float:
        values = {each: each(sample_of(each.metric)) for each in self.measures}
        return float(value_of(self.expression, values))


def value_of(expression: Expression, values: Mapping[Any, Any]) -> Any:
    """`values` has a number for each term, or an array of them."""
    if isinstance(expression, Operation):
        return _ARITHMETIC[expression.symbol](
            value_of(expression.left, values), value_of(expression.right, values)
        )
    return values[expression] if isinstance(expression, Measure | Bound) else expression


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
