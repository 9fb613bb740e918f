"""The local workers of a call. They can start, on other cores, before the library has loaded."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from arena.design.request import Options, Request
from arena.events import WorkerOutput
from arena.plugin.registry import Registry
from arena.report.progress import ProgressDisplay
from arena.workers.dispatch import Dispatcher
from arena.workers.pool import LocalPool
from arena.workers.process import usable_cores

if TYPE_CHECKING:
    from arena.coordinator.coordinator import Coordinator
    from arena.specs.entries import GameEntry


class LocalWorkers:
    """With what they have found out, which lasts as long as they do."""

    def __init__(self, count: int | None, may_resize: bool) -> None:
        show = ProgressDisplay()
        self.pool = LocalPool(count or usable_cores(), lambda text: show(WorkerOutput(text)))
        self.dispatcher = Dispatcher(self.pool)
        self.inspected: dict[tuple[str, str], GameEntry] = {}
        self._may_resize = may_resize

    @functools.cached_property
    def registry(self) -> Registry:
        return Registry()

    @functools.cached_property
    def coordinator(self) -> Coordinator:
        from arena.coordinator.coordinator import Coordinator

        return Coordinator(self.dispatcher, self._may_resize)


_WARM: ContextVar[LocalWorkers | None] = ContextVar("warm_workers", default=None)


@contextlib.contextmanager
def local_workers(options: Options, at_once: int = 0) -> Iterator[LocalWorkers]:
    """Those of `warm_workers()`, which are left running; or else new ones, some started at once."""
    if warm := _WARM.get():
        yield warm
        return
    local = LocalWorkers(options.workers, may_resize=not options.workers)
    with contextlib.closing(local.pool):
        local.pool.start(at_once)
        yield local


@contextlib.contextmanager
def warm_workers(workers: int | None = None) -> Iterator[None]:
    """Keep workers, and the libraries that they have loaded, between the calls in this block.

    For evaluating checkpoints inside a training loop. These calls' own `workers` are ignored.
    """
    local = LocalWorkers(Request(command="", workers=workers).workers, may_resize=False)
    token = _WARM.set(local)
    try:
        yield
    finally:
        _WARM.reset(token)
        local.pool.close()
