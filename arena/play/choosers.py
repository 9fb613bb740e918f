"""How a policy would choose in a position, as far as measuring luck needs to know."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from arena.hosts.pulse import WAITS
from arena.hosts.stated import Chances, chances_of
from arena.play.simulators import is_comparable
from arena.plugin.budget import Budget, Seat

_MOST_KEPT = 50_000
_ROUNDING = 1e-6


class Chooser:
    """This one chooses at random."""

    cost = 1  # of asking it, in moves of a simulator

    def chances(self, position: Any) -> Chances:
        legal = position.legal
        return [(action, 1 / len(legal)) for action in legal]

    def guess(self, position: Any) -> Chances:
        """For a position that no game need have reached, where any answer keeps luck unbiased."""
        return self.chances(position)


UNIFORM = Chooser()


class Asked(Chooser):
    """By a policy's `probabilities`, or else by what it does as the first move of a game."""

    cost = 10

    def __init__(self, pulse: memoryview, seat_for: Callable[[int], Seat]) -> None:
        self._pulse, self._seat_for = pulse, seat_for
        self._kept: dict[object, Chances] = {}
        self._policy: Any = None
        self._seat: int | None = None

    def take_up(self, policy: Any) -> None:
        """Its instance may have played, or been replaced, since it was last asked."""
        self._policy, self._seat = policy, None

    def chances(self, position: Any) -> Chances:
        key = position.knowledge() if hasattr(position, "knowledge") else position
        if not is_comparable(key):
            return self._ask(position)
        if (found := self._kept.get(key)) is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            found = self._kept[key] = self._ask(position)
        return found

    def guess(self, position: Any) -> Chances:
        with contextlib.suppress(Exception):
            return self.chances(position)
        return UNIFORM.chances(position)

    def is_steady(self, turns: Sequence[Any], seat: Seat) -> bool:
        """Whether its answers in a game's own order, and with its own stream, are the ones kept."""
        kept = [dict(self.chances(each)) for each in turns]
        self._seat = None
        if reset := getattr(self._policy, "reset", None):
            reset(seat)
        for position, old in zip(turns, kept, strict=True):
            new = dict(chances_of(self._policy.probabilities(position.observe()), position.legal))
            if any(abs(old.get(it, 0) - new.get(it, 0)) > _ROUNDING for it in old | new):
                return False
        return True

    def _ask(self, position: Any) -> Chances:
        policy, states = self._policy, getattr(self._policy, "probabilities", None)
        self._pulse[WAITS] += 1
        is_seated = states and self._seat == position.seat
        if not is_seated and (reset := getattr(policy, "reset", None)):
            reset(self._seat_for(position.seat))
        self._seat, seen = position.seat, position.observe()
        given = states(seen) if states else {policy.act(seen, Budget()): 1}
        return chances_of(given, position.legal)
