"""A server's executor: the cluster while it has workers, and otherwise this machine."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from arena.play.tasks import Task
from arena.workers.cluster import Cluster, Lost
from arena.workers.pool import Executor, LocalPool, Unplayable, Watchdog

_RECONNECT_SECONDS = 5.0


class ClusterWithStandby:
    """`local` also takes any task that no worker of the cluster can run, so that no run starves."""

    def __init__(self, address: str, local: LocalPool, notify: Callable[[str], None]) -> None:
        self._address, self._local, self._notify = address, local, notify
        self._cluster: Cluster | None = self._connect()
        self._is_manned = self._was_used = False
        self._away: dict[int, tuple[Task, Watchdog]] = {}  # on the cluster, by their identities
        self._connector = ThreadPoolExecutor(1)  # To reach a scheduler that is down takes long.
        self._connecting: Future[Cluster] | None = None
        self._tried = 0.0
        self._look()

    @property
    def _main(self) -> Executor:
        return self._cluster if self._cluster and self._is_manned else self._local

    @property
    def slots(self) -> int:
        return self._main.slots

    @property
    def batch_seconds(self) -> float:
        return self._main.batch_seconds

    @property
    def tasks_a_slot(self) -> int:
        return self._main.tasks_a_slot

    @property
    def uniform(self) -> bool:
        try:
            return self._main.uniform
        except OSError:
            return False

    def submit(self, task: Task, watchdog: Watchdog) -> None:
        if self._main is not self._local:
            self._away[id(task)], self._was_used = (task, watchdog), True
        try:
            self._main.submit(task, watchdog)
        except Lost:
            self._lose()

    def collect(self) -> list[tuple[Task, Any]]:
        self._look()
        finished = []
        try:
            results = self._cluster.collect() if self._cluster and self._away else []
        except Lost:
            self._lose()
            results = []
        for task, result in results:
            sent = self._away.pop(id(task))
            if isinstance(result, Unplayable):
                self._local.submit(*sent)
            else:
                finished.append((task, result))
        return finished + (self._local.collect() if self._local.is_busy else [])

    def cancel(self, tasks: Collection[int]) -> None:
        self._local.cancel(tasks)
        if (away := {each for each in tasks if self._away.pop(each, None)}) and self._cluster:
            self._cluster.cancel(away)

    def rest(self) -> None:
        """While nothing is under way."""
        self._look()
        if self._cluster and self._was_used:
            self._cluster.forget()
        self._was_used = False

    def close(self) -> None:
        self._connector.shutdown(wait=False)
        if self._cluster:
            self._cluster.close()

    def _connect(self) -> Cluster:
        return Cluster(self._address, self._notify, patience=math.inf)

    def _look(self) -> None:
        if self._cluster is None:
            self._reconnect()
            return
        try:
            is_manned = self._cluster.has_workers
        except Lost:
            self._lose()
            return
        if is_manned != self._is_manned:
            self._is_manned = is_manned
            where = "the cluster" if is_manned else "this machine, until a worker joins"
            self._notify(f"Playing on {where}.")
        if not is_manned:
            self._bring_home()

    def _lose(self) -> None:
        self._notify(f"The scheduler at {self._address} has gone. Playing here until it is back.")
        self._bring_home()
        if self._cluster:
            self._cluster.close()
        self._cluster, self._is_manned = None, False

    def _bring_home(self) -> None:
        away, self._away = self._away, {}
        if self._cluster and away:
            self._cluster.cancel(away.keys())
        for sent in away.values():
            self._local.submit(*sent)

    def _reconnect(self) -> None:
        if self._connecting and self._connecting.done():
            self._cluster = None if self._connecting.exception() else self._connecting.result()
            self._connecting, self._tried = None, time.monotonic()
        elif not self._connecting and time.monotonic() - self._tried > _RECONNECT_SECONDS:
            self._connecting = self._connector.submit(self._connect)
