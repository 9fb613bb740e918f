"""What goes to a referee and what comes back: limits, game records and faults."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace


class Limits(Struct, frozen=True, omit_defaults=True):
    """The budget, the move cap and the rule for faults. Unlike limits are never compared."""

    max_moves: int
    work: int | None = None
    time_ms: float | None = None
    clock: tuple[float, float] | None = None  # seconds at the start, and added each move
    clock_moves: int | None = None  # after each so many moves, the first seconds are added again
    clock_margin_ms: float | None = None  # by which a clock may be overdrawn
    work_slack: float | None = None  # the percentage by which work may be overrun
    forfeit: float | None = None  # the score of a seat at fault; without one, a fault is no score
    retries: int = 0

    @property
    def timed(self) -> bool:
        return self.time_ms is not None or self.clock is not None

    @property
    def budget(self) -> str:
        parts = []
        if self.clock:
            period = f"{self.clock_moves}/" if self.clock_moves else ""
            margin = f" with a margin of {self.clock_margin_ms or 0:g} ms" * bool(
                self.clock_margin_ms
            )
            parts.append(f"clock {period}{self.clock[0]:g}+{self.clock[1]:g}{margin}")
        if self.work is not None:
            slack = "" if self.work_slack is None else f" with {self.work_slack:g}% slack"
            parts.append(f"{self.work:,} work a move{slack}")
        if self.time_ms is not None:
            parts.append(f"{self.time_ms:g} ms a move")
        return " and ".join(parts) or "no budget"

    def with_odds(self, odds: float) -> Limits:
        if odds == 1:
            return self
        return replace(
            self,
            work=self.work and max(1, round(self.work * odds)),
            time_ms=self.time_ms and self.time_ms * odds,
            clock=self.clock and (self.clock[0] * odds, self.clock[1] * odds),
        )


class SeatRecord(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What one seat did in one game."""

    score: float
    turns: int
    work: int | None = None  # None if the policy reported none
    seconds: float
    lost_on_time: bool = False
    forfeit: str | None = None  # the kind of fault by which it lost
    metrics: dict[str, float] = {}  # those that have a value for each seat

    @property
    def forfeited(self) -> bool:
        return self.forfeit is not None


class Adjustment(Struct, array_like=True, gc=False):
    """What a model, run over a finished game, takes off its score to give `adjusted_score`."""

    points: float
    seconds: float  # that measuring it took
    seal: bytes = b""

    def sealed(self, game: Record, model: str) -> bytes:
        fields = (game.actions, model, game.seed, self.points, self.seconds)
        return blake2b(msgspec.msgpack.encode(fields), digest_size=8).digest()


class Record(Struct, array_like=True, kw_only=True, gc=False):
    """One finished game. The fields up to `notes` are the columns of the `games` table.

    An episode of the short form fits the columns of its one or two seats, and has no `seats`.
    Use `by_seat` to read either kind.
    """

    seed: int
    score: float  # seat 0's
    moves: int
    end: str
    moves_0: int
    work_0: int | None
    work_1: int | None
    seconds_0: float
    seconds_1: float
    metrics: str  # JSON, with seat 0's value of each metric that has one for each seat
    actions: bytes  # MessagePack
    work_used: bytes | None  # MessagePack, a number for each decision, under a work budget
    opening: str | None
    seal: bytes = b""
    seats: str | None = None  # JSON: a SeatRecord for each seat
    notes: bytes | None = (
        None  # MessagePack: (decision, seconds, work, notes) wherever it has notes
    )
    adjustment: Adjustment | None = None  # in a run that adjusts its scores

    def sealed(self, lineup_key: str) -> bytes:
        """A checksum of the columns, by which `arena verify` notices an edit.

        The seal of store format 1 covers the first 13. A game with more has the second kind.
        """
        content: tuple[object, ...] = (lineup_key, astuple(self)[:13])
        if self.seats is not None or self.notes is not None:
            content = (2, *content, self.seats, self.notes)
        return blake2b(msgspec.msgpack.encode(content), digest_size=8).digest()

    def decoded_actions(self) -> list[Any]:
        actions: list[Any] = msgspec.msgpack.decode(self.actions)
        return actions

    def decoded_notes(self) -> list[dict[str, Any] | None]:
        """An item for each decision, up to the last that has notes."""
        noted = {
            decision: {**notes, "seconds": seconds, "work": work}
            for decision, seconds, work, notes in msgspec.msgpack.decode(self.notes or pack([]))
        }
        return [noted.get(each) for each in range(max(noted, default=-1) + 1)]

    @property
    def forfeited(self) -> bool:
        return self.end == "forfeit" and any(each.forfeit for each in self.by_seat(1))

    def scores(self, seats: int) -> tuple[float, ...]:
        if self.seats is not None:
            return tuple(seat.score for seat in SEATS_DECODER.decode(self.seats))
        return (self.score, 1 - self.score)[:seats]

    def by_seat(self, seats: int) -> list[SeatRecord]:
        if self.seats is not None:
            return SEATS_DECODER.decode(self.seats)
        columns = short_form_seats(self, self.end == "time")[:seats]
        return [SeatRecord(**each) for each in columns]


def what_happened(record: Record) -> object:
    """All of a game but the time and the work that it took."""
    seats = [(each.score, each.metrics) for each in record.by_seat(1)]
    return record.actions, record.metrics, seats


def short_form_seats(game: Any, timed_out: Any) -> list[dict[str, Any]]:
    """The fields of a SeatRecord for both seats, from a record's columns: numbers, or arrays."""
    return [
        {
            "score": game.score,
            "turns": game.moves_0,
            "work": game.work_0,
            "seconds": game.seconds_0,
            "lost_on_time": timed_out & (game.score == 0),
        },
        {
            "score": 1 - game.score,
            "turns": game.moves - game.moves_0,
            "work": game.work_1,
            "seconds": game.seconds_1,
            "lost_on_time": timed_out & (game.score == 1),
        },
    ]


SEATS_DECODER = msgspec.json.Decoder(list[SeatRecord])

# `unfit` is of a component that lacks its kind's method, and is found before any run is registered.
FaultKind = Literal["crash", "killed", "hang", "memory", "illegal", "budget", "changed", "unfit"]


class Fault(Struct, frozen=True, kw_only=True):
    """Why a game has no result."""

    kind: FaultKind
    message: str
    seat: int | None = None  # None if the game itself is to blame
    seed: int | None = None
    move: int = 0  # counted from 1; 0 is before the first
    detail: str = ""  # a traceback, or the tail of stderr


class RuleBroken(Exception):
    """Raised inside a worker. The pulse says who broke the rule."""

    def __init__(self, kind: FaultKind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.detail = detail


class OutOfTime(BaseException):
    """Interrupts a policy that is still thinking well after its time has run out."""


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(
        f"cannot store an action of type {type(value).__name__}: return one from play()"
    )


def pack(values: list[Any]) -> bytes:
    return msgspec.msgpack.encode(values, enc_hook=_plain)
