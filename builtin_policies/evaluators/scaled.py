"""An evaluator in other units. Compiled."""

from typing import Any, ClassVar, final

from mypy_extensions import u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import Leaf, as_leaf


@final
class Scaled(Leaf):
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self, evaluator: Any, by: float) -> None:
        self.symmetric = bool(getattr(evaluator, "symmetric", False))
        self._leaf = as_leaf(evaluator)
        self._by = by

    def begin(self, hurried: bool) -> None:
        self._leaf.begin(hurried)

    def load(self, board: Board, rise: u64) -> None:
        self._leaf.load(board, rise)

    def value_with(self, disc: u64) -> float:
        return self._by * self._leaf.value_with(disc)

    def flush(self) -> bool:
        return self._leaf.flush()
