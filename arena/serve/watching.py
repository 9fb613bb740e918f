"""Submits a watched roster again whenever it, or one of its sides, has changed."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
import traceback
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from arena.api.queue import Order
from arena.design.loader import Loader
from arena.design.rosters.arrivals import stamps
from arena.design.rosters.file import read_roster
from arena.design.rosters.own_files import OwnFiles
from arena.design.rosters.plans import clone_and_revision, state_of
from arena.design.rosters.repository import repository_at
from arena.design.rosters.revisions import fetch_branches
from arena.errors import InputError
from arena.serve.intake import Busy, Intake
from arena.serve.lanes import Lane
from arena.store.documents import from_json
from arena.store.queue import QueueRow, Work

_LOOK_SECONDS = 1.0
_FETCH_SECONDS = 30.0
_PAUSE_FOR_EACH_SECOND = 30


class Watcher:
    """It knows nothing at its start, and so submits each once more, which finds the same run."""

    def __init__(self, db: str, lane: Lane, intake: Intake) -> None:
        self._db, self._lane, self._intake = Path(db), lane, intake
        self._seen: dict[str | None, object] = {}  # by roster
        self._fetch_at: dict[Path, float] = {}  # by clone

    async def watch(self) -> NoReturn:
        while True:
            pause = _LOOK_SECONDS
            try:
                for row, work in await self._lane(_watched):
                    pause = max(pause, _PAUSE_FOR_EACH_SECOND * await self._look(row, work))
            except Exception:
                traceback.print_exc()
                pause = _PAUSE_FOR_EACH_SECOND
            await asyncio.sleep(pause)

    async def _look(self, row: QueueRow, work: Work) -> float:
        """Returns the seconds that seeing its state took."""
        order, folder = from_json(work.request, Order), self._db.parent / work.folder
        await asyncio.to_thread(self._fetch_now_and_then, order, folder)
        started = time.monotonic()
        state = await asyncio.to_thread(self._state, order, folder)
        seconds = time.monotonic() - started
        if self._seen.get(row.watches) == state:
            return seconds
        self._seen[row.watches] = state
        options = order.submission.options | {"fresh": False}
        again = replace(order.submission, options=options, owner=row.owner, priority=row.priority)
        try:
            if (await self._intake.submit(again, str(folder), replacing=row.id)).arriving:
                del self._seen[row.watches]  # Closing a file changes nothing that can be seen.
        except Busy:
            del self._seen[row.watches]
        except InputError as error:
            await self._lane(functools.partial(_note_error, row, f"{error}\nWaiting for a change."))
        return seconds

    def _fetch_now_and_then(self, order: Order, folder: Path) -> None:
        """A remote that cannot be reached shows as an error when the roster is next submitted."""
        with contextlib.suppress(InputError):
            roster = read_roster(folder / (order.request.roster or ""))
            for git in filter(None, (each.git for each in roster.file.sides.values())):
                clone = clone_and_revision(roster, git)[0]
                if time.monotonic() >= self._fetch_at.get(clone, 0):
                    self._fetch_at[clone] = time.monotonic() + _FETCH_SECONDS
                    fetch_branches(repository_at(clone))

    def _state(self, order: Order, folder: Path) -> object:
        path, output = folder / (order.request.roster or ""), order.request.board
        try:
            own = OwnFiles(self._db, [path, *([Path(output)] if output else [])])
            return state_of(read_roster(path), own)
        except InputError:
            return stamps([path])


def _watched(loader: Loader) -> list[tuple[QueueRow, Work]]:
    queue = loader.store.queue
    rows = (row for row in queue.listed() if row.watches and row.state != "paused")
    return [(row, work) for row in rows if (work := queue.work(row.id))]


def _note_error(row: QueueRow, error: str, loader: Loader) -> None:
    with loader.store.writing():
        loader.store.queue.change(row.id, error=error)
