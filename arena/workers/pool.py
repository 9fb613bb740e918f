"""The executor interface, and the pool of local worker processes that implements it."""

from __future__ import annotations

import itertools
import os
import time
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Protocol

from msgspec.structs import replace

from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.play.playing import Played
from arena.play.tasks import Task
from arena.plugin.credentials import scrubbed
from arena.workers.process import WorkerProcess

POLL_SECONDS = 0.05
_MEMORY_POLL_SECONDS = 0.2
_SHOWN_OUTPUT_BYTES = 2**16


@dataclass(frozen=True)
class Watchdog:
    """When a worker is given up on."""

    timeout: float
    memory_mb: int | None = None
    wait_seconds: float | None = None  # for a policy's service, if not the usual

    @property
    def to_build(self) -> float:
        """Loading libraries and weights may take longer than any move."""
        return max(15.0, 3 * self.timeout)


class Unplayable(InputError):
    """In place of a task's result: no worker can run it. That is no fault of a policy."""


class Executor(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks it runs at once."""

    @property
    def batch_seconds(self) -> float:
        """How long a task should last, for the cost of sending it not to count."""

    @property
    def tasks_a_slot(self) -> int:
        """How many tasks to keep submitted for each slot."""

    @property
    def uniform(self) -> bool:
        """Whether its workers are on like machines, so that a time budget means one thing."""

    def submit(self, task: Task, watchdog: Watchdog) -> None: ...

    def collect(self) -> list[tuple[Task, Any]]:
        """Wait a moment, and return the tasks that have finished, each with its result or Fault."""

    def cancel(self, tasks: Collection[int]) -> None:
        """Drop the unfinished tasks that have these identities."""

    def close(self) -> None: ...


class LocalPool:
    """Starts workers as tasks need them, and replaces one that has had a fault.

    `on_output` is given the start of what policies print, since people debug that way.
    """

    batch_seconds = 0.1
    tasks_a_slot = 2  # the spare one hides the round trip
    uniform = True

    def __init__(self, slots: int, on_output: Callable[[str], None]) -> None:
        self.slots, self._on_output = slots, on_output
        self._workers: list[WorkerProcess] = []
        self._watchdogs: dict[WorkerProcess, Watchdog] = {}
        self._queue: deque[tuple[Task, Watchdog]] = deque()
        self._looked = self._weighed = time.monotonic()
        self._shown = 0
        self._lanes: list[set[int]] = []  # the cores for each worker, if they are pinned
        self._lane_of: dict[WorkerProcess, int] = {}

    @property
    def is_busy(self) -> bool:
        return any(each.task for each in self._workers)

    def submit(self, task: Task, watchdog: Watchdog) -> None:
        if not self.is_busy:  # Nothing has grown meanwhile.
            self._weighed = time.monotonic()
        self._queue.append((task, watchdog))
        self._dispatch()

    def start(self, count: int) -> None:
        """Have some workers load now, while the caller does."""
        while len(self._workers) < min(count, self.slots):
            self._hire()

    def pin(self, threads: int) -> None:
        """Give each worker so many cores, which its programs inherit. Idle ones are replaced."""
        if not hasattr(os, "sched_setaffinity"):
            raise InputError("This system cannot pin processes to cores. Leave out --affinity.")
        cores = itertools.cycle(sorted(os.sched_getaffinity(0)))
        lanes = [set(itertools.islice(cores, threads)) for _ in range(self.slots)]
        if lanes != self._lanes:
            self._lanes = lanes
            self._lane_of.clear()
            for worker in [each for each in self._workers if each.task is None]:
                self._dismiss(worker)

    def collect(self, seconds: float = POLL_SECONDS) -> list[tuple[Task, Any]]:
        busy = [worker for worker in self._workers if worker.task is not None]
        sources: list[Any] = [each for w in busy for each in (w.connection, w.output)]
        ready = wait(sources, seconds)
        now = time.monotonic()
        # A pause of the coordinator, as under Ctrl-Z, is not held against the workers.
        elapsed, self._looked = min(now - self._looked, 0.5), now
        weigh = now - self._weighed > _MEMORY_POLL_SECONDS
        if weigh:
            self._weighed = now
        finished = []
        for worker in busy:
            if worker.output in ready:
                self._show(worker.read_output())
            if worker.connection in ready:
                result = self._receive(worker)
            elif (result := self._inspect(worker, elapsed, weigh)) is None:
                continue
            assert worker.task is not None
            finished.append((worker.task, result))
            worker.task = None
            if isinstance(result, Fault) or (isinstance(result, Played) and result.spoils_worker):
                self._dismiss(worker)
        self._dispatch()
        return finished

    def cancel(self, tasks: Collection[int]) -> None:
        self._queue = deque(each for each in self._queue if id(each[0]) not in tasks)
        for worker in [each for each in self._workers if id(each.task) in tasks]:
            self._dismiss(worker)
        self._dispatch()

    def close(self) -> None:
        self._queue.clear()
        self.cancel({id(each.task) for each in self._workers if each.task is not None})
        try:
            for worker in self._workers:
                worker.send(None)
            deadline = time.monotonic() + 1
            for worker in self._workers:
                # `wait` would double its sleeps, and so take up to twice as long as the worker.
                while worker.process.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.001)
                self._show(worker.read_output())
        finally:
            for worker in self._workers[:]:
                self._dismiss(worker)

    def _dispatch(self) -> None:
        while self._queue and sum(each.task is not None for each in self._workers) < self.slots:
            worker = (
                next((each for each in self._workers if each.task is None), None) or self._hire()
            )
            task, watchdog = self._queue.popleft()
            self._watchdogs[worker] = watchdog
            worker.send(task, watchdog.memory_mb, watchdog.wait_seconds)

    def _hire(self) -> WorkerProcess:
        lane = min(set(range(len(self._lanes))) - set(self._lane_of.values()), default=None)
        worker = WorkerProcess([] if lane is None else sorted(self._lanes[lane]))
        self._workers.append(worker)
        if lane is not None:
            self._lane_of[worker] = lane
        return worker

    def _receive(self, worker: WorkerProcess) -> Any:
        try:
            result = worker.connection.recv()
        except (EOFError, OSError):
            return worker.death()
        self._show(worker.read_output())
        if isinstance(result, Played) and result.fault:
            result.fault = _with_output(result.fault, worker.tail)
        return _with_output(result, worker.tail) if isinstance(result, Fault) else result

    def _inspect(self, worker: WorkerProcess, elapsed: float, weigh: bool) -> Fault | None:
        watchdog = self._watchdogs[worker]
        if worker.process.poll() is not None:
            return worker.death()
        deadline = watchdog.to_build if worker.building else watchdog.timeout
        if worker.still_for(elapsed) > deadline:
            return worker.fault("hang", f"gave no answer within {deadline:g} s (see --timeout)")
        if weigh and (used := worker.excess_memory(watchdog.memory_mb)):
            return worker.fault("memory", f"took {used >> 20:,} MB of memory (see --memory)")
        return None

    def _dismiss(self, worker: WorkerProcess) -> None:
        self._workers.remove(worker)
        self._watchdogs.pop(worker, None)
        self._lane_of.pop(worker, None)
        worker.kill()

    def _show(self, output: bytes) -> None:
        if not output or self._shown > _SHOWN_OUTPUT_BYTES:
            return
        self._shown += len(output)
        self._on_output(scrubbed(output.decode(errors="replace")))
        if self._shown > _SHOWN_OUTPUT_BYTES:
            self._on_output("\n(Further output from the workers is not shown.)\n")


def _with_output(fault: Fault, tail: bytes) -> Fault:
    if not tail:
        return fault
    output = scrubbed(tail.decode(errors="replace"))
    return replace(fault, detail=f"{fault.detail}Last output:\n{output}")
