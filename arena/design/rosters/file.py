"""Roster files: the TOML, and how its options combine with a command's."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from arena.design.naming import checked_name
from arena.design.request import Layer, Options, declared_for, merged
from arena.errors import InputError
from arena.specs.recipe import Quota
from arena.specs.sources import absolute
from arena.specs.toml_file import at, check_keys, converted, read_toml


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
    """Commands, in which `{file}` is the entry's main file, and `{folder}` the one that has it."""

    run: str
    build: str | None = None


class RosterFile(Options, frozen=True, kw_only=True):
    folder: str | None = None
    build: str | None = None  # this and `policy` are for every entry of the folder
    policy: str | None = None
    sandbox: bool | None = None  # by default, for the folder's entries alone
    processes: Annotated[int, Meta(ge=8)] | None = None  # this, `disk` and `ponder`: see `Quota`
    disk: Annotated[int, Meta(ge=1)] | None = None
    ponder: bool = False
    keep_last_working: bool = False
    names: dict[str, str] = {}  # noqa: RUF012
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

    def quota(self, memory_mb: int | None) -> Quota:
        file, usual = self.file, Quota()
        return Quota(
            memory_mb=memory_mb or usual.memory_mb,
            processes=file.processes or usual.processes,
            disk_mb=file.disk or usual.disk_mb,
            ponder=file.ponder,
        )

    def in_game(self, name: str) -> Roster:
        """As the roster of one game of its suite, with `{game}` filled in."""

        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(filled, value))
            return value.replace("{game}", name) if isinstance(value, str) else value

        file, game = self.file, self.file.games[name]
        sides = {
            side: SideTable(**{key: filled(value) for key, value in asdict(table).items()})
            for side, table in file.sides.items()
        }
        own = {"game": game.game, "max_moves": game.max_moves or file.max_moves}
        return Roster(self.path, replace(file, sides=sides, folder=filled(file.folder), **own))

    def under(self, flags: Layer, place: str) -> tuple[Layer, set[str]]:
        """With this file's options for that command or place; and the names of those."""
        options, own = merged(flags, self.file, (each.name for each in declared_for(place)))
        paths = {it: str(self.located(getattr(options, it))) for it in own & {"db", "output"}}
        return replace(options, **paths), own


def read_roster(name: str | os.PathLike[str]) -> Roster:
    path = Path(name)
    table = _with_underscores(path, read_toml(path, "roster"))
    keys = ["gate" if each == "gates" else each for each in RosterFile.__struct_fields__]
    check_keys(path, "", table, keys)
    table |= {"gates": table.pop("gate")} if "gate" in table else {}  # Keys are spelt as flags are.
    for key, shape in _TABLES.items():
        for inner, value in table[key].items() if isinstance(table.get(key), dict) else ():
            short = key == "sides" and isinstance(value, str)
            value = table[key][inner] = (
                {"policy": value} if short else _with_underscores(path, value)
            )
            check_keys(path, f"{key}.{inner}.", value, shape.__struct_fields__, keys)
            converted(path, value, shape, f"{key}.{inner}.")
    file = converted(path, table, RosterFile)
    for key, names in ("sides", file.sides), ("names", file.names.values()):
        with at(path, key):
            for name in names:
                checked_name(name)
    if not (file.folder or file.sides or file.games):
        raise InputError(f'{path} names no sides. Add folder = "bots", or a [sides.NAME] table.')
    _check_suite(path, file)
    return Roster(path, file)


def _check_suite(path: Path, file: RosterFile) -> None:
    if file.games and file.game is not None:
        raise InputError(f"{path} has both `game` and [games]. Remove one of them.")
    for name, table in file.games.items():
        with at(path, f"games.{name}"):
            if table.low is None or table.high is None:
                raise InputError(
                    "A suite adds up its games, so each needs `low` and `high`: the scores that"
                    " count as 0 and as 1, such as those of random and of perfect play."
                )
            if not (table.low < table.high and math.isfinite(table.high - table.low)):
                raise InputError(f"low must be below high, not {table.low:g} and {table.high:g}.")


def _with_underscores(path: Path, table: Any) -> Any:
    """A key may be spelt as its flag is: `on-fault`."""
    if not isinstance(table, dict):
        return table
    if twice := [key for key in table if "-" in key and key.replace("-", "_") in table]:
        raise InputError(f"{path}: {twice[0]} is given twice, in two spellings. Give it once.")
    return {key.replace("-", "_"): value for key, value in table.items()}
