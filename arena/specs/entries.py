"""The games and policies of a run, as they are recorded. A field added later needs a default."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from arena.errors import InputError
from arena.specs.build import Traits
from arena.specs.recipe import Recipe

TRAIN_START = 0x1D700000
CORE_METRICS = ("score", "moves", "work", "seconds")
ADJUSTED = "adjusted_score"
_EXPORTED = (
    ADJUSTED,
    "run",
    "policy",
    "fingerprint",
    "seed",
    "seat",
    "end",
    "game",
    "opening",
    "actions",
)


class Entry(Struct, frozen=True):
    label: str  # for reports: no absolute paths
    spec: str  # as typed
    fingerprint: str
    recipe: Recipe
    traits: Traits


class GameEntry(Struct, frozen=True):
    label: str
    spec: str
    fingerprint: str
    recipe: Recipe
    seats: int
    metrics: list[str]
    max_moves: int
    deterministic: bool
    openings: int | None
    seed_bits: int
    family: str

    @classmethod
    def of(cls, game: Any, label: str, spec: str, recipe: Recipe) -> GameEntry:
        entry = cls(
            label,
            spec,
            recipe.fingerprint,
            recipe,
            seats=getattr(game, "seats", 1),
            metrics=list(getattr(game, "metrics", ())),
            max_moves=getattr(game, "max_moves", None) or 2_000,
            deterministic=bool(getattr(game, "deterministic", True)),
            openings=getattr(game, "openings", None),
            seed_bits=getattr(game, "seed_bits", 63),
            family=getattr(game, "family", recipe.name),
        )
        if entry.seats not in (1, 2):
            raise InputError(f"The game {label} must have 1 or 2 seats, not {entry.seats!r}.")
        for name in entry.metrics:
            taken = name in CORE_METRICS + _EXPORTED or str(name).startswith("opponent")
            if taken or not str(name).isidentifier():
                raise InputError(f"The game {label} cannot call a metric {name!r}. Rename it.")
        return entry

    @property
    def practice_seed(self) -> int:
        """For audits and checks: a training seed, so that they show nobody a reserved one."""
        return TRAIN_START & ((1 << self.seed_bits) - 1)

    def all_metrics(self, luck_model: Entry | None = None) -> list[str]:
        return [*CORE_METRICS, *self.metrics, *([ADJUSTED] if luck_model else [])]


def changed_files(game: GameEntry, policies: list[Entry]) -> list[str]:
    recipes = [game.recipe, *(policy.recipe for policy in policies)]
    files = {file for recipe in recipes for file in recipe.all_files()}
    return sorted(file.path for file in files if not file.unchanged())
