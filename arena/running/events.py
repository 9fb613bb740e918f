"""What a command has to say while it works. Only `report` turns these into text on a screen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Caution:
    """Something that may make a result mean less than it seems to."""

    text: str


@dataclass(frozen=True)
class WorkerOutput:
    """What a policy or a game printed."""

    text: str


@dataclass(frozen=True, kw_only=True)
class PlayStarted:
    title: str  # the kind of run, or the name of a stage
    games: int
    stored: int  # of those games, the number that earlier commands played


@dataclass(frozen=True, kw_only=True)
class GamesStored:
    count: int
    llr: float | None = None  # of a sequential test, as it now stands
    thresholds: tuple[float, float] | None = None


@dataclass(frozen=True)
class PlayEnded:
    """Follows every PlayStarted, however play ends."""


Event = Notice | Caution | WorkerOutput | PlayStarted | GamesStored | PlayEnded
Listener = Callable[[Event], None]
