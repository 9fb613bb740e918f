"""Components as a run records them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arena.plugin.members import ScoringName
from arena.specs.recipe import Recipe

# Its own method; a simulator with chance in it; one without, for stated choices; or nothing.
LuckSource = Literal["own", "chance", "choices", ""]

TRAIN_START = 0x1D700000

WIDE_SEEDS = 2**52  # So many, from this one on: too many to search, and still exact in JSON.


class Traits(Struct, frozen=True, kw_only=True):
    """What the parts of a policy or evaluator declare, combined."""

    games: list[str]
    deterministic: bool
    metered: bool | None
    reads_hidden: bool
    trained_on: list[tuple[int, int]]  # (first seed, count)
    training_known: bool
    warnings: list[str]
    needs_budget: bool
    checks_game: bool = False
    threads: int = 1
    tunables: dict[str, tuple[int | float, int | float, int | float]] = {}
    batch_size: int | None = None  # if it has `act_batch`
    waits: bool = False  # whether its `act` is async
    states: bool = False  # whether it has `probabilities`
    charges: list[str] = []  # the metrics that it may charge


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
    scoring: ScoringName = "points"
    score_range: tuple[float, float] | None = None
    names_openings: bool = False  # whether its episodes have `opening`
    perfect_information: bool = False
    program: str = "program"  # the policy that runs an executable
    has_moves: bool = True
    global_generators: bool = True  # whether it may draw from them
    constant_sum: bool | None = (
        None  # whether one seat's gain is the others' loss, if that is known
    )
    has_wide_seeds: bool = False  # whether it takes those of WIDE_SEEDS
    luck: LuckSource = ""

    @property
    def practice_seed(self) -> int:
        """For audits and checks: a training seed, so that they show nobody a reserved one."""
        return TRAIN_START & ((1 << self.seed_bits) - 1)


def name_of_game(recipe: Recipe) -> str:
    """What a policy's `game`, and the ledger, call it. A Python file is named after itself."""
    return Path(recipe.targets[0].path).stem if recipe.name == "python" else recipe.name


def default_scoring(seats: int) -> ScoringName:
    """The scoring of a game that declares none."""
    return "outcome" if seats == 2 else "points"


def changed_files(entries: Iterable[Entry | GameEntry]) -> list[str]:
    files = {file for entry in entries for file in entry.recipe.all_files()}
    return sorted(file.path for file in files if not file.unchanged())
