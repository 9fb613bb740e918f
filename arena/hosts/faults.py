"""What went wrong in a worker, blamed on whoever the pulse says was running."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from arena.errors import IllegalAction, InputError, Unavailable
from arena.hosts.pulse import BEAT, GAME, LANE, MOVE, SEED
from arena.plugin.credentials import scrubbed
from arena.plugin.tracebacks import users_traceback

# `unfit` is of a component that lacks its kind's method, and is found before any run is registered.
# `unavailable` stops a run, and is never stored.
FaultKind = Literal[
    "crash",
    "killed",
    "hang",
    "memory",
    "limit",
    "illegal",
    "budget",
    "changed",
    "unfit",
    "unavailable",
]
_IN_SCRATCH = re.compile(r"""/[^\s"']*/arena-scratch-\w+/files/(\./)?""")


class Fault(Struct, frozen=True, kw_only=True):
    """Why a game has no result."""

    kind: FaultKind
    message: str
    seat: int | None = None  # None if the game itself is to blame
    seed: int | None = None
    move: int = 0  # counted from 1; 0 is before the first
    detail: str = ""  # a traceback, or the tail of stderr
    lane: int = 0


class RuleBroken(Exception):
    """Raised inside a worker. The pulse says who broke the rule."""

    def __init__(self, kind: FaultKind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.detail = detail


class CannotCross(Exception):
    """What this game shows a policy, or takes from it, cannot be sent between processes."""


class OutOfTime(BaseException):
    """Interrupts a policy that is still thinking well after its time has run out."""


def fault_of(pulse: memoryview, error: BaseException) -> Fault:
    if isinstance(error, RuleBroken):
        return fault_at(pulse, error.kind, str(error), error.detail)
    if isinstance(error, Unavailable):
        return fault_at(pulse, "unavailable", f"is unavailable: {error}")
    if isinstance(error, InputError):  # It names its cause and the fix already.
        return fault_at(pulse, "crash", f"stopped: {error}")
    kind: FaultKind = "memory" if isinstance(error, MemoryError) else "crash"
    return fault_at(pulse, kind, raised(error), "".join(users_traceback(error).format()))


def fault_at(pulse: memoryview, kind: FaultKind, message: str, detail: str = "") -> Fault:
    move, actor = divmod(pulse[BEAT], MOVE)
    return Fault(
        kind=kind,
        message=_storable(message)[:2000],
        seat=None if actor == GAME else actor,
        seed=None if pulse[SEED] < 0 else pulse[SEED],
        move=move,
        detail=_storable(detail)[-8000:],
        lane=pulse[LANE],
    )


def no_action(error: IllegalAction) -> RuleBroken:
    """For a policy that says so itself, which is no bug to trace."""
    return RuleBroken("illegal", f"gave no legal action: {error}")


def raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}".removesuffix(": ")


def _storable(text: str) -> str:
    """Without the folder of a scratch copy, which will soon be gone, or a credential."""
    return scrubbed(_IN_SCRATCH.sub("", text)).encode(errors="backslashreplace").decode()
