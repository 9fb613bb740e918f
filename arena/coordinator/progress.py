"""Keeps a note in the store of how far a run has got, for `arena queue` and the server's pages."""

from __future__ import annotations

import time

from arena.design.runs import Run
from arena.events import Event, GamesStored, Interim, PlayStarted
from arena.store.queue import Estimate, Progress, Snapshot

_PAUSE_SECONDS = 1.0
_RECENT_SECONDS = 60.0  # over which its pace is taken, since its share of the workers changes


class ProgressNotes:
    """A listener, for one request."""

    def __init__(self) -> None:
        self._started = PlayStarted(title="", games=0, stored=0)
        self._last = GamesStored(count=0)
        self._games = 0
        self._pace: list[tuple[float, int]] = []  # times, each with the games by then
        self._estimate: Estimate | None = None
        self._due, self._is_news = time.monotonic() + _PAUSE_SECONDS, False

    def __call__(self, event: Event) -> None:
        if isinstance(event, PlayStarted):
            self._started, self._games, self._last = event, event.stored, GamesStored(count=0)
            self._pace, self._estimate, self._is_news = (
                [(time.monotonic(), event.stored)],
                None,
                True,
            )
        elif isinstance(event, GamesStored):
            self._games, self._last, self._is_news = self._games + event.count, event, True

    def estimate(self, interim: Interim | None) -> None:
        if interim:
            first = interim.leaders[0]
            leader = None if interim.pairs else first.label
            estimate = Estimate(interim.unit, first.value, first.lower, first.upper, leader)
            self._estimate, self._is_news = estimate, self._is_news or estimate != self._estimate

    def write(self, run: Run, at_once: bool = False) -> None:
        if not self._is_news or (time.monotonic() < self._due and not at_once):
            return
        progress = Progress(
            step=self._started.title if run.plan or run.design.pooled else None,
            games=self._games,
            planned=self._started.games,
            seconds_left=self._seconds_left(),
            llr=self._last.llr,
            thresholds=self._last.thresholds,
        )
        with run.store.writing():
            run.store.queue.note_progress(run.row.id, Snapshot(progress, self._estimate))
        self._due, self._is_news = time.monotonic() + _PAUSE_SECONDS, False

    def _seconds_left(self) -> float | None:
        now = time.monotonic()
        recent = [each for each in self._pace if now - each[0] < _RECENT_SECONDS]
        self._pace = [*(recent or self._pace[-1:]), (now, self._games)]
        since, games = self._pace[0]
        if games == self._games:
            return None
        return round((self._started.games - self._games) * (now - since) / (self._games - games))
