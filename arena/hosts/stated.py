"""A policy that states its probabilities. Arena draws its actions, so they cannot be misstated."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from arena.hosts.faults import RuleBroken
from arena.plugin.budget import Budget, Seat

Chances = list[tuple[Any, float]]  # actions with their probabilities, which add up to 1
_ROUNDING = 1e-4  # as of a network's float32


def chances_of(given: object, legal: object) -> Chances:
    """What is over or short of 1 by rounding comes off the last, or goes to the likeliest."""
    try:
        if not isinstance(given, Mapping):
            raise TypeError
        stated = [(action, float(chance)) for action, chance in given.items()]
    except (TypeError, ValueError):
        raise _misstated(given, "are no dict of actions and numbers") from None
    total = sum(chance for _, chance in stated)
    if not math.isclose(total, 1, abs_tol=_ROUNDING) or min(it for _, it in stated) < 0:
        raise _misstated(given, "must be 0 or more, and add up to 1")
    chances, left = [], 1.0
    for action, chance in stated:
        if chance and isinstance(legal, tuple | list | range) and action not in legal:
            raise _misstated(given, f"have {action!r}, which is not legal")
        if (chance := min(chance, left)) > 0:
            chances.append((action, chance))
            left -= chance
    likeliest = max(range(len(chances)), key=lambda at: chances[at][1])
    chances[likeliest] = chances[likeliest][0], chances[likeliest][1] + left
    return chances


def drawn(chances: Chances, point: float) -> Any:
    """The action whose share of the line from 0 to 1 holds `point`."""
    for action, chance in chances:
        if (point := point - chance) < 0:
            return action
    return chances[-1][0]


class Drawer:
    """Takes one number of the seat's stream for each move."""

    def __init__(
        self, probabilities: Callable[[Any], object], reset: Callable[[Seat], object] | None
    ) -> None:
        self._probabilities, self._reset, self._random = probabilities, reset, Random(0)

    def reset(self, seat: Seat) -> None:
        self._random.seed(seat.stream)
        if self._reset:
            self._reset(seat)

    def act(self, observation: Any, budget: Budget) -> Any:
        legal = getattr(observation, "legal", None)
        return drawn(chances_of(self._probabilities(observation), legal), self._random.random())


def _misstated(given: object, problem: str) -> RuleBroken:
    return RuleBroken(
        "illegal",
        f"gave the probabilities {given!r:.200}, which {problem}. Arena draws a policy's actions"
        " from that method, so rename it if it is for something else",
    )
