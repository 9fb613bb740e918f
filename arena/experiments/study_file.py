"""Study files: the TOML, its keys and their types."""

from __future__ import annotations

import itertools
import math
import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from arena.errors import InputError, suggest
from arena.running.naming import MAX_POLICIES
from arena.running.options import LimitOptions
from arena.specs.syntax import write
from arena.specs.toml_file import check_keys, converted, read_toml

MAX_STAGES = 100
Positive = Annotated[float, Meta(gt=0, lt=1e18)]


class GridFile(Struct, frozen=True):
    """A spec with `{name}` in it for each list of values."""

    spec: str
    grid: dict[str, list[bool | int | float | str]]


class StageFile(LimitOptions, frozen=True, kw_only=True, omit_defaults=True):
    name: str | None = None
    cohort: str | None = None
    seeds: str | list[int] | None = None
    select: str | None = None
    halving: bool = False
    gates: str | list[str] | None = None
    sprt: tuple[float, float] | None = None
    model: str | None = None
    alpha: float | None = None
    beta: float | None = None
    effect: Positive | str | None = None
    spread: Positive | None = None
    power: Annotated[float, Meta(ge=0.5, lt=1)] = 0.8


class StudyFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    hypothesis: str
    baseline: str
    candidates: str | GridFile | list[str | GridFile]
    stages: Annotated[list[StageFile], Meta(min_length=1, max_length=MAX_STAGES)]
    name: str | None = None
    game: str | None = None
    field: str | list[str] = []
    odds: dict[str, float] = {}
    score_range: tuple[float, float] | None = None
    luck: bool = False
    luck_fit: bool = False
    luck_model: str | None = None
    roster: str | None = None
    on_fault: str | None = None  # this and `retries` are for every stage that has none of its own
    retries: int | None = None

    def menu(self) -> list[str]:
        items = self.candidates if isinstance(self.candidates, list) else [self.candidates]
        specs = [
            spec for item in items for spec in ([item] if isinstance(item, str) else _expand(item))
        ]
        if not 0 < len(specs) < MAX_POLICIES:
            raise InputError(
                f"The menu has {len(specs):,} candidates. List from 1 to {MAX_POLICIES - 1}."
            )
        return specs


def read_study(path: Path) -> StudyFile:
    table = read_toml(path, "study")
    check_keys(path, "", table, StudyFile, StudyFile)
    for key, shape in (("stages", StageFile), ("candidates", GridFile)):
        value = table.get(key)
        for index, item in enumerate(value if isinstance(value, list) else [value], 1):
            prefix = f"{key}[{index}]." if isinstance(value, list) else f"{key}."
            check_keys(path, prefix, item, shape, StudyFile)
    return converted(path, table, StudyFile)


def _expand(item: GridFile) -> list[str]:
    holes = re.findall(r"\{(\w+)\}", item.spec)
    for name in sorted(set(holes) - item.grid.keys()):
        raise InputError(f"The grid has no values for {{{name}}}. {suggest(name, item.grid)}")
    for name in sorted(item.grid.keys() - holes):
        raise InputError(f"The spec never uses the grid's {name}. Write {{{name}}} where it goes.")
    if math.prod(map(len, item.grid.values())) >= MAX_POLICIES:
        raise InputError(f"The grid has {MAX_POLICIES:,} points or more. Make it smaller.")
    return [
        _fill(item.spec, dict(zip(item.grid, point, strict=True)))
        for point in itertools.product(*item.grid.values())
    ]


def _fill(spec: str, values: dict[str, bool | int | float | str]) -> str:
    """Text goes in as it is, so that a grid can range over nested specs."""
    return re.sub(
        r"\{(\w+)\}", lambda hole: v if isinstance(v := values[hole[1]], str) else write(v), spec
    )
