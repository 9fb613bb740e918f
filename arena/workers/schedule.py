"""Cuts the games still to be played into batches, and feeds them to an executor."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.play.inputs import Input
from arena.play.records import Fault, Record
from arena.play.tasks import Play, Played, Task
from arena.workers.pool import Executor, Watchdog

_LARGEST_BATCH = 2_000

Positions = NDArray[np.int64]  # indices into the cohort


@dataclass(kw_only=True)
class Backlog:
    """The games that one lineup still has to play.

    Groups are played one after another, so that a worker needs few policies at a time. Within a
    group the lineups go in step, so that whole blocks finish in the order of the cohort.
    """

    lineup: int
    group: int
    task: Callable[[list[int]], Play]  # for these seeds
    ahead: Positions
    returned: list[int] = field(default_factory=list)  # a heap, from batches that were cut short
    batch: int = 1
    dropped: bool = False

    def first(self) -> int | None:
        if self.dropped:
            return None
        if self.returned:
            return self.returned[0]
        return int(self.ahead[0]) if len(self.ahead) else None

    def take(self, slots: int) -> list[int]:
        if self.returned:
            count = min(self.batch, len(self.returned))
            return [heapq.heappop(self.returned) for _ in range(count)]
        # Batches shrink towards the end, so that the workers finish together.
        size = min(self.batch, 1 + len(self.ahead) // (2 * slots))
        taken, self.ahead = self.ahead[:size], self.ahead[size:]
        return list(taken.tolist())


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What came of one task."""

    lineup: int
    positions: list[int]  # of the records, in step
    records: list[Record]
    fault: Fault | None = None
    fault_position: int = 0
    inputs: Sequence[Input] = ()
    libraries: Sequence[str] = ()


class Schedule:
    def __init__(
        self,
        executor: Executor,
        watchdog: Watchdog,
        seeds: NDArray[np.int64],
        backlogs: Sequence[Backlog],
    ) -> None:
        self._executor, self._watchdog, self._seeds = executor, watchdog, seeds
        self._backlogs = {backlog.lineup: backlog for backlog in backlogs}
        self._flying: dict[int, tuple[Backlog, list[int]]] = {}  # by the identity of the task
        # A heap of (group, first position, lineup). A backlog gets a new entry whenever its first
        # position changes, and the outdated entries are skipped as they come up.
        self._queue: list[tuple[int, int, int]] = []
        for backlog in backlogs:
            self._enqueue(backlog)

    def batches(self) -> Iterator[list[Batch]]:
        """Batches as they finish. A game with a fault is not played again unless `again` asks."""
        while self._fill():
            finished = [self._finish(*each) for each in self._executor.collect()]
            self._fill()  # before storing, so that no worker waits on the disk
            yield finished

    def close(self) -> None:
        self._executor.cancel()

    def again(self, lineup: int, position: int) -> None:
        self._give_back(self._backlogs[lineup], [position])

    def drop(self, lineup: int) -> None:
        if lineup in self._backlogs:
            self._backlogs[lineup].dropped = True

    def _enqueue(self, backlog: Backlog) -> None:
        if (first := backlog.first()) is not None:
            heapq.heappush(self._queue, (backlog.group, first, backlog.lineup))

    def _give_back(self, backlog: Backlog, positions: list[int]) -> None:
        for position in positions:
            heapq.heappush(backlog.returned, position)
        if positions:
            self._enqueue(backlog)

    def _fill(self) -> bool:
        most = self._executor.tasks_a_slot * self._executor.slots
        while len(self._flying) < most and (backlog := self._next()):
            positions = backlog.take(self._executor.slots)
            self._enqueue(backlog)
            task = backlog.task(self._seeds[positions].tolist())
            task.most_seconds = 3 * self._executor.batch_seconds
            self._flying[id(task)] = backlog, positions
            self._executor.submit(task, self._watchdog)
        return bool(self._flying)

    def _next(self) -> Backlog | None:
        while self._queue:
            _, first, lineup = heapq.heappop(self._queue)
            if self._backlogs[lineup].first() == first:
                return self._backlogs[lineup]
        return None

    def _finish(self, task: Task, result: Played | Fault) -> Batch:
        assert isinstance(task, Play)
        backlog, positions = self._flying.pop(id(task))
        played = Played([], 0.0, result) if isinstance(result, Fault) else result
        done = len(played.records)
        if done:
            fitting = int(self._executor.batch_seconds * done / max(played.seconds, 1e-6))
            backlog.batch = max(1, min(fitting, 4 * backlog.batch, _LARGEST_BATCH))
        rest, fault, fault_position = positions[done:], played.fault, 0
        if fault:
            index = task.seeds.index(fault.seed) if fault.seed in task.seeds[done:] else done
            fault, fault_position = replace(fault, seed=task.seeds[index]), rest.pop(index - done)
        self._give_back(backlog, rest)
        return Batch(
            lineup=backlog.lineup,
            positions=positions[:done],
            records=played.records,
            fault=fault,
            fault_position=fault_position,
            inputs=played.inputs,
            libraries=played.libraries,
        )
