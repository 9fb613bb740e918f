"""Waits for a policy that is async, or whose service is down. This one does nothing meanwhile."""

from __future__ import annotations

import time
from collections.abc import Callable, Coroutine
from typing import Any

from arena.errors import Unavailable
from arena.hosts.faults import OutOfTime
from arena.hosts.outages import Outages
from arena.hosts.pulse import WAITS

Around = Callable[[Callable[..., Any]], Callable[..., Any]]
TICK_SECONDS = 0.1


class Waiter:
    is_lane = False

    def __init__(self, pulse: memoryview, outages: Outages | None = None) -> None:
        self._pulse, self.outages = pulse, outages or Outages(pulse)
        self.took = 0.0  # the seconds that the last answer is to be charged

    def answer(self, act: Coroutine[Any, Any, Any], around: Around, allowed: float = 0.0) -> Any:
        """Raises OutOfTime after `allowed` seconds, unless that is 0."""
        from arena.hosts.waiting import begin  # asyncio is slow to import

        timeout = self.outages.timeout
        task = begin(act, around)
        self.took = self._wait(task, allowed or timeout)
        if not task.done():
            task.cancel()
            raise (
                OutOfTime if allowed else Unavailable(f"no reply in {timeout:g} s (see --timeout)")
            )
        action, error = task.result()
        if error:
            raise error
        return action

    def sleep(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._pulse[WAITS] += 1
            time.sleep(min(left, TICK_SECONDS))

    def _wait(self, task: Any, most: float) -> float:
        """Until it is done, or has had `most` seconds. Returns the seconds that it has had."""
        from arena.hosts.waiting import run_loop

        started = time.perf_counter()
        task.add_done_callback(lambda _: task.get_loop().stop())
        while not task.done() and time.perf_counter() - started < most:
            self._pulse[WAITS] += 1
            run_loop(TICK_SECONDS)
        return time.perf_counter() - started
