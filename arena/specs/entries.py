"""Components as a run records them. These are stored, so a field added later needs a default."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import force_setattr

from arena.plugin.members import ScoringName
from arena.specs.build import Traits
from arena.specs.recipe import Recipe

TRAIN_START = 0x1D700000


class Entry(Struct, frozen=True, kw_only=True):
    label: str  # the spec, tidied for reports: no absolute paths
    spec: str  # as typed
    fingerprint: str
    recipe: Recipe
    traits: Traits


class GameEntry(Struct, frozen=True, kw_only=True):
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
    scoring: ScoringName | None = None  # never None once loaded
    score_range: tuple[float, float] | None = None
    names_openings: bool = False  # whether its episodes have `opening`
    perfect_information: bool = False
    program: str = "program"  # the policy that runs an executable
    has_moves: bool = True
    global_generators: bool = True  # whether it may draw from them

    def __post_init__(self) -> None:
        if self.scoring is None:
            force_setattr(self, "scoring", default_scoring(self.seats))
        if self.scoring == "outcome":
            force_setattr(self, "score_range", (0.0, 1.0))

    @property
    def practice_seed(self) -> int:
        """For audits and checks: a training seed, so that they show nobody a reserved one."""
        return TRAIN_START & ((1 << self.seed_bits) - 1)


def default_scoring(seats: int) -> ScoringName:
    """The scoring of a game that declares none."""
    return "outcome" if seats == 2 else "points"


def changed_files(entries: Iterable[Entry | GameEntry]) -> list[str]:
    files = {file for entry in entries for file in entry.recipe.all_files()}
    return sorted(file.path for file in files if not file.unchanged())
