"""Cuts the games still to be played into batches, and submits them when asked."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.coordinator.shares import Share
from arena.hosts.faults import Fault
from arena.hosts.inputs import Input
from arena.play.playing import Play, Played
from arena.play.records import Machine, Record
from arena.seeds.ranges import MAX_SEEDS
from arena.workers.dispatch import Dispatcher
from arena.workers.lane_pool import Unsaved
from arena.workers.pool import Unplayable, Watchdog

_LARGEST_BATCH = 2_000

Positions = NDArray[np.int64]  # indices into the cohort


@dataclass(kw_only=True)
class Backlog:
    """The games that one lineup still has to play.

    Groups take turns, so that a worker needs few policies at a time. Within a group the lineups go
    in step, so that whole blocks finish in the order of the cohort.
    """

    lineup: int
    group: int
    task: Callable[[list[int]], Play]  # for these seeds
    ahead: Positions
    turn: int = MAX_SEEDS  # the seeds that its group plays before the next has its turn
    returned: list[int] = field(default_factory=list)  # a heap, from batches that were cut short
    rows: int = 1  # the games that its policy plays in step
    alone: set[int] = field(default_factory=set)  # positions to play singly, to trace a fault
    batch: int = 1
    seconds_a_game: float | None = None
    dropped: bool = False

    def first(self) -> int | None:
        if self.dropped:
            return None
        if self.returned:
            return self.returned[0]
        return int(self.ahead[0]) if len(self.ahead) else None

    def take(self, slots: int) -> list[int]:
        if self.returned:
            count = min(self._whole_rows(self.batch), len(self.returned))
            count = 1 if self.alone else count
            return [heapq.heappop(self.returned) for _ in range(count)]
        # Batches shrink towards the end, so that the workers finish together.
        size = self._whole_rows(min(self.batch, 1 + len(self.ahead) // (2 * slots)))
        size = min(size, self.turn - int(self.ahead[0]) % self.turn)
        taken, self.ahead = self.ahead[:size], self.ahead[size:]
        return list(taken.tolist())

    def _whole_rows(self, games: int) -> int:
        return -(-games // self.rows) * self.rows


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What came of one task."""

    lineup: int
    positions: list[int]  # of the records, in step
    records: list[Record]
    fault: Fault | None = None
    fault_position: int = 0
    forfeited: Record | None = None
    later_faults: Sequence[Fault] = ()
    inputs: Sequence[Input] = ()
    libraries: Sequence[str] = ()
    machine: Machine | None = None
    paid: Mapping[str, float] = field(default_factory=dict)


class Schedule:
    """A game with a fault is not played again unless `again` asks."""

    has_own_worker = False

    def __init__(
        self,
        dispatcher: Dispatcher,
        watchdog: Watchdog,
        seeds: NDArray[np.int64],
        backlogs: Sequence[Backlog],
    ) -> None:
        self._dispatcher, self._watchdog, self._seeds = dispatcher, watchdog, seeds
        self._executor = dispatcher.executor
        self._backlogs = {backlog.lineup: backlog for backlog in backlogs}
        self._finished: list[Batch] = []
        self._error: Unplayable | None = None
        self.is_held = False  # if so, it begins nothing more
        self.flying: set[int] = set()  # the identities of its tasks that are under way
        # A heap of (turn, group, first position, lineup). A backlog gets a new entry whenever its
        # first position changes, and the outdated entries are skipped as they come up.
        self._queue: list[tuple[int, int, int, int]] = []
        for backlog in backlogs:
            self._enqueue(backlog)

    @property
    def is_done(self) -> bool:
        return not (self.flying or self._finished or self._error or self._has_batch())

    @property
    def has_more(self) -> bool:
        """Whether it wants one of the shared workers."""
        return not (self.is_held or self.has_own_worker) and self._has_batch()

    @property
    def is_quiet(self) -> bool:
        """Whether nothing that has been paid for is still to come."""
        return not (self.flying or self._finished)

    def tend(self) -> None:
        """Called whenever all that it has given is stored."""

    def wait(self) -> None:
        self._dispatcher.wait()

    def take_unsaved(self) -> Unsaved:
        return Unsaved()

    def _has_batch(self) -> bool:
        while self._queue and self._backlogs[self._queue[0][3]].first() != self._queue[0][2]:
            heapq.heappop(self._queue)
        return bool(self._queue)

    def submit(self, share: Share) -> None:
        """Its next batch, which it must have. The time that this takes is added to `share`."""
        backlog = self._backlogs[heapq.heappop(self._queue)[3]]
        positions = backlog.take(self._executor.slots)
        self._enqueue(backlog)
        task = backlog.task(self._seeds[positions].tolist())
        task.most_seconds = 3 * self._executor.batch_seconds
        self.flying.add(id(task))
        pace = backlog.seconds_a_game
        expected = self._executor.batch_seconds if pace is None else pace * len(positions)
        share.seconds += expected

        def receive(result: Played | Fault | Unplayable) -> None:
            self.flying.remove(id(task))
            if isinstance(result, Unplayable):
                self._error = result
                return
            played = self._lost(result) if isinstance(result, Fault) else result
            share.seconds += played.seconds - expected
            self._receive(task, backlog, positions, played)

        self._dispatcher.submit(task, self._watchdog, receive)

    def take_finished(self) -> list[Batch]:
        if self._error:
            raise self._error
        finished, self._finished = self._finished, []
        return finished

    def close(self) -> None:
        self._queue.clear()
        self._dispatcher.cancel(self.flying)

    def again(self, lineup: int, position: int) -> None:
        self._give_back(self._backlogs[lineup], [position])

    def drop(self, lineup: int) -> None:
        if lineup in self._backlogs:
            self._backlogs[lineup].dropped = True

    def _enqueue(self, backlog: Backlog) -> None:
        if (first := backlog.first()) is not None:
            turn = first // backlog.turn  # Every other one goes backwards, which cancels a drift.
            heapq.heappush(self._queue, (turn, (-1) ** turn * backlog.group, first, backlog.lineup))

    def _give_back(self, backlog: Backlog, positions: list[int]) -> None:
        for position in positions:
            heapq.heappush(backlog.returned, position)
        if positions:
            self._enqueue(backlog)

    def _lost(self, fault: Fault) -> Played:
        """What stands for a batch that went with its worker."""
        is_hung = fault.kind == "hang"
        return Played(
            [], self._watchdog.timeout if is_hung else self._executor.batch_seconds, fault
        )

    def _receive(self, task: Play, backlog: Backlog, positions: list[int], played: Played) -> None:
        if done := len(played.records):
            backlog.seconds_a_game = played.seconds / done
            fitting = int(self._executor.batch_seconds * done / max(played.seconds, 1e-6))
            backlog.batch = max(1, min(fitting, 4 * backlog.batch, _LARGEST_BATCH))
        rest, fault, fault_position = dict(zip(task.seeds, positions, strict=True)), played.fault, 0
        finished = [rest.pop(record.seed) for record in played.records]
        backlog.alone.difference_update(positions)
        if fault and backlog.rows > 1 and len(positions) > 1 and fault.kind != "changed":
            backlog.alone.update(rest.values())  # Any game of the batch may be its cause.
            fault = None
        if fault:
            seed = fault.seed if fault.seed in rest else next(iter(rest))
            fault, fault_position = replace(fault, seed=seed), rest.pop(seed)
        self._give_back(backlog, list(rest.values()))
        batch = Batch(
            lineup=backlog.lineup,
            positions=finished,
            records=played.records,
            fault=fault,
            fault_position=fault_position,
            forfeited=played.forfeited,
            later_faults=played.later_faults,
            inputs=played.inputs,
            libraries=played.libraries,
            machine=played.machine,
            paid=played.paid,
        )
        self._finished.append(batch)
