"""Turns what went wrong in a worker into a fault, blamed on whoever the pulse says was running."""

from __future__ import annotations

from arena.errors import ErrorElsewhere, InputError
from arena.play.pulse import BEAT, GAME, MOVE, SEED
from arena.play.records import Fault, FaultKind, RuleBroken
from arena.plugin.tracebacks import users_traceback


def fault_of(pulse: memoryview, error: BaseException) -> Fault:
    if isinstance(error, RuleBroken):
        return fault_at(pulse, error.kind, str(error), error.detail)
    if isinstance(error, InputError):  # It names its cause and the fix already.
        return fault_at(pulse, "crash", f"stopped: {error}")
    if isinstance(error, ErrorElsewhere):
        return fault_at(pulse, "crash", f"raised {error}", error.traceback)
    kind: FaultKind = "memory" if isinstance(error, MemoryError) else "crash"
    return fault_at(pulse, kind, raised(error), "".join(users_traceback(error).format()))


def fault_at(pulse: memoryview, kind: FaultKind, message: str, detail: str = "") -> Fault:
    move, actor = divmod(pulse[BEAT], MOVE)
    return Fault(
        kind=kind,
        message=_storable(message[:2000]),
        seat=None if actor == GAME else actor,
        seed=None if pulse[SEED] < 0 else pulse[SEED],
        move=move,
        detail=_storable(detail[-8000:]),
    )


def raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}".removesuffix(": ")


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
