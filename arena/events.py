"""What a command has to say while it works. Only `report` turns these into text on a screen."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator

from msgspec import Struct

_QUIET_SECONDS = 3.0


class Notice(Struct, frozen=True):
    text: str


class Caution(Struct, frozen=True):
    """Something that may make a result mean less than it seems to."""

    text: str


class WorkerOutput(Struct, frozen=True):
    """What a policy or a game printed."""

    text: str


class PlayStarted(Struct, frozen=True, kw_only=True):
    title: str  # the kind of run, or the name of a stage
    games: int
    stored: int  # of those games, the number that earlier commands played


class GamesStored(Struct, frozen=True, kw_only=True):
    count: int
    llr: float | None = None  # of a sequential test, as it now stands
    thresholds: tuple[float, float] | None = None


class PlayEnded(Struct, frozen=True):
    """Follows every PlayStarted, however play ends."""


class Leader(Struct, frozen=True):
    """A side's value in a tournament; or in a match, the candidate's lead."""

    label: str
    value: float
    lower: float | None
    upper: float | None


class Interim(Struct, frozen=True, kw_only=True):
    """The figures so far. Field names are JSON keys. Those after `leaders` are a match's."""

    unit: str
    leaders: list[Leader]
    pairs: int = 0
    pair_results: tuple[int, int, int] = (0, 0, 0)  # the candidate's wins, ties and losses
    game_results: tuple[int, int, int] | None = None  # the same in games, in a game of outcomes
    pentanomial: list[int] | None = None
    llr: float | None = None
    thresholds: tuple[float, float] | None = None
    forfeits: tuple[int, int] = (0, 0)  # the candidate's and the baseline's
    time_losses: tuple[int, int] = (0, 0)


class StillPlaying(Struct, frozen=True):
    """Comes a few times a second. The figures take time to work out, so they are on request."""

    figures: Callable[[], Interim | None]


class Stopped(Struct, frozen=True):
    """Play has been interrupted."""

    figures: Callable[[], Interim | None]


class Busy(Struct, frozen=True):
    """What a step before play is doing, once it has taken a few seconds. From another thread."""

    text: str


Event = (
    Notice
    | Caution
    | Busy
    | WorkerOutput
    | PlayStarted
    | GamesStored
    | StillPlaying
    | PlayEnded
    | Stopped
)
Listener = Callable[[Event], None]


@contextlib.contextmanager
def busy(emit: Listener, doing: str) -> Iterator[None]:
    """Says what is going on, if it takes long."""
    timer = threading.Timer(_QUIET_SECONDS, emit, [Busy(f"{doing}...")])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
