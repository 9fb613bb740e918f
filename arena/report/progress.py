"""Shows a command's events on stderr as they come."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from arena.report.document import visible
from arena.running import events

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressDisplay:
    """A listener. It draws a bar for the games only on a terminal."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Notice(text):
                sys.stderr.write(f"{text}\n")
            case events.Caution(text):
                sys.stderr.write(f"Warning: {text}\n")
            case events.WorkerOutput(text):
                sys.stderr.write(text)
                sys.stderr.flush()
            case events.PlayStarted() if sys.stderr.isatty():
                self._bar = _start_bar(event)
            case events.GamesStored() if self._bar:
                self._bar.update(self._bar.task_ids[0], advance=event.count, note=_note(event))
            case events.PlayEnded() if self._bar:
                self._bar.stop()
                self._bar = None


def _start_bar(event: events.PlayStarted) -> Progress:
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("games"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    bar.add_task(visible(event.title), total=event.games, completed=event.stored, note="")
    bar.start()
    return bar


def _note(event: events.GamesStored) -> str:
    if event.llr is None or event.thresholds is None:
        return ""
    return f"LLR {event.llr:+.2f} ({event.thresholds[0]:.2f}, {event.thresholds[1]:.2f})"
