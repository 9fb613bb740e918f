"""Opens the store and the workers for one call, with its events shown on stderr."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from importlib.util import find_spec

from msgspec.structs import replace

from arena.api.workers import LocalWorkers, local_workers
from arena.coordinator.coordinator import Coordinator
from arena.design.loader import Loader
from arena.design.request import Options
from arena.errors import InputError
from arena.events import Listener, Notice
from arena.play.live_games import LiveGames
from arena.plugin.registry import stdout_to_stderr
from arena.report.progress import ProgressDisplay
from arena.store.file import explained
from arena.store.store import Store
from arena.textfile import PathLike
from arena.workers.dispatch import Dispatcher, Workers


@contextlib.contextmanager
def open_store(db: PathLike | None, emit: Listener | None = None) -> Iterator[Store]:
    notify = emit or ProgressDisplay()
    with explained(db), contextlib.closing(Store(db, lambda text: notify(Notice(text)))) as store:
        yield store


@contextlib.contextmanager
def open_loader(db: PathLike | None, options: Options | None = None) -> Iterator[Loader]:
    """For a call that registers no run, and so needs no cluster."""
    path = None if db is None else os.fspath(db)
    with open_coordinator(replace(options or Options(), db=path, cluster=None)) as (loader, _):
        yield loader


@contextlib.contextmanager
def open_coordinator(
    options: Options, local: LocalWorkers | None = None
) -> Iterator[tuple[Loader, Coordinator]]:
    emit = ProgressDisplay(options.progress)
    with contextlib.ExitStack() as stack:
        stack.enter_context(stdout_to_stderr())
        store = stack.enter_context(open_store(options.db, emit))
        local = local or stack.enter_context(local_workers(options))
        loader = Loader(
            store=store,
            registry=local.registry,
            workers=Workers(local.dispatcher, options.timeout, options.memory),
            emit=emit,
            live_games=stack.enter_context(contextlib.closing(LiveGames())),
            inspected=local.inspected,
        )
        if options.cluster is None:
            yield loader, local.coordinator
            return
        require_dask()
        from arena.workers.cluster import Cluster

        cluster = Cluster(options.cluster, lambda text: emit(Notice(text)))
        yield loader, Coordinator(Dispatcher(stack.enter_context(contextlib.closing(cluster))))


def require_dask() -> None:
    if find_spec("distributed") is None:
        raise InputError("A cluster needs Dask. Run: arena install 'dask[distributed]'")
