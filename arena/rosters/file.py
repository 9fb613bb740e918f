"""Roster files: the TOML, and how its options combine with a command's."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InputError
from arena.running.naming import checked_name
from arena.running.options import Options
from arena.running.sides import squeezed
from arena.running.workspace import PathLike
from arena.specs.sources import absolute
from arena.specs.toml_file import at, check_keys, converted, read_toml

# A flag that gives one of these overrides all the others in the file.
_RIVALS = (("cohort", "seeds"), ("work", "time", "clock"), ("workers", "cluster"))
_PARTS = {"clock_margin": "clock", "work_slack": "work"}  # which go when the budget does


class SideTable(Struct, frozen=True, kw_only=True):
    policy: str | None = None
    source: str | None = None
    git: str | None = None
    build: str | None = None
    members: str | list[str | int] | None = None


class GameTable(Struct, frozen=True, kw_only=True):
    game: str
    low: float | None = None
    high: float | None = None
    max_moves: int | None = None


class Language(Struct, frozen=True, kw_only=True):
    """Commands, in which `{file}` stands for the entry's main file."""

    run: str
    build: str | None = None


class RosterFile(Options, frozen=True, kw_only=True):
    folder: str | None = None
    build: str | None = None  # this and `policy` are for every entry of the folder
    policy: str | None = None
    sandbox: bool = False
    sides: dict[str, SideTable] = {}  # noqa: RUF012 - msgspec copies a default
    games: dict[str, GameTable] = {}  # noqa: RUF012
    languages: dict[str, Language] = {}  # noqa: RUF012


_TABLES: dict[str, type[Struct]] = {"sides": SideTable, "games": GameTable, "languages": Language}


@dataclass(frozen=True)
class Roster:
    path: Path  # as it was typed
    file: RosterFile

    @property
    def base(self) -> Path:
        """Where its paths start."""
        return self.path.resolve().parent

    def located(self, text: str) -> Path:
        """A path that was written on Windows is read as it was meant."""
        path = absolute(text, self.base)
        return path if os.path.lexists(path) else absolute(text.replace("\\", "/"), self.base)

    def has_group(self, names: Sequence[str] | None) -> bool:
        """Among these sides. None is all of them."""
        groups = {squeezed(name) for name, it in self.file.sides.items() if it.members is not None}
        return bool(groups if names is None else groups.intersection(map(squeezed, names)))

    def without_groups(self) -> Roster:
        sides = {name: it for name, it in self.file.sides.items() if it.members is None}
        return Roster(self.path, replace(self.file, sides=sides))

    def in_game(self, name: str) -> Roster:
        """With `{game}` filled in, wherever a side has it."""

        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(filled, value))
            return value.replace("{game}", name) if isinstance(value, str) else value

        sides = {
            side: SideTable(**{key: filled(value) for key, value in asdict(table).items()})
            for side, table in self.file.sides.items()
        }
        return Roster(self.path, replace(self.file, sides=sides, folder=filled(self.file.folder)))

    def under(self, flags: Options) -> tuple[Options, set[str]]:
        """The options of the run, and the names of those that come from this file."""
        given = {name for name, value in asdict(flags).items() if _is_given(value)}
        given.update(name for rivals in _RIVALS if given.intersection(rivals) for name in rivals)
        given.update(name for name, of in _PARTS.items() if of in given and not getattr(flags, of))
        own = {name: getattr(self.file, name) for name in set(flags.__struct_fields__) - given}
        own |= {name: str(self.located(own[name])) for name in ("db", "output") if own.get(name)}
        return replace(flags, **own), {name for name, value in own.items() if _is_given(value)}


def read_roster(name: PathLike) -> Roster:
    path = Path(name)
    table = _with_underscores(path, read_toml(path, "roster"))
    check_keys(path, "", table, RosterFile, RosterFile)
    for key, shape in _TABLES.items():
        for inner, value in table[key].items() if isinstance(table.get(key), dict) else ():
            short = key == "sides" and isinstance(value, str)
            value = table[key][inner] = (
                {"policy": value} if short else _with_underscores(path, value)
            )
            check_keys(path, f"{key}.{inner}.", value, shape, RosterFile)
            converted(path, value, shape, f"{key}.{inner}.")
    file = converted(path, table, RosterFile)
    for side in file.sides:
        with at(path, "sides"):
            checked_name(side)
    if not (file.folder or file.sides):
        raise InputError(f'{path} names no sides. Add folder = "bots", or a [sides.NAME] table.')
    return Roster(path, file)


def _with_underscores(path: Path, table: Any) -> Any:
    """A key may be spelt as its flag is: `on-fault`."""
    if not isinstance(table, dict):
        return table
    for key in (key for key in table if "-" in key and key.replace("-", "_") in table):
        raise InputError(f"{path}: {key} is given twice, in two spellings. Give it once.")
    return {key.replace("-", "_"): value for key, value in table.items()}


def _is_given(value: object) -> bool:
    empty = isinstance(value, list | tuple | dict) and not value
    return not (value is None or value is False or empty)
