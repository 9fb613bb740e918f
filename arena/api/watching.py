"""Plays a roster's tournament again whenever the roster or one of its entries changes."""

from __future__ import annotations

import contextlib
import time
from typing import NoReturn

from msgspec.structs import replace

from arena.api.commands import propose_from
from arena.api.keywords import with_roster
from arena.coordinator.coordinator import Coordinator
from arena.design.drafting import Drafter, TooFewSides
from arena.design.loader import Loader
from arena.design.request import Request
from arena.design.rosters.file import Roster
from arena.design.rosters.plans import state_of
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution, Notice
from arena.judging.leaderboard import View
from arena.procedures.kinds import procedure_of
from arena.report.publishing import Publisher

_POLL_SECONDS = 1.0
# A run that is cut short loses only its games in play, but entries may never stop coming.
_LEAST_PLAY_SECONDS = 5.0


class _Changed(Exception):
    """The tournament in play is out of date."""


class Watcher:
    """Bad input ends the first round, as it would any command. Later it is only reported."""

    def __init__(
        self, loader: Loader, coordinator: Coordinator, flags: Request, roster: Roster
    ) -> None:
        self._loader, self._coordinator, self._flags = loader, coordinator, flags
        self._roster, self._drafter = roster, Drafter(loader, flags, flags.command, roster)
        self._is_first = True
        self._seen: object = None
        self._look_at = 0.0

    def watch(self) -> NoReturn:
        first = True
        while True:
            try:
                with contextlib.suppress(_Changed):
                    self._play()
            except InputError as error:
                if first and not isinstance(error, TooFewSides):
                    raise
                self._loader.emit(Caution(f"{error}\nWaiting for a change."))
            first = False
            while self._state() == self._seen:
                time.sleep(_POLL_SECONDS)

    def _play(self) -> None:
        loader, self._seen = self._loader, self._state()
        loader.revisions.forget()
        request, roster = with_roster(self._flags)
        if roster and roster != self._roster:
            self._roster, self._drafter = (
                roster,
                Drafter(loader, self._flags, request.command, roster),
            )
        self._publisher = Publisher(loader, None, request.board, View(anchor=request.anchor))
        try:
            proposal = propose_from(self._drafter, self._flags, request)
        finally:
            if self._drafter.arriving:  # Closing a file changes nothing that can be seen here.
                self._seen = None
        request = replace(request, fresh=request.fresh and self._is_first)
        self._is_first, self._look_at = False, 0.0
        run = self._coordinator.finish(
            self._coordinator.start(loader, request, proposal), self._look_on
        )
        self._publisher.publish(procedure_of(run, loader.resolver).ranked(), live=True)
        counts = f"{len(run.part.members)} sides, {len(run.design.absent)} absent"
        where = f" {request.board} is current." if request.board else ""
        loader.emit(Notice(f"Run {run.row.name}: {counts}.{where} Watching; Ctrl-C stops."))

    def _look_on(self, run: Run) -> None:
        self._publisher.now_and_then(run)
        now = time.monotonic()
        if self._look_at and now >= self._look_at and self._seen not in (None, self._state()):
            raise _Changed
        if now >= self._look_at:
            self._look_at = now + (_POLL_SECONDS if self._look_at else _LEAST_PLAY_SECONDS)

    def _state(self) -> object:
        return state_of(self._roster, self._drafter.first.roster_loader.is_own)
