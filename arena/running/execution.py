"""How games are played. None of it changes a result, so none of it is registered."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.errors import InputError
from arena.play.records import Limits
from arena.workers.pool import Watchdog

DEFAULT_TIMEOUT = 60.0
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?|ucx)://)?[\w.:\[\]-]+:\d{1,5}/?")
_BACKSTOP_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Execution:
    workers: int | None = None
    cluster: str | None = None
    affinity: bool = False
    timeout: float | None = None
    memory: int | None = None
    progress: float | None = None  # the seconds between reports to a log
    fresh: bool = False
    retry: bool = False

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Execution:
        """From a function's arguments, of which it takes those that it has a field for."""
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**{name: arguments[name] for name in names if name in arguments})

    def __post_init__(self) -> None:
        for name in ("workers", "timeout", "memory", "progress"):
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and value > 0):
                raise InputError(f"{name} must be above 0, not {value}.")
        if self.cluster is not None and not _ADDRESS.fullmatch(self.cluster):
            raise InputError(f"Malformed cluster address {self.cluster!r}. Write tcp://HOST:PORT.")
        if self.cluster is not None and (self.workers is not None or self.affinity):
            flag = "--affinity" if self.affinity else "--workers"
            raise InputError(
                f"A cluster brings its own workers. Give --cluster or {flag}, not both."
            )

    def watchdog(self, limits: Limits | None = None) -> Watchdog:
        """Where the referee interrupts a move itself, this waits a moment longer."""
        backstop = _BACKSTOP_SECONDS if limits and self.patience(limits) else 0.0
        return Watchdog(self._timeout(limits) + backstop, self.memory)

    def patience(self, limits: Limits) -> float | None:
        """After how long the referee interrupts a move, in a run that will go on without it."""
        return None if limits.forfeit is None else self._timeout(limits)

    def _timeout(self, limits: Limits | None) -> float:
        thinking = 0.0
        if limits and limits.clock:
            periods = 3 if limits.clock_moves else 1  # Time that is saved carries over.
            thinking = periods * limits.clock[0] + 100 * limits.clock[1]
        elif limits and limits.time_ms:
            thinking = 2 * limits.time_ms / 1000
        return self.timeout or DEFAULT_TIMEOUT + thinking
