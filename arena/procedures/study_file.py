"""Study files: the TOML, its keys and their types."""

from __future__ import annotations

import itertools
import math
import re
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.design.naming import MAX_POLICIES
from arena.design.request import STAGE, STUDY_FILE, Options, declared_for
from arena.errors import InputError, suggest
from arena.specs.recipe import digest
from arena.specs.syntax import write
from arena.specs.toml_file import check_keys, converted, read_toml

MAX_STAGES = 100
Positive = Annotated[float, Meta(gt=0, lt=1e18)]


class GridFile(Struct, frozen=True):
    """A spec with `{name}` in it for each list of values."""

    spec: str
    grid: dict[str, list[bool | int | float | str]]


class StageFile(Options, frozen=True, kw_only=True):
    name: str | None = None
    select: str | None = None
    per_member: bool = False
    effect: Positive | str | None = None
    spread: Positive | None = None
    power: Annotated[float, Meta(ge=0.5, lt=1)] = 0.8


class StudyFile(Options, frozen=True, kw_only=True):
    """Its limits are for every stage that has none of its own."""

    hypothesis: str
    baseline: str
    candidates: str | GridFile | list[str | GridFile]
    stages: Annotated[list[StageFile], Meta(min_length=1, max_length=MAX_STAGES)]
    name: str | None = None
    roster: str | None = None

    def identity(self) -> str:
        """Of what it says, whatever its comments and spacing, and whatever it names."""
        worded = msgspec.structs.replace(self, hypothesis="".join(self.hypothesis.split()))
        return digest(_plain(msgspec.to_builtins(worded)))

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
    table, top = read_toml(path, "study"), _keys(StudyFile, STUDY_FILE)
    check_keys(path, "", table, top)
    for key, keys in {
        "stages": _keys(StageFile, STAGE),
        "candidates": GridFile.__struct_fields__,
    }.items():
        value = table.get(key)
        for index, item in enumerate(value if isinstance(value, list) else [value], 1):
            prefix = f"{key}[{index}]." if isinstance(value, list) else f"{key}."
            check_keys(path, prefix, item, keys, top)
            if isinstance(item, dict) and item.get("gates") == []:
                raise InputError(
                    f"{path}: {prefix}gates: The list is empty. Add a gate, or remove the key to"
                    " only measure."
                )
    return converted(path, table, StudyFile)


def _keys(shape: type[Options], place: str) -> list[str]:
    own = (each for each in shape.__struct_fields__ if each not in Options.__struct_fields__)
    return [*own, *(each.name for each in declared_for(place))]


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str):  # without the spaces that are outside quotes
        return re.sub(r"""("[^"]*"|'[^']*')|\s+""", lambda found: found[1] or "", value)
    return repr(value)


def _expand(item: GridFile) -> list[str]:
    holes = re.findall(r"\{(\w+)\}", item.spec)
    if name := min(set(holes) - item.grid.keys(), default=None):
        raise InputError(f"The grid has no values for {{{name}}}. {suggest(name, item.grid)}")
    if name := min(item.grid.keys() - holes, default=None):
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
