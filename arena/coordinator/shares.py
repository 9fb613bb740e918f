"""Which run gets the next free worker: the highest priority, and among equals the least served."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(eq=False)
class Share:
    priority: int = 0
    seconds: float = 0.0  # of workers' time, with an estimate for its batches under way


class Turns:
    """Fair queueing by workers' time, since one run's batch may last a hundred times another's."""

    def __init__(self) -> None:
        self._last: Share | None = None
        self._ready: Sequence[Share] = ()
        self._served: dict[int, float] = {}  # by priority: what its least served run last had

    def next(self, ready: Sequence[Share], turn_seconds: float) -> Share:
        """A run keeps its turn until it is so far ahead, which spares reloading its policies."""
        top = max(each.priority for each in ready)
        equals = [each for each in ready if each.priority == top]
        served = self._served.get(top, 0.0)
        for each in equals:
            if each not in self._ready:  # Time in which it wanted no worker earns no credit.
                each.seconds = max(each.seconds, served)
        least = min(equals, key=lambda each: each.seconds)
        self._ready, self._served[top] = equals, least.seconds
        if not (self._last and self._last in equals) or (
            self._last.seconds > least.seconds + turn_seconds
        ):
            self._last = least
        return self._last

    def move(self, share: Share, priority: int) -> None:
        """It starts level with its new equals."""
        if share.priority != priority:
            share.priority, share.seconds = priority, self._served.get(priority, 0.0)
