"""Asks evaluators about the positions of any game. Compiled."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from arena.drop7.lowlevel.leaf import Leaf, as_float, leaf_values
from arena.drop7.position import Position


class Composite(Leaf):
    """An evaluator made of others. In Drop7 it is a compiled leaf, and elsewhere it combines."""

    game: ClassVar[str | None] = None  # Its parts declare their own.

    def takes_batches(self) -> bool:
        raise NotImplementedError

    def combine(self, positions: list[Any], batch: Any) -> list[float]:
        raise NotImplementedError

    def combine_by_seat(self, positions: list[Any], batch: Any) -> list[Any]:
        """As `values_by_seat` gives them. By default its parts must give single numbers."""
        return list(self.combine(positions, batch))

    def value(self, position: Any) -> float:
        if isinstance(position, Position):
            return leaf_values(self, [position])[0]
        simulator = getattr(position, "simulator", None) if self.takes_batches() else None
        return self.combine([position], batch_of(simulator and simulator()))[0]


def batch_of(simulator: Any) -> Any:
    """The function that turns a list of positions into what `values` takes."""
    return getattr(simulator, "batch", None) or list


def takes_batches(evaluator: Any) -> bool:
    if isinstance(evaluator, Composite):
        return evaluator.takes_batches()
    return callable(getattr(evaluator, "values", None))


def values_of(evaluator: Any, positions: list[Any], batch: Any) -> list[float]:
    """By `values` in preference to `value`."""
    if isinstance(evaluator, Composite):
        return evaluator.combine(positions, batch)
    answers = _answers(evaluator, positions, batch)
    return [_checked(answers[index], positions[index]) for index in range(len(positions))]


def values_by_seat(evaluator: Any, positions: list[Any], batch: Any) -> list[Any]:
    """For each position, a float; or a list of them, if the evaluator gives one for each seat."""
    if isinstance(evaluator, Composite):
        return evaluator.combine_by_seat(positions, batch)
    answers = _answers(evaluator, positions, batch)
    return [_one_or_several(answers[index], positions[index]) for index in range(len(positions))]


def _one_or_several(answer: Any, position: object) -> Any:
    if isinstance(answer, float):
        return _checked(answer, position)
    given = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(given, list | tuple) and len(given) > 1:
        return [_checked(each, position) for each in given]
    return _checked(answer, position)


def _answers(evaluator: Any, positions: list[Any], batch: Any) -> Any:
    if not takes_batches(evaluator):
        return [evaluator.value(position) for position in positions]
    given = evaluator.values(batch(positions))
    answers = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(answers, list | tuple) or len(answers) != len(positions):
        raise ValueError(
            f"an evaluator's values must return one number for each of {len(positions)} positions, "
            f"but gave {given!r:.60}"
        )
    return answers


def _checked(answer: object, position: object) -> float:
    value = answer if isinstance(answer, float) else as_float(answer)
    if math.isnan(value) or math.isinf(value):
        raise ValueError(
            "an evaluator must give one finite number for a position, "
            f"but gave {answer!r:.60} for {position!r:.200}"
        )
    return value
