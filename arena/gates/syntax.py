"""Reads gates and objectives. They are parsed, and never evaluated as code."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

import numpy as np

from arena.errors import InputError, suggest
from arena.gates.expressions import (
    Bound,
    Expression,
    Formula,
    Measure,
    Operation,
    Term,
)
from arena.gates.gate import COMPARISONS, DEFAULT_GATE, Gate
from arena.hosts.build import Built
from arena.play.games import ADJUSTED
from arena.plugin.members import ObjectiveMembers, read_members
from arena.plugin.names import fold
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.syntax import Call, Parser, write

SIDES = ("candidate", "baseline", "delta")
MAX_TERMS = 100
# The metrics of a run; or, in a comparison, those of each of its games.
Metrics = Sequence[str] | Mapping[str, Sequence[str]]

_BOUNDS = ("lower", "upper")
_RATINGS = ("elo", "nelo", "los", "llr")  # which reports show, and gates do not have
_OF_THE_MEAN = ("mean", *_BOUNDS)
_METRIC_FIRST = re.compile(r"[^\W\d][\w.-]*+(?!\s*=)")
_NO_SAMPLE_FIRST = re.compile(r"(?=\s*(?:[-(\d.]|[^\W\d]\w*\s*\())")


def parse_gate(text: str, resolver: Resolver, metrics: Metrics, sided: bool = True) -> Gate:
    """One that is not `sided` is a constraint on a single policy: `mean(moves) >= 80`."""
    parser = _GateParser(text, "gate" if sided else "constraint", resolver, metrics, sided)
    left, left_text = parser.sum()
    comparison = parser.take(*COMPARISONS) or parser.fail(
        f"expected >, >=, < or <=, as in {DEFAULT_GATE}"
    )
    right, right_text = parser.sum()
    parser.finish()
    if not parser.terms:
        raise InputError(f"The gate {text!r} measures nothing. Write one like {DEFAULT_GATE}.")
    terms = tuple(dict.fromkeys(parser.terms))
    return Gate(f"{left_text} {comparison} {right_text}", left, comparison, right, terms)


def parse_objective(text: str, resolver: Resolver, metrics: Metrics) -> Measure:
    """An objective to rank or select by. Unless it names a metric, it is of the score.

    That is the adjusted score, where there is one and the objective is of the mean.
    """
    parser = _GateParser(text, "objective", resolver, metrics, sided=False)
    measure = parser.objective()
    parser.finish()
    assert isinstance(measure, Measure)
    return measure


def parse_formula(text: str, resolver: Resolver, metrics: Metrics) -> Formula:
    parser = _GateParser(text, "objective", resolver, metrics, sided=False)
    expression, tidied = parser.sum()
    parser.finish()
    measures = tuple(dict.fromkeys(it for it in parser.terms if isinstance(it, Measure)))
    if not measures:
        raise InputError(f"The objective {text!r} measures nothing. Write one like mean(score).")
    return Formula(tidied, expression, measures)


class _GateParser(Parser):
    """Returns each expression with its tidied text."""

    def __init__(
        self, text: str, what: str, resolver: Resolver, metrics: Metrics, sided: bool
    ) -> None:
        super().__init__(text, what)
        self._resolver, self._sided, self._bounds = resolver, sided, what != "objective"
        self._games = metrics if isinstance(metrics, Mapping) else {}
        lists = list(self._games.values()) or [list(metrics)]
        self._metrics = [name for name in lists[0] if all(name in each for each in lists)]
        self.terms: list[Term] = []
        self._count = 0

    def sum(self) -> tuple[Expression, str]:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._factor))

    def _chain(
        self, symbols: tuple[str, str], operand: Callable[[], tuple[Expression, str]]
    ) -> tuple[Expression, str]:
        expression, text = operand()
        while symbol := self.take(*symbols):
            right, right_text = operand()
            expression, text = (
                Operation(symbol, expression, right),
                f"{text} {symbol} {right_text}",
            )
        return expression, text

    def _factor(self) -> tuple[Expression, str]:
        self._count += 1
        if self._count > MAX_TERMS:
            self.fail(f"it has more than the limit of {MAX_TERMS} terms")
        if (number := self.number()) is not None:
            return float(number), write(number)
        if self.take("-"):
            inner, text = self._factor()
            return Operation("-", 0.0, inner), f"-{text}"
        if self.take("("):
            self.descend()
            inner, text = self.sum()
            self.expect(")")
            self.ascend()
            return inner, f"({text})"
        term = self.objective()
        self.terms.append(term)
        return term, term.text

    def objective(self) -> Term:
        name = fold(self.name("a number, or an objective such as mean(delta.score)"))
        if name.split(".")[0] in SIDES:
            self.fail(f"{name} is a sample; take an objective of it, such as mean({name})")
        if self._sided:
            if not self.take("("):
                self._refuse_bare(name)
            if name in _BOUNDS and self.scan(_NO_SAMPLE_FIRST) is not None:
                return self._bound(name)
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
        measure = self._measure(self._rest_of_call(name), subject)
        return self._of_members(measure) if self._games and self._bounds else measure

    def _refuse_bare(self, name: str) -> NoReturn:
        """Offers only what would parse."""
        if name in map(fold, self._metrics):
            self.fail(f"{name} is a metric; take an objective of it, such as mean(delta.{name})")
        _refuse_rating(name)
        self._resolver.registry.find("objective", name)
        self.fail(f"expected '(', as in {name}(delta.score)")

    def _rest_of_call(self, name: str) -> Call:
        if self.take(","):
            return Call(name, self.arguments())
        self.expect(")", " or ','")
        return Call(name)

    def _bound(self, name: str) -> Bound:
        outer, self.terms = self.terms, []
        self.descend()
        expression, text = self.sum()
        self.ascend()
        inner, self.terms = self.terms, outer
        measures = [it for it in inner if isinstance(it, Measure) and not it.uses_range]
        if not inner or len(measures) < len(inner):
            raise InputError(
                f"{name}({text}) must bound objectives, and no other bound: write it like"
                f" {name}(iqm(candidate.score) - iqm(baseline.score))."
            )
        call = self._rest_of_call(name)
        if any(each.recipe.name == "worst" for each in measures):
            raise InputError(
                f"{name}({text}) says nothing: a worse result may always be one that was not seen."
                " Bound a low quantile instead, as in quantile(candidate.score, q=0.01)."
            )
        recipe = self._resolver.call("objective", call)
        return _bound_of(f"{name}({text}{_arguments(call)})", recipe, expression, measures)

    def _of_members(self, measure: Measure) -> Term:
        """The members' results are no plain sample, so a bound on their mean is resampled too."""
        if measure.recipe.name in _BOUNDS:
            subject = ".".join(filter(None, (measure.side, measure.game, measure.metric)))
            mean = self._measure(Call("mean"), subject)
            return _bound_of(measure.text, measure.recipe, mean, [mean])
        if measure.uses_range or read_members(ObjectiveMembers, measure.objective).other_end:
            raise InputError(
                f"{measure.text} is a bound for single policies in one game. Here, put lower(...)"
                " or upper(...) around an estimate."
            )
        return measure

    def _score_for(self, objective: str) -> str:
        return ADJUSTED if objective in _OF_THE_MEAN and ADJUSTED in self._metrics else "score"

    def _measure(self, call: Call, subject: str) -> Measure:
        sided = self._sided
        side, dot, name = fold(subject).rpartition(".")
        side, game = self._side_and_game(side)
        metrics = self._games[game] if game else self._metrics
        if sided and not dot:
            raise InputError(f"Say whose {name}: {', '.join(f'{each}.{name}' for each in SIDES)}.")
        if side not in (SIDES if sided else ("", "candidate")):
            raise InputError(
                f"Unknown side {side!r}."
                f" {suggest(side, SIDES) if sided else f'Write {name} alone.'}"
            )
        metric = next((each for each in metrics if fold(each) == name), None)
        if metric is None and name == ADJUSTED:
            raise InputError(f"Only a run with --luck has the metric {ADJUSTED}.")
        if metric is None:
            _refuse_rating(name)
            raise InputError(f"Unknown metric {name!r}. {suggest(name, metrics)}")
        recipe = self._resolver.call("objective", call)
        # The results of members are means already.
        if metric == ADJUSTED and recipe.name not in _OF_THE_MEAN and not self._games:
            raise InputError(
                f"Taking out luck keeps only the mean, so {call.name} of {ADJUSTED} describes no "
                f"real games. Take it of score, or take {', '.join(_OF_THE_MEAN)} of {ADJUSTED}."
            )
        sample = ".".join(filter(None, (side if sided else "", game, metric)))
        text = f"{call.name}({sample}{_arguments(call)})"
        try:
            measure = Measure(text, side, metric, recipe, Built(recipe).component, game)
        except Exception as error:
            raise InputError(f"{text}: {error}") from None
        measure(np.arange(1.0, 9.0))  # A broken objective should show before the games, not after.
        return measure

    def _side_and_game(self, text: str) -> tuple[str, str | None]:
        """A game of a suite is named after the side: `candidate.cartpole.score`."""
        side, _, game = text.partition(".") if self._sided else ("", "", text)
        if not (game and self._games):
            return text, None
        if name := next((each for each in self._games if fold(each) == game), None):
            return side, name
        raise InputError(f"Unknown game {game!r}. {suggest(game, self._games)}")


def _refuse_rating(name: str) -> None:
    if name in _RATINGS:
        raise InputError(
            f"Gates are written in scores, and not in {name}. To test in Elo, use a sequential"
            " test, such as --sprt -10,0. On a fixed cohort, the gate for no more than 10 Elo"
            " worse is lower(delta.score) > -0.029."
        )


def _arguments(call: Call) -> str:
    return "".join(f", {fold(key)}={write(term)}" for key, term in call.arguments.items())


def _bound_of(text: str, bound: Recipe, expression: Expression, measures: list[Measure]) -> Bound:
    confidence = bound.parameters["confidence"]
    assert isinstance(confidence, float)
    level, by_range = (
        1 - confidence if bound.name == "lower" else confidence,
        bound.parameters["method"] == "range",
    )
    return Bound(text, level, expression, tuple(measures), by_range)
