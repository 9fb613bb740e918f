"""The executor that plays on a Dask cluster. Only the coordinator touches the store."""

from __future__ import annotations

import contextlib
import logging
import time
import uuid
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Security

from arena.errors import InputError
from arena.play.tasks import Task, recipes_of
from arena.specs.recipe import File
from arena.workers import dask_worker
from arena.workers.pool import Watchdog

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 600.0
_RESUBMISSIONS = 5


class Cluster:
    batch_seconds = 2.0
    # An adaptive cluster grows only while its queue would take over 5 s a thread to clear.
    tasks_a_slot = 8

    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        self._address = address
        if address.startswith(("tls:", "wss:")) and not _has_certificates():
            raise InputError(
                f"{address} needs TLS certificates. Name them in Dask's configuration, under"
                " distributed.comm.tls, or use a tcp:// address on a network that you trust."
            )
        # Dask's client logs a traceback for each call that fails. Arena says once what went wrong.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        logging.getLogger("distributed.batched").setLevel(logging.CRITICAL + 1)
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). Start one with `dask"
                " scheduler`, and give its address, such as tcp://127.0.0.1:8786."
            ) from None
        self._token, self._version = uuid.uuid4().hex, dask_worker.own_version()
        self._flying: dict[Any, tuple[Task, Watchdog, int]] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._contents: dict[str, Any] = {}  # futures, by the hash of the file that each holds
        self._slots, self._counted, self._last_manned = 0, 0.0, time.monotonic()
        self._count_workers()
        if not self._slots:
            notify(f"Waiting for a worker. Start one with: dask worker {address}")

    @property
    def slots(self) -> int:
        return max(1, self._slots)

    @property
    def uniform(self) -> bool:
        return len(set(self._client.run(dask_worker.machine, on_error="ignore").values())) <= 1

    def submit(self, task: Task, watchdog: Watchdog, attempt: int = 0) -> None:
        files = {file.sha256: file for recipe in recipes_of(task) for file in recipe.all_files()}
        job = dask_worker.Job(self._token, self._version, task, watchdog)
        contents = {sha256: self._send(file) for sha256, file in files.items()}
        future = self._client.submit(
            dask_worker.run, job, contents, key=f"arena-{uuid.uuid4().hex}"
        )
        self._flying[future] = (task, watchdog, attempt)
        future.add_done_callback(self._finished.put)

    def collect(self) -> list[tuple[Task, Any]]:
        self._count_workers()
        futures = []
        with contextlib.suppress(Empty):
            futures.append(self._finished.get(timeout=0.1))
            while True:
                futures.append(self._finished.get_nowait())
        return [
            each for future in futures if future in self._flying and (each := self._result(future))
        ]

    def cancel(self, tasks: Collection[int]) -> None:
        futures = [future for future, (task, *_) in self._flying.items() if id(task) in tasks]
        for future in futures:
            del self._flying[future]
        if futures:
            with contextlib.suppress(Exception):  # The scheduler may be what has gone.
                self._client.cancel(futures)

    def close(self) -> None:
        # The supervisors see for themselves that their coordinator has left.
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)

    def _send(self, file: File) -> Any:
        """A file goes to the scheduler once. It stays there, so a lost worker loses nothing."""
        if file.sha256 not in self._contents:
            key = f"arena-file-{file.sha256}-{self._token}"
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of its size
                self._contents[file.sha256] = self._client.submit(bytes, _read(file), key=key)
        return self._contents[file.sha256]

    def _result(self, future: Any) -> tuple[Task, Any] | None:
        task, watchdog, attempt = self._flying.pop(future)
        try:
            result: Any = future.result()
        except InputError:
            raise
        except Exception as error:
            # Policies run in processes of their own, so this is the cluster's trouble, not theirs.
            if self._client.status != "running":
                raise self._lost("the scheduler has gone") from None
            if attempt >= _RESUBMISSIONS:
                advice = "Check that every worker has this version of Arena"
                raise self._lost(f"{type(error).__name__}: {error}. {advice}") from None
            self.submit(task, watchdog, attempt + 1)
            return None
        return task, result

    def _count_workers(self) -> None:
        now = time.monotonic()
        if now - self._counted < 1:
            return
        if self._client.status != "running":
            raise self._lost("the scheduler has gone")
        try:
            self._slots, self._counted = sum(self._client.nthreads().values()), now
        except OSError:
            raise self._lost("the scheduler has gone") from None
        if self._slots:
            self._last_manned = now
        elif now - self._last_manned > _WORKER_WAIT_SECONDS:
            raise self._lost(f"it has had no workers for {_WORKER_WAIT_SECONDS:g} s")

    def _lost(self, why: str) -> InputError:
        return InputError(
            f"The cluster at {self._address} cannot play: {why}. Finished games are kept: repeat"
            " the command to carry on."
        )


def _has_certificates() -> bool:
    try:
        security: Any = Security()  # type: ignore[no-untyped-call]
        return security.get_connection_args("client")["ssl_context"] is not None
    except OSError as error:
        raise InputError(f"Cannot load Dask's TLS certificates: {error}. Check them.") from None


def _read(file: File) -> bytes:
    if not file.unchanged():
        raise InputError(f"{file.path} changed during the run. Restore it, or start again.")
    return Path(file.path).read_bytes()
