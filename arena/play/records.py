"""What goes to a referee and what comes back: limits, and the records of games."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

NO_CAP = 1_000_000  # as max_moves: a game that gets this far has a fault, and no score
BAD_ANSWERS = ("illegal", "budget")  # kinds of fault
FORFEITED = "forfeited_by_seat"  # a key in the notes of a move that was never played
MOST_CLOCK_SCALE = 10  # by which a machine may differ from the reference speed, either way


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
    late_score: float | None = None  # of a seat whose clock runs out, if not the game's lowest
    rival_score: float | None = None  # of the other seat then, in a constant-sum game of two
    stand_in: bool = False  # whether random play finishes the game for a seat that is out of it
    reference_speed: float | None = None  # in work a second, by which machines scale the time
    bad_answers_only: bool = False  # whether other faults stand, although there is a `forfeit`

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
        scaled = f" at {self.reference_speed:,.0f} work a second" if self.reference_speed else ""
        return (" and ".join(parts) or "no budget") + scaled

    @property
    def on_fault(self) -> str:
        if self.forfeit is None:
            return "invalid"
        return "bad answers forfeit" if self.bad_answers_only else "forfeit"

    def forfeits(self, kind: str, waits: bool) -> bool:
        """The crash of a policy that `waits` cannot be told from an outage, so it is no score."""
        any_fault = not (waits or self.bad_answers_only or kind == "unavailable")
        return self.forfeit is not None and (any_fault or kind in BAD_ANSWERS)

    def with_odds(self, odds: float) -> Limits:
        if odds == 1:
            return self
        work = self.work and max(1, round(self.work * odds))
        return replace(self.with_more_time(odds), work=work)

    def with_more_time(self, factor: float) -> Limits:
        return replace(
            self,
            time_ms=self.time_ms and self.time_ms * factor,
            clock=self.clock and (self.clock[0] * factor, self.clock[1] * factor),
        )


class Machine(Struct, frozen=True, array_like=True):
    name: str
    processor: str
    clock_scale: float = 1.0  # by which it multiplied the time allowed


class SeatRecord(Struct, array_like=True, gc=False):
    """What one seat did in one game."""

    score: float
    turns: int
    seconds: float
    work: int | None = None  # None if the policy reported none
    lost_on_time: bool = False
    forfeit: str | None = None  # the kind of fault by which it lost
    metrics: dict[str, float] = {}  # those that have a value for each seat
    charges: dict[str, float] = {}


class Luck(Struct, array_like=True, gc=False):
    """What a model, run over a finished game, takes off each score to give `adjusted_score`."""

    points: list[float]  # by seat
    seconds: float  # that measuring it took
    seal: bytes = b""

    def sealed(self, seed: int, lineup_key: str, model: str) -> bytes:
        return checksum((lineup_key, model, seed, self.points, self.seconds))


class Record(Struct, array_like=True, kw_only=True, gc=False):
    """One finished game. The fields up to `machine` are the columns of the `games` table."""

    seed: int
    moves: int
    end: str
    seats: list[SeatRecord]
    metrics: str  # JSON, with seat 0's value of each metric that has one for each seat
    actions: bytes  # MessagePack
    work_used: bytes | None = None  # MessagePack: a number for each decision, under a work budget
    opening: str | None = None
    notes: bytes | None = None  # MessagePack: (decision, seconds, work, notes) for some decisions
    seal: bytes = b""
    machine: int | None = None  # its row in the store, which is known only after the seal
    luck: Luck | None = None  # in a run that takes it out

    def sealed(self, lineup_key: str) -> bytes:
        """A checksum of the columns, by which `arena verify` notices an edit."""
        return checksum((lineup_key, astuple(self)[:-3]))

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
        return any(seat.forfeit for seat in self.seats)

    @property
    def scores(self) -> list[float]:
        return [seat.score for seat in self.seats]


class Decision(Struct, array_like=True, kw_only=True, gc=False):
    """One seat's turn in a game that is still in flight, kept so that it is paid for only once."""

    number: int
    seat: int  # a stand-in's is -1 less that
    action: bytes | None = None  # MessagePack; None with no answer yet
    fault: tuple[str, str] | None = None  # the kind and the message of a bad answer
    seconds: float = 0.0
    work: int | None = None
    notes: dict[str, Any] | None = None
    charges: dict[str, float] | None = None


def checksum(content: object) -> bytes:
    return blake2b(msgspec.msgpack.encode(content), digest_size=8).digest()


def what_happened(record: Record) -> object:
    """All of a game but the time and the work that it took."""
    return record.actions, record.metrics, [(seat.score, seat.metrics) for seat in record.seats]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(
        f"cannot store an action of type {type(value).__name__}: return one from play()"
    )


def pack(values: list[Any]) -> bytes:
    return msgspec.msgpack.encode(values, enc_hook=_plain)
