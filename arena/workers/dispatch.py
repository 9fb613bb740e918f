"""Shares one executor among any number of callers, and gives each its own results."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from arena.hosts.faults import Fault
from arena.play.records import MOST_CLOCK_SCALE, Limits
from arena.play.tasks import Task
from arena.workers.pool import Executor, Unplayable, Watchdog

_DEFAULT_TIMEOUT = 60.0
_BACKSTOP_SECONDS = 1.0


class Dispatcher:
    """`meanwhile` is called while a caller waits for its tasks, so that others can carry on."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.meanwhile: Callable[[], None] = lambda: None
        self._receivers: dict[int, Callable[[Any], None]] = {}  # by the identity of the task

    @property
    def has_room(self) -> bool:
        return len(self._receivers) < self.executor.tasks_a_slot * self.executor.slots

    def submit(self, task: Task, watchdog: Watchdog, receive: Callable[[Any], None]) -> None:
        """`receive` gets its result or a Fault; or else `Unplayable`."""
        self._receivers[id(task)] = receive
        self.executor.submit(task, watchdog)

    def wait(self) -> None:
        """For a moment, and then hands out whatever has finished."""
        for task, result in self.executor.collect():
            self._receivers.pop(id(task))(result)

    def let_others_on(self) -> None:
        """For a caller that waits for something else than its tasks."""
        if self._receivers:
            self.wait()
        self.meanwhile()

    def cancel(self, tasks: Collection[int]) -> None:
        """By their identities."""
        self.executor.cancel({each for each in tasks if self._receivers.pop(each, None)})

    def run_all(self, tasks: Sequence[Task], watchdog: Watchdog) -> list[Any]:
        """Their results, in order. One whose worker a signal kills gets a second try."""
        tasks, results = list(map(copy.copy, tasks)), dict[int, Any]()

        def receive(index: int, retried: bool, result: Any) -> None:
            if isinstance(result, Fault) and result.kind == "killed" and not retried:
                self.submit(tasks[index], watchdog, functools.partial(receive, index, True))
            else:
                results[index] = result

        try:
            for index, task in enumerate(tasks):
                self.submit(task, watchdog, functools.partial(receive, index, False))
            while len(results) < len(tasks):
                self.wait()
                if errors := [it for it in results.values() if isinstance(it, Unplayable)]:
                    raise errors[0]
                self.meanwhile()
        finally:
            self.cancel(list(map(id, tasks)))
        return [results[index] for index in range(len(tasks))]


@dataclass(frozen=True)
class Workers:
    """A dispatcher, with the `--timeout` and the `--memory` of one request."""

    dispatcher: Dispatcher
    timeout: float | None = None
    memory: int | None = None

    def run(self, tasks: Sequence[Task], limits: Limits | None = None) -> list[Any]:
        """Each task's result or fault. `limits` add the time that they allow to the timeout."""
        return self.dispatcher.run_all(tasks, self.watchdog(limits))

    def watchdog(self, limits: Limits | None = None) -> Watchdog:
        """Where the referee interrupts a move itself, this waits a moment longer."""
        backstop = _BACKSTOP_SECONDS if limits and self.patience(limits) else 0.0
        return Watchdog(self._timeout(limits) + backstop, self.memory, self.timeout)

    def patience(self, limits: Limits) -> float | None:
        """After how long the referee interrupts a move, in a run that will go on without it."""
        return None if limits.forfeit is None else self._timeout(limits)

    def _timeout(self, limits: Limits | None) -> float:
        thinking = 0.0
        if limits and limits.clock:
            periods = 3 if limits.clock_moves else 1  # Time that is saved carries over.
            thinking = periods * limits.clock[0] + 100 * limits.clock[1]
        elif limits and limits.time_ms:
            thinking = 2 * limits.time_ms / 1000
        if limits and limits.reference_speed:
            thinking *= MOST_CLOCK_SCALE
        return self.timeout or _DEFAULT_TIMEOUT + thinking
