"""An evaluator in other units. Compiled."""

from typing import Any, ClassVar, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.afterstates import Appraiser, as_appraiser
from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import as_leaf
from builtin_policies.evaluators.composite import (
    Composite,
    takes_batches,
    values_by_seat,
    values_of,
)


@final
class Scaled(Composite):
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self, evaluator: Any, by: float) -> None:
        self.symmetric = bool(getattr(evaluator, "symmetric", False))
        self._evaluator = evaluator
        self._leaf = as_leaf(evaluator)
        self._by = by

    def takes_batches(self) -> bool:
        return takes_batches(self._evaluator)

    def combine(self, positions: list[Any], batch: Any) -> list[float]:
        return [self._by * value for value in values_of(self._evaluator, positions, batch)]

    def combine_by_seat(self, positions: list[Any], batch: Any) -> list[Any]:
        return [
            [self._by * each for each in value] if isinstance(value, list) else self._by * value
            for value in values_by_seat(self._evaluator, positions, batch)
        ]

    def begin(self, hurried: bool) -> None:
        self._leaf.begin(hurried)

    def load(self, board: Board, rise: u64) -> None:
        self._leaf.load(board, rise)

    def value_with(self, disc: u64) -> float:
        return self._by * self._leaf.value_with(disc)

    def flush(self) -> bool:
        return self._leaf.flush()

    def appraiser(self) -> Appraiser:
        return _ScaledAppraiser(as_appraiser(self._leaf), self._by)


@final
class _ScaledAppraiser(Appraiser):
    def __init__(self, inner: Appraiser, by: float) -> None:
        self._inner = inner
        self._by = by
        self._asked: i64 = 0

    def ask(self, board: Board, rise: u64) -> None:
        self._inner.ask(board, rise)
        self._asked += 1

    def answer(self, values: vec[float]) -> None:
        count, self._asked = self._asked, 0
        self._inner.answer(values)
        for place in range(count):
            values[place] *= self._by
