"""What outlasts one call inside `arena.warm_workers`: workers, and what they have found out."""

from __future__ import annotations

from dataclasses import dataclass, field

from arena.plugin.registry import Registry
from arena.specs.entries import GameEntry
from arena.specs.unlisted import Libraries
from arena.workers.pool import LocalPool


@dataclass(frozen=True)
class Warmth:
    pool: LocalPool
    registry: Registry = field(default_factory=Registry)
    libraries: Libraries = field(default_factory=Libraries)
    games: dict[tuple[str, str], GameEntry] = field(default_factory=dict)  # by spec and recipe
    rehearsed: set[object] = field(default_factory=set)  # code that has kept no state in a game
