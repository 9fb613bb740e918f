"""What goes to a referee and what comes back: limits, game records, their luck, and faults."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec import Struct


class Limits(Struct, frozen=True, omit_defaults=True):
    """The budget and the move cap. Games under unlike limits are never compared."""

    max_moves: int
    work: int | None = None
    time_ms: float | None = None
    clock: tuple[float, float] | None = None  # seconds at the start, and added each move

    @property
    def timed(self) -> bool:
        return self.time_ms is not None or self.clock is not None

    @property
    def budget(self) -> str:
        if self.work is not None:
            return f"{self.work:,} work a move"
        if self.time_ms is not None:
            return f"{self.time_ms:g} ms a move"
        return f"clock {self.clock[0]:g}+{self.clock[1]:g}" if self.clock else "no budget"


class Record(Struct, array_like=True, gc=False):
    """One finished game. The fields are the columns of the `games` table."""

    seed: int
    score: float  # seat 0's
    moves: int
    end: str
    moves_0: int
    work_0: int | None  # None if the policy reported none
    work_1: int | None
    seconds_0: float
    seconds_1: float
    metrics: str  # JSON
    actions: bytes  # MessagePack
    work_used: bytes | None  # MessagePack, a number per move, under a work budget
    opening: str | None
    seal: bytes = b""

    def sealed(self, lineup_key: str) -> bytes:
        """A checksum of the other fields, by which `arena verify` notices an edit."""
        fields = msgspec.structs.astuple(self)[:13]  # the first format's, whatever is added
        return blake2b(msgspec.msgpack.encode((lineup_key, fields)), digest_size=8).digest()

    def decoded_actions(self) -> list[Any]:
        actions: list[Any] = msgspec.msgpack.decode(self.actions)
        return actions


class Luck(Struct, array_like=True, gc=False):
    """The luck that one model sees in one game. The fields are columns of the `luck` table."""

    seed: int
    points: float
    seconds: float  # that measuring it took
    seal: bytes = b""

    def sealed(self, game: Record, model: str) -> bytes:
        fields = (game.actions, model, self.seed, self.points, self.seconds)
        return blake2b(msgspec.msgpack.encode(fields), digest_size=8).digest()


FaultKind = Literal["crash", "killed", "hang", "memory", "illegal", "budget", "changed"]


class Fault(Struct, frozen=True):
    """Why a game has no result."""

    kind: FaultKind
    message: str
    seat: int | None = None  # None if the game itself is to blame
    seed: int | None = None
    move: int = 0  # counted from 1; 0 is before the first
    detail: str = ""  # a traceback, or the tail of stderr


class RuleBroken(Exception):
    """A broken rule, raised inside a worker. The pulse says by whom."""

    def __init__(self, kind: FaultKind, message: str) -> None:
        super().__init__(message)
        self.kind: FaultKind = kind


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(
        f"cannot store an action of type {type(value).__name__}: return one from play()"
    )


def pack(values: list[Any]) -> bytes:
    return msgspec.msgpack.encode(values, enc_hook=_plain)
