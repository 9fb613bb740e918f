"""The options of a run, as flags, arguments and files give them, before they are checked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import msgspec
from msgspec import Struct


class LimitOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    max_moves: int | None = None
    work: int | None = None
    time: float | None = None
    clock: str | None = None
    clock_margin: float | None = None
    work_slack: float | None = None
    on_fault: str | None = None
    retries: int | None = None
    trust_work: bool = False

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """From a function's arguments, of which it takes those that it has a field for."""
        return cls(**{name: arguments[name] for name in cls.__struct_fields__ if name in arguments})


class Options(LimitOptions, frozen=True, kw_only=True):
    """Those of a match or a tournament. The types are the ones that a file may have."""

    game: str | None = None
    field: str | list[str] = []
    odds: dict[str, float] | list[str] | str = {}
    score_range: tuple[float, float] | None = None
    cohort: str | None = None
    seeds: str | list[int] | None = None
    luck: bool = False
    luck_fit: bool = False
    luck_model: str | None = None
    # A match's
    gates: str | list[str] = msgspec.field(default=[], name="gate")
    sprt: tuple[float, float] | None = None
    model: str | None = None
    alpha: float | None = None
    beta: float | None = None
    # A tournament's
    gauntlet: bool = False
    games_each: int | None = None
    halving: bool = False
    anchor: str | None = None
    output: str | None = None
    watch: bool = False
    # How it is played
    timeout: float | None = None
    memory: int | None = None
    workers: int | None = None
    cluster: str | None = None
    affinity: bool = False
    progress: float | None = None
    fresh: bool = False
    retry: bool = False
    db: str | None = None
