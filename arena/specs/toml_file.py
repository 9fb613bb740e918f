"""TOML files that users write, read into structs, with errors that name the file and the key."""

from __future__ import annotations

import contextlib
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from arena.errors import InputError, suggest
from arena.plugin.credentials import refuse_credentials
from arena.textfile import read_text

Shape = TypeVar("Shape", bound=Struct)
_MAX_CHARACTERS = 2**20


@contextlib.contextmanager
def at(source: object, key: str) -> Iterator[None]:
    """Have an error say where in the file it comes from."""
    try:
        yield
    except InputError as error:
        error.args = (f"{source}: {key}: {error}",) if source else error.args
        raise


def read_toml(path: Path, noun: str) -> dict[str, Any]:
    text = read_text(path)
    if len(text) > _MAX_CHARACTERS:
        raise InputError(
            f"{path} is over the limit of {_MAX_CHARACTERS:,} characters for a {noun}."
        )
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a {noun}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_hint(text, str(error))}") from None
    refuse_credentials(repr(table), str(path))
    if re.search(r"(?<!\\)(\\\\)*\\x00", repr(table)):
        raise InputError(f"{path} has a NUL character, which no command or name can hold.")
    return table


def check_keys(
    path: Path, prefix: str, table: Any, keys: Collection[str], top: Collection[str] = ()
) -> None:
    """`top` are the keys of the whole file, which are often put under a table by mistake."""
    if isinstance(table, dict) and (key := min(table.keys() - keys, default=None)) is not None:
        hint = "Move it above the first [table] of the file." if key in top else suggest(key, keys)
        raise InputError(f"{path}: {prefix}{key}: Unknown key. {hint}")


def converted(path: Path, table: Any, shape: type[Shape], prefix: str = "") -> Shape:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        key = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", where.rstrip("`"))
        key = f"{prefix}{key}".rstrip(".")
        problem = problem.replace("Object missing required field", "Add the missing key")
        raise InputError(
            f"{path}: {key + ': ' if key else ''}{problem.replace(' | null', '')}."
        ) from None


def _hint(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return " Replace its curly quotes with straight ones."
    if odd := re.search("[\u00a0\u200b\u202f\u3000]", line):
        return f" Replace the invisible character {odd[0]!a} with a plain space."
    if "\\" in line:
        return " Write paths with /, or put the text in single quotes."
    return f" The line is: {line.strip()[:80]}" if line else ""
