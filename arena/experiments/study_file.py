"""Study files: the TOML, its keys and their types."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from arena.errors import InputError, suggest
from arena.running.naming import MAX_POLICIES
from arena.specs.syntax import write
from arena.textfile import read_text

MAX_STAGES = 100
_MAX_CHARACTERS = 2**20
Positive = Annotated[float, Meta(gt=0, lt=1e18)]


class GridFile(Struct, frozen=True):
    """A spec with `{name}` in it for each list of values."""

    spec: str
    grid: dict[str, list[bool | int | float | str]]


class StageFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str | None = None
    cohort: str | None = None
    seeds: str | list[int] | None = None
    max_moves: int | None = None
    work: int | None = None
    time: float | None = None
    clock: str | None = None
    trust_work: bool = False
    select: str | None = None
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
    luck_model: str | None = None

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


@contextlib.contextmanager
def at(source: object, key: str) -> Iterator[None]:
    """Have an error say where in the file it comes from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {key}: {error}" if source else str(error)) from None


def read_study(path: Path) -> StudyFile:
    text = read_text(path)
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"{path} is over the limit of {_MAX_CHARACTERS:,} characters for a study.")
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a study.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}.{_toml_hint(text, str(error))}"
        ) from None
    _check_keys(path, "", table, StudyFile)
    for key, shape in (("stages", StageFile), ("candidates", GridFile)):
        value = table.get(key)
        for index, item in enumerate(value if isinstance(value, list) else [value], 1):
            _check_keys(
                path, f"{key}[{index}]." if isinstance(value, list) else f"{key}.", item, shape
            )
    try:
        return msgspec.convert(table, StudyFile)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        key = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", where.rstrip("`"))
        problem = problem.replace("Object missing required field", "Add the missing key")
        raise InputError(
            f"{path}: {key + ': ' if key else ''}{problem.replace(' | null', '')}."
        ) from None


def _toml_hint(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return " Replace its curly quotes with straight ones."
    if odd := re.search("[\u00a0\u200b\u202f\u3000]", line):
        return f" Replace the invisible character {odd[0]!a} with a plain space."
    if "\\" in line:
        return " Write paths with /, or put the text in single quotes."
    return f" The line is: {line.strip()[:80]}" if line else ""


def _check_keys(path: Path, prefix: str, table: Any, shape: type[Struct]) -> None:
    if isinstance(table, dict):
        for key in sorted(table.keys() - set(shape.__struct_fields__)):
            hint = suggest(key, shape.__struct_fields__)
            if prefix and key in StudyFile.__struct_fields__:
                hint = "Move it above the first [table] of the file."
            raise InputError(f"{path}: {prefix}{key}: Unknown key. {hint}")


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
