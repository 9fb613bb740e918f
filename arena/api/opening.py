"""Opens the store, or a whole workspace, with its events shown on stderr."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from arena.report.progress import ProgressDisplay
from arena.running import workspace
from arena.running.execution import Execution
from arena.running.warmth import Warmth
from arena.running.workspace import PathLike, Workspace, new_pool
from arena.store.store import Store

_WARMTH: ContextVar[Warmth | None] = ContextVar("warmth", default=None)


def open_workspace(
    db: PathLike | None, execution: Execution | None = None
) -> AbstractContextManager[Workspace]:
    execution = execution or Execution()
    return Workspace.open(db, execution, ProgressDisplay(execution.progress), _WARMTH.get())


@contextmanager
def warm_workers(workers: int | None = None) -> Iterator[None]:
    """Keep workers, and the libraries that they have loaded, between the calls in this block.

    For evaluating checkpoints inside a training loop. These calls' own `workers` are ignored.
    """
    pool = new_pool(Execution(workers=workers), ProgressDisplay())
    token = _WARMTH.set(Warmth(pool))
    try:
        yield
    finally:
        _WARMTH.reset(token)
        pool.close()


def open_store(db: PathLike | None) -> AbstractContextManager[Store]:
    return workspace.open_store(db, ProgressDisplay())
