"""The executor that plays on a Dask cluster. Only the coordinator touches the store."""

from __future__ import annotations

import contextlib
import logging
import time
import uuid
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Security

from arena.errors import InputError
from arena.play.machines import processor
from arena.play.playing import Play
from arena.play.tasks import Task, recipes_of
from arena.specs.recipe import File
from arena.workers import dask_worker
from arena.workers.pool import Unplayable, Watchdog

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 600.0
_RESUBMISSIONS = 5


class Lost(InputError):
    """The cluster as a whole cannot play."""


@dataclass(frozen=True)
class _Sent:
    task: Task
    watchdog: Watchdog
    attempt: int = 0
    workers: frozenset[str] | None = None  # if only these may run it


class Cluster:
    """A worker that cannot build a task's components is passed over, while any other can."""

    batch_seconds = 2.0
    # An adaptive cluster grows only while its queue would take over 5 s a thread to clear.
    tasks_a_slot = 8

    def __init__(
        self, address: str, notify: Callable[[str], None], patience: float = _WORKER_WAIT_SECONDS
    ) -> None:
        """It is lost once it has had no workers for `patience` seconds."""
        self._address, self._notify, self._patience = address, notify, patience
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
            raise Lost(
                f"No Dask scheduler answers at {address} ({error}). Start one with `dask"
                " scheduler`, and give its address, such as tcp://127.0.0.1:8786."
            ) from None
        self._token, self._version = uuid.uuid4().hex, dask_worker.own_version()
        self._flying: dict[Any, _Sent] = {}
        self._unplayable: list[tuple[Task, Any]] = []
        self._unfit: dict[object, dict[str, str]] = {}  # by components and worker: the reason
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._contents: dict[str, Any] = {}  # futures, by the hash of the file that each holds
        self._threads: dict[str, int] = {}  # by the address of each worker
        self._counted, self._last_manned = 0.0, time.monotonic()
        self._count_workers()
        if not self._threads:
            notify(f"The cluster has no workers yet. Start one with: dask worker {address}")

    @property
    def has_workers(self) -> bool:
        self._count_workers()
        return bool(self._threads)

    @property
    def slots(self) -> int:
        return max(1, sum(self._threads.values()))

    @property
    def uniform(self) -> bool:
        return len(set(self._client.run(processor, on_error="ignore").values())) <= 1

    def submit(self, task: Task, watchdog: Watchdog) -> None:
        self._submit(_Sent(task, watchdog))

    def _submit(self, sent: _Sent) -> None:
        task = sent.task
        unfit = self._unfit.get(_components(task), {})
        workers = frozenset(self._threads.keys() - unfit) if unfit else None
        try:
            if workers is not None and not workers:
                raise InputError(next(reversed(unfit.values())))
            files = {it.sha256: it for recipe in recipes_of(task) for it in recipe.all_files()}
            contents = {sha256: self._send(file) for sha256, file in files.items()}
            future = self._client.submit(
                dask_worker.run,
                dask_worker.Job(self._token, self._version, task, sent.watchdog),
                contents,
                key=f"arena-{uuid.uuid4().hex}",
                workers=workers and sorted(workers),
                # A run can do nothing until its checks are answered.
                priority=0 if isinstance(task, Play) and task.key else 1,
            )
        except InputError as error:
            self._unplayable.append((task, Unplayable(str(error))))
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost("the scheduler has gone") from None
        else:
            self._flying[future] = replace(sent, workers=workers)
            future.add_done_callback(self._finished.put)

    def collect(self) -> list[tuple[Task, Any]]:
        self._count_workers()
        futures = []
        with contextlib.suppress(Empty):
            futures.append(self._finished.get(timeout=0.1))
            while True:
                futures.append(self._finished.get_nowait())
        results = [it for each in futures if each in self._flying and (it := self._result(each))]
        unplayable, self._unplayable = self._unplayable, []
        return [*results, *unplayable]

    def cancel(self, tasks: Collection[int]) -> None:
        self._unplayable = [each for each in self._unplayable if id(each[0]) not in tasks]
        futures = [future for future, sent in self._flying.items() if id(sent.task) in tasks]
        for future in futures:
            del self._flying[future]
        if futures:
            with contextlib.suppress(Exception):  # The scheduler may be what has gone.
                self._client.cancel(futures)

    def forget(self) -> None:
        """While nothing is under way: frees the files that were sent, and forgives workers."""
        self._contents.clear()
        self._unfit.clear()
        self._token = uuid.uuid4().hex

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
        sent = self._flying.pop(future)
        try:
            result: Any = future.result()
        except Exception as error:
            # Policies run in processes of their own, so this is the cluster's trouble, not theirs.
            if self._client.status != "running":
                raise self._lost("the scheduler has gone") from None
            if sent.attempt >= _RESUBMISSIONS:
                advice = "Check that every worker has this version of Arena"
                lost = self._lost(f"{type(error).__name__}: {error}. {advice}")
                return sent.task, Unplayable(str(lost))
            self._submit(replace(sent, attempt=sent.attempt + 1))
            return None
        if not isinstance(result, dask_worker.Unfit):
            return sent.task, result
        unfit = self._unfit.setdefault(_components(sent.task), {})
        is_news = result.address not in unfit
        unfit[result.address] = result.reason
        if is_news and self._threads.keys() - unfit:
            self._notify(f"A worker is passed over: {result.reason}")
        self._submit(sent)
        return None

    def _count_workers(self) -> None:
        now = time.monotonic()
        if now - self._counted < 1:
            return
        if self._client.status != "running":
            raise self._lost("the scheduler has gone")
        try:
            self._threads, self._counted = self._client.nthreads(), now
        except OSError:
            raise self._lost("the scheduler has gone") from None
        if self._threads:
            self._last_manned = now
        elif now - self._last_manned > self._patience:
            raise self._lost(f"it has had no workers for {self._patience:g} s")
        for sent in list(self._flying.values()):
            if sent.workers and sent.workers.isdisjoint(self._threads):  # All of them have left.
                self.cancel({id(sent.task)})
                self._submit(sent)

    def _lost(self, why: str) -> Lost:
        return Lost(
            f"The cluster at {self._address} cannot play: {why}. Finished games are kept: repeat"
            " the command to carry on."
        )


def _components(task: Task) -> object:
    return frozenset(each.fingerprint for each in recipes_of(task))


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
