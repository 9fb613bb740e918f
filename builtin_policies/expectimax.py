"""The policy `expectimax`: a search, held to its budget."""

import math
from functools import cached_property

import arena
from arena.drop7 import Position, Rules
from arena.drop7.lowlevel.leaf import Leaf, as_leaf, leaf_values
from builtin_policies.search import Decision, Search

_OPENING = "0" * 42 + "8" * 7
_LEAST_POINTS = 7  # for one disc in a first wave


def thinking_seconds(budget: arena.Budget) -> float | None:
    """How long a search may take, leaving time to wind up and answer."""
    limits = []
    if budget.time_ms is not None:
        limits.append(budget.time_ms)
    if budget.clock_ms is not None:
        limits.append(min(budget.clock_ms / 40 + budget.increment_ms, budget.clock_ms / 2))
    return 0.9 * min(limits) / 1000 if limits else None


def _sample_positions() -> list[Position]:
    """A few short games, with boards from nearly empty to nearly full."""
    rules, positions = Rules(), []
    position = opening = Position(_OPENING, 4, 5)
    for seed in range(64):
        positions.append(position)
        outcome = rules.play(position, position.legal[seed * 3 % len(position.legal)], seed=seed)
        position = opening if outcome.end else outcome.position
    return positions


def spread_warnings(leaf: Leaf) -> list[str]:
    """A search adds points to leaves, so they drown a leaf that answers in smaller units."""
    try:
        values = list(leaf_values(leaf, _sample_positions()))
    except Exception:
        return []  # Play meets the same fault, and records it with its game.
    mean = sum(values) / len(values)
    spread = math.hypot(*(value - mean for value in values)) / math.sqrt(len(values))
    if not spread < _LEAST_POINTS:
        return []
    return [
        f"The leaf's values vary by only {spread:.2g} (standard deviation over sample positions), "
        f"while one cleared disc pays {_LEAST_POINTS} points or more, so the search will all but "
        "ignore it. Convert it to points with scaled(leaf=..., by=...)."
    ]


class Expectimax:
    game = "drop7"
    metered = True
    trained_on = ()

    def __init__(
        self, depth: int, samples: int, leaf: arena.Evaluator, max_work: int, cache: int
    ) -> None:
        self._leaf = as_leaf(leaf)
        self._search = Search(self._leaf, depth, samples, cache)
        self._max_work = max_work

    @cached_property
    def warnings(self) -> list[str]:
        return spread_warnings(self._leaf)

    def reset(self, seat: arena.Seat) -> None:
        self._search.rise_bonus = (seat.rules or Rules()).rise_bonus

    def act(self, observation: Position, budget: arena.Budget) -> int:
        return self.decide(observation, budget).column

    def decide(self, position: Position, budget: arena.Budget) -> Decision:
        work = self._max_work if budget.work is None else min(budget.work, self._max_work)
        decision = self._search.decide(position, work, thinking_seconds(budget))
        budget.spend(decision.work)
        return decision
