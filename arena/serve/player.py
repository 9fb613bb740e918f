"""Plays the store's queue on one coordinator. All that it knows, it reads from the store."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import sys
import time
import traceback
from dataclasses import dataclass
from typing import TYPE_CHECKING

from arena.api.commands import Outputs
from arena.api.opening import require_dask
from arena.api.queue import resumed
from arena.api.workers import LocalWorkers
from arena.coordinator.coordinator import Coordinator
from arena.coordinator.job import Job
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution, Event, Notice
from arena.play.live_games import LiveGames
from arena.plugin.credentials import scrubbed
from arena.plugin.registry import Registry
from arena.report.document import visible
from arena.store.file import Claimed
from arena.store.queue import TO_PLAY, QueueRow
from arena.store.store import Store
from arena.workers.dispatch import Dispatcher, Workers

if TYPE_CHECKING:
    from arena.workers.standby import ClusterWithStandby

MOST_AT_ONCE = 32  # runs. The others wait, in order of priority and then of age.
_LOOK_SECONDS = 0.2


@dataclass(frozen=True, kw_only=True)
class _InPlay:
    job: Job
    name: str
    design: Design
    outputs: Outputs
    live_games: LiveGames


class QueuePlayer:
    """Its workers end whenever the queue is empty, so that they hold no memory and no old code."""

    def __init__(self, store: Store, options: Request) -> None:
        self._store, self._in_play, self._look_at = store, dict[int, _InPlay](), 0.0
        self._local = LocalWorkers(options.workers, may_resize=not options.workers)
        self._standby = LocalWorkers(None, may_resize=False).pool
        self._cluster: ClusterWithStandby | None = None
        if options.cluster:
            require_dask()
            from arena.workers import standby

            self._cluster = standby.ClusterWithStandby(options.cluster, self._standby, _log)
        self._dispatcher = Dispatcher(self._cluster) if self._cluster else self._local.dispatcher
        if self._cluster:
            self._local.dispatcher.meanwhile = self._dispatcher.let_others_on
        self._may_resize = not (options.workers or options.cluster)
        self._coordinator: Coordinator | None = None

    def play_a_moment(self) -> None:
        if time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + _LOOK_SECONDS
            self._follow_the_queue()
        if self._coordinator and self._in_play:
            self._coordinator.advance()
            for id in [id for id, each in self._in_play.items() if each.job.is_over]:
                self._conclude(id)
        else:
            self._rest()
            time.sleep(_LOOK_SECONDS / 4)

    def close(self) -> None:
        for id in list(self._in_play):
            self._stop(id)
        self._rest()
        if self._cluster:
            self._cluster.close()

    def _rest(self) -> None:
        if self._coordinator:
            self._coordinator = None
            self._local.pool.close()
            self._standby.close()
        if self._cluster:
            self._cluster.rest()

    def _follow_the_queue(self) -> None:
        """A lower priority is started only for workers that the higher ones leave idle."""
        rows = {row.id: row for row in self._store.queue.to_play() if self._is_free(row)}
        wanted = dict(list(rows.items())[:MOST_AT_ONCE])
        for id in self._in_play.keys() - wanted.keys():
            self._stop(id)
        top = max((row.priority for row in wanted.values()), default=0)
        has_room = self._coordinator is not None and self._coordinator.has_room
        for row in wanted.values():
            if row.id not in self._in_play and (row.priority == top or has_room):
                has_room = False
                self._start(row)
        for row in rows.values():
            self._keep_up(row, top)

    def _is_free(self, row: QueueRow) -> bool:
        """Somebody may be playing it with a command of their own."""
        is_ours = any(it.job.run and it.job.run.row.id == row.run for it in self._in_play.values())
        return is_ours or not self._store.is_claimed(row.name)

    def _keep_up(self, row: QueueRow, top: int) -> None:
        own, state = self._in_play.get(row.id), "queued"
        if own and self._coordinator:
            job = own.job
            self._coordinator.set_priority(job, row.priority)
            if row.priority == top or (job.schedule and job.schedule.flying):
                state = "running"
            if job.in_play and job.schedule and job.schedule.flying:
                try:
                    own.outputs.now_and_then(job.in_play)
                except Exception as error:
                    job.error = error
                    job.cancel()
        if state != row.state:
            with self._store.writing():
                self._store.queue.change(row.id, *TO_PLAY, state=state)

    def _start(self, row: QueueRow) -> None:
        store, live_games = self._store, LiveGames()
        self._coordinator = self._coordinator or Coordinator(self._dispatcher, self._may_resize)
        if (work := store.queue.work(row.id)) is None:
            return
        try:
            loader = Loader(
                store=store,
                registry=Registry(),  # A plugin may have been installed since the last run.
                workers=Workers(self._local.dispatcher),
                emit=functools.partial(_log_event, row.name),
                live_games=live_games,
                base=(store.path.parent / work.folder).resolve(),
            )
            request, proposal = resumed(loader, Run.load(store, store.runs.get(row.run)), work)
            workers = Workers(self._local.dispatcher, request.timeout, request.memory)
            loader = dataclasses.replace(loader, workers=workers)
            outputs = Outputs(loader, request)
        except Exception as error:
            self._fail(row.id, row.name, error)
            return
        job = self._coordinator.start(loader, request, proposal)
        self._coordinator.set_priority(job, row.priority)
        self._in_play[row.id] = _InPlay(
            job=job, name=row.name, design=proposal.design, outputs=outputs, live_games=live_games
        )
        _log(f"Run {row.name} starts.")

    def _stop(self, id: int) -> None:
        own = self._in_play.pop(id)
        own.job.cancel()
        if own.job.run:
            own.job.notes.write(own.job.run, at_once=True)
        with contextlib.suppress(Exception):  # A game's own code must not stop the queue.
            own.live_games.close()

    def _conclude(self, id: int) -> None:
        own, self._look_at = self._in_play[id], 0.0
        try:
            if own.job.error:
                raise own.job.error
            assert own.job.run
            own.outputs.write(own.job.run, own.design)
        except Claimed:
            pass  # It waits until that command has ended.
        except Exception as error:
            self._fail(id, own.name, error)
        else:
            with self._store.writing():
                self._store.queue.change(id, state="done", recipes="{}")
            _log(f"Run {own.name}: {self._store.runs.state(own.job.run.row.id)[0]}.")
        self._stop(id)

    def _fail(self, id: int, name: str, error: Exception) -> None:
        text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if not isinstance(error, InputError):
            traceback.print_exception(error)
        text = scrubbed(text).encode(errors="backslashreplace").decode()
        with self._store.writing():
            self._store.queue.change(id, *TO_PLAY, state="failed", error=text)
        _log(f"Run {name} cannot be played: {text}")


def _log_event(run: str, event: Event) -> None:
    if isinstance(event, Notice | Caution):
        _log(f"Run {run}: {'warning: ' * isinstance(event, Caution)}{event.text}")


def _log(text: str) -> None:
    sys.stderr.write(f"[{time.strftime('%H:%M:%S')}] {visible(text)}\n")
