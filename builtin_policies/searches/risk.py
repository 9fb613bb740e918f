"""A search's attitudes to risk: an objective in place of the mean, and a limit on death."""

import math
from collections.abc import Callable
from typing import Literal

import arena
from arena.drop7 import Position
from builtin_policies.searches.payoff import Payoff, Zero
from builtin_policies.searches.search import ALL_COLUMNS, Search

Critical = Literal["early", "late"]
# The least height of the tallest column; then cells in use, or covers that will outlast the cycle.
_THRESHOLDS = {"early": (5, 20, 4), "late": (6, 24, 6)}
_ROUNDING = 1e-12


def is_critical(position: Position, level: Critical) -> bool:
    height, cells, backlog = _THRESHOLDS[level]
    heights, board = position.heights, position.board
    covers = board.count("8") + board.count("9")
    return max(heights) >= height and (
        sum(heights) >= cells or covers - 1.4 * position.rise >= backlog
    )


def on_lists(objective: arena.Objective) -> Callable[[list[float]], float]:
    """The objective as a search calls it."""
    import numpy as np

    def apply(outcomes: list[float]) -> float:
        answer = objective(np.array(outcomes))
        try:
            value = float(answer) if np.ndim(answer) == 0 else math.nan
        except (TypeError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(
                f"the objective must return one finite number, but gave {answer!r:.60} "
                f"for the outcomes {outcomes!r:.200}"
            )
        return value

    return apply


class Safety:
    """Finds the columns whose chance of death within `depth` moves is at most `limit`.

    That chance assumes the safest play afterwards, so it is a search in which only death counts.
    """

    def __init__(self, limit: float, depth: int, samples: int, cache: int) -> None:
        self._limit = limit
        self._search = Search(Zero(), Payoff(0.0, 0.0, -1.0, 0.0), depth, samples, samples, cache)

    def screen(self, position: Position, work: int, seconds: float | None) -> tuple[int, int]:
        """A bit for each column within the limit, or else for the safest; and the work done."""
        decision = self._search.decide(position, work, seconds)
        risks = {column: -v for column, v in enumerate(decision.values) if v is not None}
        if not risks:
            return ALL_COLUMNS, decision.work
        limit = max(self._limit, min(risks.values())) + _ROUNDING
        return sum(1 << column for column, risk in risks.items() if risk <= limit), decision.work
