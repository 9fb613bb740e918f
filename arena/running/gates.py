"""Gates: comparisons of arithmetic on objectives, parsed and never evaluated as code."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from arena.errors import InputError, suggest
from arena.play.games import ADJUSTED
from arena.plugin.members import ObjectiveMembers, read_members
from arena.plugin.names import fold
from arena.specs.build import Built
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.syntax import Call, Parser, write
from arena.stats.bounds import Sample
from arena.stats.objectives import within
from arena.stats.rare import Range

DEFAULT_GATE = "lower(delta.score) > 0"
SIDES = ("candidate", "baseline", "delta")
MAX_TERMS = 100
GateVerdict = Literal["pass", "fail", "inconclusive", "invalid"]

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else math.nan,
}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_WITHIN_THE_SAMPLE = ("mean", "median", "quantile", "cvar", "iqm", "worst")
_OF_THE_MEAN = ("mean", "lower", "upper")
_HUGE = 1e30
_TRIAL = np.arange(1.0, 9.0)
_METRIC_FIRST = re.compile(r"[^\W\d][\w.-]*+(?!\s*=)")


@dataclass(frozen=True)
class Measure:
    """An objective of one metric: `cvar(candidate.moves, tail=0.1)`, or `mean(score)`."""

    text: str
    side: str = field(compare=False)
    metric: str = field(compare=False)
    recipe: Recipe = field(compare=False)
    objective: Any = field(compare=False)

    def __call__(self, sample: Sample) -> float:
        return self._apply(self.objective, sample)

    @property
    def uses_range(self) -> bool:
        return any(part.name in ("lower", "upper") for part in self.recipe.parts())

    def within(self, limits: Range | None) -> Measure:
        return replace(self, objective=within(self.objective, *limits)) if limits else self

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
class _Operation:
    symbol: str
    left: _Expression
    right: _Expression


_Expression = float | Measure | _Operation


@dataclass(frozen=True)
class Formula:
    """Arithmetic on objectives of one policy's games."""

    text: str
    expression: _Expression
    measures: tuple[Measure, ...]

    def __call__(self, sample_of: Callable[[str], Sample]) -> float:
        return _value(
            self.expression, {each: each(sample_of(each.metric)) for each in self.measures}
        )


class Assumed(Struct, frozen=True):
    """The range of a metric. `seen` is a stand-in: from zero to the values that were seen."""

    low: float
    high: float
    source: Literal["game", "registered", "cap", "seen"]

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
    assumed: dict[str, Assumed] = {}  # by metric, where most blocks tied


@dataclass(frozen=True)
class Gate:
    text: str
    left: _Expression
    comparison: str
    right: _Expression
    measures: tuple[Measure, ...]

    @property
    def error_control(self) -> bool:
        """Whether a bound makes it harder to pass. `upper(delta.score) > 0` makes it easier."""
        near = {measure: measure(_TRIAL) for measure in self.measures}
        far = {measure: measure.other_end(_TRIAL) for measure in self.measures}
        excess = self.violation.expression
        return _value(excess, near) > _value(excess, far)

    @property
    def violation(self) -> Formula:
        """Above zero where it does not hold."""
        sides = (self.left, self.right) if "<" in self.comparison else (self.right, self.left)
        return Formula(self.text, _Operation("-", *sides), self.measures)

    def judge(
        self,
        sample_of: Callable[[str, str], Sample],
        range_of: Callable[[str, str], Range | None] = lambda side, metric: None,
    ) -> GateResult:
        """Both functions take a side and a metric."""
        samples = {
            each.within(range_of(each.side, each.metric)): sample_of(each.side, each.metric)
            for each in self.measures
        }
        values = {measure: measure(sample) for measure, sample in samples.items()}
        left, right = _value(self.left, values), _value(self.right, values)
        verdict: GateVerdict = "pass"
        if not (math.isfinite(left) and math.isfinite(right)):
            verdict = "inconclusive"
        elif not self._holds(values):
            others = {measure: measure.other_end(sample) for measure, sample in samples.items()}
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
        if len(self.measures) > 8 or max(_degree(self.left), _degree(self.right)) > 1:
            return True
        corners = itertools.product(*(_range(measure, ranges) for measure in self.measures))
        return any(self._holds(dict(zip(self.measures, corner, strict=True))) for corner in corners)

    def _holds(self, values: Mapping[Measure, float]) -> bool:
        return bool(
            _COMPARISONS[self.comparison](_value(self.left, values), _value(self.right, values))
        )


def default_gate(metric: str) -> str:
    return f"lower(delta.{metric}) > 0"


def objectives_of(gates: Sequence[Gate]) -> list[str]:
    return [measure.recipe.fingerprint for gate in gates for measure in gate.measures]


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def parse_gate(text: str, resolver: Resolver, metrics: Sequence[str], sided: bool = True) -> Gate:
    """One that is not `sided` is a constraint on a single policy: `mean(moves) >= 80`."""
    parser = _GateParser(text, "gate" if sided else "constraint", resolver, metrics, sided)
    left, left_text = parser.sum()
    comparison = parser.take(*_COMPARISONS) or parser.fail(
        f"expected >, >=, < or <=, as in {DEFAULT_GATE}"
    )
    right, right_text = parser.sum()
    parser.finish()
    if not parser.measures:
        raise InputError(f"The gate {text!r} measures nothing. Write one like {DEFAULT_GATE}.")
    measures = tuple(dict.fromkeys(parser.measures))
    return Gate(f"{left_text} {comparison} {right_text}", left, comparison, right, measures)


def parse_objective(text: str, resolver: Resolver, metrics: Sequence[str]) -> Measure:
    """An objective to rank or select by. Unless it names a metric, it is of the score.

    That is the adjusted score, where there is one and the objective is of the mean.
    """
    parser = _GateParser(text, "objective", resolver, metrics, sided=False)
    measure = parser.measure()
    parser.finish()
    return measure


def parse_formula(text: str, resolver: Resolver, metrics: Sequence[str]) -> Formula:
    parser = _GateParser(text, "objective", resolver, metrics, sided=False)
    expression, tidied = parser.sum()
    parser.finish()
    if not parser.measures:
        raise InputError(f"The objective {text!r} measures nothing. Write one like mean(score).")
    return Formula(tidied, expression, tuple(dict.fromkeys(parser.measures)))


class _GateParser(Parser):
    """Returns each expression with its tidied text."""

    def __init__(
        self, text: str, what: str, resolver: Resolver, metrics: Sequence[str], sided: bool
    ) -> None:
        super().__init__(text, what)
        self._resolver, self._metrics, self._sided = resolver, metrics, sided
        self.measures: list[Measure] = []
        self._terms = 0

    def sum(self) -> tuple[_Expression, str]:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._factor))

    def _chain(
        self, symbols: tuple[str, str], operand: Callable[[], tuple[_Expression, str]]
    ) -> tuple[_Expression, str]:
        expression, text = operand()
        while symbol := self.take(*symbols):
            right, right_text = operand()
            expression, text = (
                _Operation(symbol, expression, right),
                f"{text} {symbol} {right_text}",
            )
        return expression, text

    def _factor(self) -> tuple[_Expression, str]:
        self._terms += 1
        if self._terms > MAX_TERMS:
            self.fail(f"it has more than the limit of {MAX_TERMS} terms")
        if (number := self.number()) is not None:
            return float(number), write(number)
        if self.take("-"):
            inner, text = self._factor()
            return _Operation("-", 0.0, inner), f"-{text}"
        if self.take("("):
            self.descend()
            inner, text = self.sum()
            self.expect(")")
            self.ascend()
            return inner, f"({text})"
        self.measures.append(self.measure())
        return self.measures[-1], self.measures[-1].text

    def measure(self) -> Measure:
        name = fold(self.name("a number, or an objective such as mean(delta.score)"))
        if name.split(".")[0] in SIDES:
            self.fail(f"{name} is a sample; take an objective of it, such as mean({name})")
        if self._sided:
            self.expect("(", f", as in {name}(delta.score)")
            subject = self.name("a metric, such as delta.score")
        elif not self.take("("):
            is_metric = name in map(fold, self._metrics)
            return (
                self._measure(Call("mean"), name)
                if is_metric
                else self._measure(Call(name), self._score_for(name))
            )
        elif named := self.scan(_METRIC_FIRST):
            subject = named
        else:
            return self._measure(Call(name, self.arguments()), self._score_for(name))
        if self.take(","):
            return self._measure(Call(name, self.arguments()), subject)
        self.expect(")", " or ','")
        return self._measure(Call(name), subject)

    def _score_for(self, objective: str) -> str:
        return ADJUSTED if objective in _OF_THE_MEAN and ADJUSTED in self._metrics else "score"

    def _measure(self, call: Call, subject: str) -> Measure:
        sided = self._sided
        side, dot, name = fold(subject).rpartition(".")
        if sided and not dot:
            raise InputError(f"Say whose {name}: {', '.join(f'{each}.{name}' for each in SIDES)}.")
        if side not in (SIDES if sided else ("", "candidate")):
            raise InputError(
                f"Unknown side {side!r}."
                f" {suggest(side, SIDES) if sided else f'Write {name} alone.'}"
            )
        metric = next((each for each in self._metrics if fold(each) == name), None)
        if metric is None and name == ADJUSTED:
            raise InputError(f"Only a run with --luck has the metric {ADJUSTED}.")
        if metric is None:
            raise InputError(f"Unknown metric {name!r}. {suggest(name, self._metrics)}")
        recipe = self._resolver.call("objective", call)
        if metric == ADJUSTED and recipe.name not in _OF_THE_MEAN:
            raise InputError(
                f"Taking out luck keeps only the mean, so {call.name} of {ADJUSTED} describes no "
                f"real games. Take it of score, or take {', '.join(_OF_THE_MEAN)} of {ADJUSTED}."
            )
        arguments = "".join(f", {fold(key)}={write(term)}" for key, term in call.arguments.items())
        text = f"{call.name}({side + dot if sided else ''}{metric}{arguments})"
        try:
            measure = Measure(text, side, metric, recipe, Built(recipe).component)
        except Exception as error:
            raise InputError(f"{text}: {error}") from None
        measure(_TRIAL)  # A broken objective should show before the games, not after.
        return measure


def _value(expression: _Expression, values: Mapping[Measure, float]) -> float:
    if isinstance(expression, _Operation):
        return _ARITHMETIC[expression.symbol](
            _value(expression.left, values), _value(expression.right, values)
        )
    return values[expression] if isinstance(expression, Measure) else expression


def _degree(expression: _Expression) -> int:
    """Above 1 if it is not linear in its measures."""
    if not isinstance(expression, _Operation):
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
