"""An executor that keeps many games in flight, in one local worker of its own."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from arena.hosts.faults import Fault
from arena.play.flight import Advance, News
from arena.play.playing import Play, Played
from arena.play.records import Decision
from arena.play.tasks import Task
from arena.plugin.budget import add_charges
from arena.workers.pool import LocalPool, Watchdog


@dataclass
class Unsaved:
    """What its games have decided and paid, and its owner has yet to store."""

    decisions: list[tuple[Play, Decision]] = field(default_factory=list)
    paid: dict[str, float] = field(default_factory=dict)


class LanePool:
    """Its games move only after `advance`, which is called once all that is known is stored."""

    batch_seconds = 0.0  # so that each task is one game
    tasks_a_slot = 1
    uniform = True

    def __init__(self, slots: int, watchdog: Watchdog, on_output: Callable[[str], None]) -> None:
        self.slots, self._watchdog, self._pool = slots, watchdog, LocalPool(1, on_output)
        self._games: dict[int, Play] = {}  # by lane
        self._begun: dict[int, Play] = {}  # that the worker has not been told of
        self._finished: list[tuple[Task, Any]] = []
        self._unsaved, self._is_quiet = Unsaved(), False

    @property
    def is_quiet(self) -> bool:
        """Whether no reply is still to come."""
        return self._is_quiet or not self._games

    def submit(self, task: Task, watchdog: Watchdog) -> None:
        assert isinstance(task, Play)
        lane = next(each for each in range(self.slots) if each not in self._games)
        self._games[lane] = self._begun[lane] = task

    def advance(self, is_held: bool) -> None:
        if self._games and not (self._pool.is_busy or self._unsaved.decisions):
            self._pool.submit(Advance(self._begun, is_held), self._watchdog)
            self._begun = {}

    def listen(self, seconds: float) -> None:
        for _, result in self._pool.collect(seconds):
            self._lose_all(result) if isinstance(result, Fault) else self._hear(result)

    def take_unsaved(self) -> Unsaved:
        unsaved, self._unsaved = self._unsaved, Unsaved()
        return unsaved

    def collect(self) -> list[tuple[Task, Any]]:
        self.listen(0)
        finished, self._finished = self._finished, []
        return finished

    def cancel(self, tasks: Collection[int]) -> None:
        """Its games share a process, and so end together."""
        self.close()

    def close(self) -> None:
        self._pool.close()

    def _hear(self, news: News) -> None:
        self._unsaved.decisions += [(self._games[lane], it) for lane, it in news.decisions]
        add_charges(self._unsaved.paid, news.paid)
        self._finished += [(self._games.pop(lane), it) for lane, it in news.finished.items()]
        self._is_quiet = news.is_quiet

    def _lose_all(self, fault: Fault) -> None:
        """The game that was running has the fault. The others go on from their stored moves."""
        if fault.kind == "memory":
            text = f"{fault.message}, with {len(self._games)} games in flight. Lower --concurrency"
            fault = replace(fault, kind="unavailable", message=text)
        blamed = fault.lane if fault.lane in self._games else next(iter(self._games))
        for lane, task in self._games.items():
            self._finished.append((task, fault if lane == blamed else Played([], 0.0)))
        self._games, self._begun = {}, {}
