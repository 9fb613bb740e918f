"""Shows a command's events on stderr as they come."""

from __future__ import annotations

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING

from arena import events
from arena.report.document import visible
from arena.report.interim import CAVEAT, interim_facts

if TYPE_CHECKING:
    from rich.live import Live

LOG_SECONDS = 30.0
_TERMINAL_SECONDS = 1.0
_PAUSE_FOR_EACH_SECOND = 50  # so that working out the figures takes 2% of a core at the most
_BAR = 30


class ProgressDisplay:
    """A listener. A terminal shows the results so far in place; a log gets them now and then."""

    def __init__(self, seconds: float | None = None) -> None:
        self._in_place = sys.stderr.isatty() and seconds is None
        self._every = _TERMINAL_SECONDS if self._in_place else seconds or LOG_SECONDS
        self._due = time.monotonic() + self._every
        self._live: Live | None = None
        self._count = _Count(events.PlayStarted(title="", games=0, stored=0))
        self._facts: list[str] = []

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Notice(text) | events.Busy(text):
                sys.stderr.write(f"{text}\n")
            case events.Caution(text):
                sys.stderr.write(f"Warning: {text}\n")
            case events.WorkerOutput(text):
                sys.stderr.write(text)
                sys.stderr.flush()
            case events.PlayStarted():
                self._count, self._facts = _Count(event), []
                self._live = _start_live() if self._in_place else None
            case events.GamesStored():
                self._count.add(event)
            case events.StillPlaying():
                self._show(event)
            case events.PlayEnded() if self._live:
                self._live.stop()
                self._live = None
            case events.Stopped() if interim := event.figures():
                lines = ["", self._count.text(), *_lines(interim), CAVEAT]
                sys.stderr.write("\n".join(lines) + "\n")

    def _show(self, event: events.StillPlaying) -> None:
        if due := (started := time.monotonic()) >= self._due:
            self._facts = _lines(event.figures())
            seconds = time.monotonic() - started
            self._due = started + max(
                self._every, _PAUSE_FOR_EACH_SECOND * seconds * self._in_place
            )
        if self._live:
            from rich.text import Text

            text = "\n".join([f"{self._count.bar()} {self._count.text()}", *self._facts])
            self._live.update(Text(text, no_wrap=True, overflow="ellipsis"), refresh=True)
        elif due:
            clock = time.strftime("%H:%M:%S")
            sys.stderr.write("\n".join([f"[{clock}] {self._count.text()}", *self._facts]) + "\n")


class _Count:
    """The games of one run, and how long the rest will take."""

    def __init__(self, started: events.PlayStarted) -> None:
        self._started, self._since = started, time.monotonic()
        self._played, self._may_stop = 0, False

    def add(self, stored: events.GamesStored) -> None:
        self._played += stored.count
        self._may_stop = stored.llr is not None

    def bar(self) -> str:
        done = _BAR * (self._started.stored + self._played) // max(self._started.games, 1)
        return "━" * done + "─" * (_BAR - done)

    def text(self) -> str:
        title, games = visible(self._started.title), self._started.games
        done, most = self._started.stored + self._played, "at most " * self._may_stop
        text = f"Interim, {title}: {done:,} of {most}{games:,} games"
        if not self._played:
            return text
        seconds = (games - done) * (time.monotonic() - self._since) / self._played
        return f"{text}, {most}{timedelta(seconds=round(min(seconds, 1e9)))} left"


def _lines(interim: events.Interim | None) -> list[str]:
    facts = [(visible(name), text) for name, text in interim_facts(interim)] if interim else []
    width = max((len(name) for name, _ in facts), default=0)
    return [f"  {name:<{width}}  {text}" for name, text in facts]


def _start_live() -> Live:
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    live.start()
    return live
