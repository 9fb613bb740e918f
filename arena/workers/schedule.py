"""Cuts the games still to be played into batches, and feeds them to an executor."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.play.records import Fault, Luck, Record
from arena.play.tasks import Play, Played, Task
from arena.workers.pool import Executor, Watchdog

_LARGEST_BATCH = 2_000

Positions = NDArray[np.int64]  # indices into the cohort


@dataclass
class Backlog:
    """The games that one lineup still has to play, or to measure the luck of."""

    template: Play
    ahead: Positions
    stored: Callable[[list[int]], dict[int, Record]]  # of these seeds, those already played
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
        # Batches shrink towards the end, so that the workers finish together.
        size = min(self.batch, 1 + len(self.ahead) // (2 * slots))
        if self.returned:
            count = min(self.batch, len(self.returned))
            return [heapq.heappop(self.returned) for _ in range(count)]
        taken, self.ahead = self.ahead[:size], self.ahead[size:]
        return list(taken.tolist())


@dataclass(frozen=True)
class Outcome:
    lineup: int
    positions: list[int]  # of the records, in step
    records: list[Record]
    fault: Fault | None = None
    fault_position: int = 0
    luck: dict[int, Luck] = field(default_factory=dict)  # by seed


class Schedule:
    def __init__(
        self,
        executor: Executor,
        watchdog: Watchdog,
        seeds: NDArray[np.int64],
        backlogs: Sequence[Backlog],
    ) -> None:
        self._executor, self._watchdog, self._seeds = executor, watchdog, seeds
        self._backlogs = {backlog.template.lineup: backlog for backlog in backlogs}
        self._flying: dict[int, list[int]] = {}

    def outcomes(self) -> Iterator[list[Outcome]]:
        """Batches as they finish. A game with a fault is not played again unless `again` asks."""
        while self._fill():
            finished = [self._outcome(*each) for each in self._executor.collect()]
            self._fill()  # before storing, so that no worker waits on the disk
            yield finished

    def close(self) -> None:
        self._executor.cancel()

    def again(self, lineup: int, position: int) -> None:
        heapq.heappush(self._backlogs[lineup].returned, position)

    def drop(self, lineup: int) -> None:
        if lineup in self._backlogs:
            self._backlogs[lineup].dropped = True

    def _fill(self) -> bool:
        # A spare task for each slot hides the round trip.
        while len(self._flying) < 2 * self._executor.slots and (backlog := self._next()):
            positions = backlog.take(self._executor.slots)
            seeds = self._seeds[positions].tolist()
            task = replace(
                backlog.template,
                seeds=seeds,
                stored=backlog.stored(seeds),
                most_seconds=3 * self._executor.batch_seconds,
            )
            self._flying[id(task)] = positions
            self._executor.submit(task, self._watchdog)
        return bool(self._flying)

    def _next(self) -> Backlog | None:
        """Two lineups at a time, in step: pairs finish in order, and few policies are loaded."""
        waiting = [
            (index // 2, first, index, backlog)
            for index, backlog in enumerate(self._backlogs.values())
            if (first := backlog.first()) is not None
        ]
        return min(waiting)[-1] if waiting else None

    def _outcome(self, task: Task, result: Played | Fault) -> Outcome:
        assert isinstance(task, Play)
        positions, backlog = self._flying.pop(id(task)), self._backlogs[task.lineup]
        played = Played([], 0.0, result) if isinstance(result, Fault) else result
        done = len(played.records)
        if done:
            fitting = int(self._executor.batch_seconds * done / max(played.seconds, 1e-6))
            backlog.batch = max(1, min(fitting, 4 * backlog.batch, _LARGEST_BATCH))
        rest, fault, at = positions[done:], played.fault, 0
        if fault:
            index = task.seeds.index(fault.seed) if fault.seed in task.seeds[done:] else done
            fault, at = replace(fault, seed=task.seeds[index]), rest.pop(index - done)
        for position in rest:
            heapq.heappush(backlog.returned, position)
        return Outcome(task.lineup, positions[:done], played.records, fault, at, played.luck)
