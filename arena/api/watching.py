"""Plays a roster's tournament again whenever the roster or one of its entries changes."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import NoReturn

from arena.api.publishing import Publisher
from arena.errors import InputError
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.matches import play_proposal
from arena.experiments.proposals import TooFewSides, propose_tournament
from arena.results.leaderboard import View
from arena.rosters.file import Roster
from arena.rosters.folder import stamps
from arena.rosters.plans import versions_outside
from arena.running.events import Caution, Notice
from arena.running.options import Options
from arena.running.runs import Run
from arena.running.workspace import Workspace

_POLL_SECONDS = 1.0
# A run that is cut short loses only its games in play, but entries may never stop coming.
_LEAST_PLAY_SECONDS = 5.0


class _Changed(Exception):
    """The edition in play is out of date."""


class Watcher:
    """Bad input ends the first round, as it would any command. Later it is only reported."""

    def __init__(
        self, workspace: Workspace, flags: Options, asked: Asked, policies: list[str]
    ) -> None:
        assert asked.roster
        self._workspace, self._flags, self._policies = workspace, flags, policies
        self._roster: Roster = asked.roster
        self._entrants, self._fresh = Entrants(workspace, asked), asked.options.fresh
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
                self._workspace.emit(Caution(f"{error}\nWaiting for a change."))
            first = False
            while self._state() == self._seen:
                time.sleep(_POLL_SECONDS)

    def _play(self) -> None:
        workspace, self._seen = self._workspace, self._state()
        asked = Asked.of(self._flags, self._roster.path)
        if asked.roster and asked.roster != self._roster:
            self._roster, self._entrants = asked.roster, Entrants(workspace, asked)
        entrants, options = self._entrants, asked.options
        self._publisher = Publisher(workspace, None, options.output, View(anchor=options.anchor))
        loaded = entrants.load(entrants.others_than(self._policies))
        if loaded.arriving:  # Closing a file changes nothing that can be seen here.
            self._seen = None
        named = entrants.sides(self._policies, "entrant")
        proposal = propose_tournament(workspace, entrants, named, loaded)
        fresh, self._fresh, self._look_at = self._fresh, False, 0.0
        run = play_proposal(workspace, proposal, fresh, self._look_on)
        self._publisher.publish([run], live=True)
        counts = f"{len(run.details.sides)} sides, {len(run.details.absent)} absent"
        where = f" {options.output} is current." if options.output else ""
        workspace.emit(Notice(f"Run {run.row.name}: {counts}.{where} Watching; Ctrl-C stops."))

    def _look_on(self, run: Run) -> None:
        self._publisher.now_and_then(run)
        now = time.monotonic()
        if self._look_at and now >= self._look_at and self._seen not in (None, self._state()):
            raise _Changed
        if now >= self._look_at:
            self._look_at = now + (_POLL_SECONDS if self._look_at else _LEAST_PLAY_SECONDS)

    def _state(self) -> object:
        roster = self._roster
        folder = [roster.located(roster.file.folder)] if roster.file.folder else []
        output = self._entrants.options.output
        own = (str(self._workspace.store.path), *([str(Path(output).absolute())] if output else []))
        return stamps([roster.path, *folder], own), versions_outside(roster, own)
