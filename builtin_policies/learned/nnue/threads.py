"""Shares tasks that release the GIL among the cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

Task = Callable[[], object]
MOST_THREADS = 16  # a batch has only about twenty games to share


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """The caller's own thread is one of the `count`."""

    def __init__(self, count: int) -> None:
        self._others = min(count, MOST_THREADS) - 1
        self._pool = ThreadPoolExecutor(max(self._others, 1))

    def run(self, tasks: Iterable[Task]) -> None:
        """Each task is drawn only when a thread is free for it. Returns when all are done."""
        remaining, lock = iter(tasks), threading.Lock()

        def draw() -> Task | None:
            with lock:
                return next(remaining, None)

        def work() -> None:
            while task := draw():
                task()

        others = [self._pool.submit(work) for _ in range(self._others)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
