"""What a search adds up along a line of play. Compiled."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import Leaf


@final
class Payoff:
    """A line is worth its points and its moves at these rates, plus its leaf or else `death`.

    If no line can be worth more than some `ceiling`, a node that reaches it tries no more columns.
    The default, NaN, is never reached.
    """

    def __init__(
        self, per_point: float, per_move: float, death: float, ceiling: float = math.nan
    ) -> None:
        self.per_point: Final = per_point
        self.per_move: Final = per_move
        self.death: Final = death
        self.ceiling: Final = ceiling


@final
class Zero(Leaf):
    def load(self, board: Board, rise: u64) -> None:
        pass

    def value_with(self, disc: u64) -> float:
        return 0.0
