"""A policy and a batch evaluator for Drop7."""

from __future__ import annotations

from typing import TYPE_CHECKING

import arena
from arena.drop7 import Batch, Position, Rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Popper:
    """Drop7: the column that opens the most covers and clears the most discs right now."""

    game = "drop7"
    trained_on = ()  # it learned from no seeds

    def reset(self, seat: arena.Seat) -> None:
        self.rules: Rules = seat.rules
        self.random = seat.random  # the only randomness that keeps a game repeatable

    def act(self, position: Position, budget: arena.Budget) -> int:
        luck = self.random.getrandbits(32)  # one guess at the covers, shared by all columns

        def worth(column: int) -> tuple[bool, int, int]:
            outcome = self.rules.play(position, column, seed=luck)
            return outcome.end is None, outcome.reveals + outcome.clears, -position.heights[column]

        columns = position.legal[: budget.work]  # all of them if there is no budget
        budget.spend(len(columns))
        return max(columns, key=worth)


class Skyline:
    """Drop7: prefer low columns and few covers.

    height: the points lost for the square of each column's height.
    cover: the points lost for each hit that a cover still needs.
    """

    game = "drop7"
    symmetric = True  # `arena check` tests this claim
    trained_on = ()

    def __init__(self, height: float = 50.0, cover: float = 300.0) -> None:
        self.height, self.cover = height, cover

    def values(self, positions: Batch) -> NDArray[np.float64]:
        boards = positions.boards  # n × 7 × 7: 0 is empty, 8 a solid cover, 9 a cracked one
        heights = (boards > 0).sum(axis=1)
        hits = (2 * (boards == 8) + (boards == 9)).sum(axis=(1, 2))
        costs: NDArray[np.float64] = self.height * (heights**2).sum(axis=1) + self.cover * hits
        return -costs
