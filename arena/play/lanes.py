"""Shares one process, and its event loop, among many games in flight."""

from __future__ import annotations

import asyncio
import contextlib
import resource
from collections import deque
from time import perf_counter

from greenlet import getcurrent

from arena.hosts.faults import Fault
from arena.hosts.pulse import WAITS
from arena.hosts.waiting import event_loop, run_loop
from arena.play.component_cache import ComponentCache
from arena.play.flight import Advance, News
from arena.play.lane import Lane
from arena.play.playing import Played
from arena.play.records import Decision
from arena.plugin.budget import add_charges

_MOST_SECONDS = 0.2  # of one advance
_GATHERING_SECONDS = 0.02  # for which news waits for more, unless no reply is to come
_MOST_FILES = 2**16


class Lanes:
    def __init__(self, components: ComponentCache) -> None:
        self._components, self.main = components, getcurrent()
        self._lanes: dict[int, Lane] = {}
        self._ready, self._news, self._stored = deque[Lane](), News(), asyncio.Event()
        self._listened, self._listening_since = 0.0, 0.0
        self._end = 0.0  # of this advance
        self.is_held = False
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with contextlib.suppress(ValueError, OSError):  # Each game has its sockets and pipes.
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(most % 2**63, _MOST_FILES), most))

    def advance(self, order: Advance) -> News:
        self._news, self._end = News(), perf_counter() + _MOST_SECONDS
        self._release(order.is_held)
        for number, task in order.begun.items():
            if number not in self._lanes:
                self._lanes[number] = Lane(self, number, self._components)
            self._lanes[number].begin(task)
            self._ready.append(self._lanes[number])
        while True:
            self._listen(0 if self._ready else self._end - perf_counter())
            for _ in range(len(self._ready)):
                self._components.pulse[WAITS] += 1
                self._ready.popleft().carry_on()
                if perf_counter() > self._end:
                    break
            is_idle = not (self._ready or any(it.is_asking for it in self._lanes.values()))
            self._news.is_quiet = self.is_held and is_idle
            has_news = self._news.decisions or self._news.finished or self.is_held
            if perf_counter() > self._end or (is_idle and has_news):
                return self._news

    def clock(self) -> float:
        """The seconds for which the event loop has run."""
        return self._listened + (self._listening_since and perf_counter() - self._listening_since)

    async def turn_of(self, lane: Lane) -> None:
        while lane.is_unsaved or self.is_held:
            await self._stored.wait()

    def make_ready(self, lane: Lane) -> None:
        self._ready.append(lane)
        event_loop().stop()

    def report(self, lane: int, decision: Decision, paid: dict[str, float]) -> None:
        self._news.decisions.append((lane, decision))
        add_charges(self._news.paid, paid)
        self._end_soon()

    def finish(self, lane: int, result: Played | Fault) -> None:
        self._news.finished[lane] = result
        self._end_soon()

    def _end_soon(self) -> None:
        self._end = min(self._end, perf_counter() + _GATHERING_SECONDS)
        event_loop().stop()

    def _release(self, is_held: bool) -> None:
        """Lets the lanes whose replies are now stored go on, and wakes those that are overdue."""
        self.is_held, now = is_held, self.clock()
        self._stored.set()
        self._stored = asyncio.Event()
        for lane in self._lanes.values():
            lane.is_unsaved = False
            if lane.deadline is not None and lane.deadline < now:
                lane.wake()

    def _listen(self, seconds: float) -> None:
        self._listening_since = perf_counter()
        try:
            run_loop(max(seconds, 0))
        finally:
            self._listened, self._listening_since = self.clock(), 0.0
