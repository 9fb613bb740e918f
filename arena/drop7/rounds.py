"""Scripted rounds, and the files of keshavsaharia/drop7-bench that hold them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arena
from arena.drop7.lowlevel.deals import ListedScript, Script
from arena.drop7.lowlevel.engine import CYCLE

FORMAT = "drop7-scripted-round-v1"
_KEYS = ("format", "id", "name", "generatorSeedHex", "maximumMoves", "discs", "latentRows")


@dataclass(frozen=True)
class Round:
    """A scripted round's future: `seat.hidden` for a policy that declares `reads_hidden`.

    Move t drops `discs[t - 1]`, and the round stops when they run out. `latent_rows[0]` lies under
    the opening covers and `latent_rows[r]` under those of the r-th rise, by column.
    """

    discs: tuple[int, ...]
    latent_rows: tuple[tuple[int, ...], ...]


def script_of(scripted: Round) -> Script:
    return ListedScript(bytes(scripted.discs), b"".join(map(bytes, scripted.latent_rows)))


def round_of(script: Script) -> Round:
    faces = tuple(map(script.face, range(script.moves + 7 * script.rows)))
    rows = tuple(faces[start : start + 7] for start in range(script.moves, len(faces), 7))
    return Round(faces[: script.moves], rows)


def read_round(path: Path) -> Round:
    """The round in a file, without the discs and rows that its move cap puts out of reach."""
    text = arena.read_text(path)
    try:
        return _checked(json.loads(text, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        fault = f"it is not JSON (line {error.lineno}, column {error.colno}: {error.msg})"
    except RecursionError:
        fault = "it is nested too deeply"
    except ValueError as error:
        fault = str(error)
    raise arena.InputError(f"Cannot use the round file {path}: {fault}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {_shown(key)} appears twice; keep one")
        table[key] = value
    return table


def _checked(data: Any) -> Round:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'it must be a JSON object with "format": "{FORMAT}"')
    for key in data:
        if key not in _KEYS:
            raise ValueError(f"the key {_shown(key)} is unknown; the keys are {', '.join(_KEYS)}")
    if missing := [key for key in _KEYS if key not in data]:
        raise ValueError(f"it lacks {', '.join(missing)}")

    for key, pattern, wanted in [
        ("id", "[a-z0-9][a-z0-9-]*", "lower-case letters, digits and hyphens"),
        ("name", ".+", "text that is not empty"),
        ("generatorSeedHex", ".*", "text"),
    ]:
        if not (isinstance(data[key], str) and re.fullmatch(pattern, data[key], re.DOTALL)):
            raise ValueError(f"{key} must be {wanted}, not {_shown(data[key])}")
    moves = data["maximumMoves"]
    if type(moves) is not int or moves < 1:
        raise ValueError(f"maximumMoves must be a whole number of at least 1, not {_shown(moves)}")

    discs = _faces("discs", data["discs"])
    rows = [
        _faces(f"latentRows[{index}]", row)
        for index, row in enumerate(_list("latentRows", data["latentRows"]))
    ]
    for index, row in enumerate(rows):
        if len(row) != 7:
            raise ValueError(f"latentRows[{index}] must hold 7 values, not {len(row)}")
    row_count = -(-moves // CYCLE) + 1
    for key, has, needs in [("discs", len(discs), moves), ("latentRows", len(rows), row_count)]:
        if has < needs:
            raise ValueError(
                f"{key} has {has} items, but {moves} moves need {needs}; "
                "add more or lower maximumMoves"
            )
    return Round(discs[:moves], tuple(rows[:row_count]))


def _list(where: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{where} must be a list, not {_shown(value)}")
    return value


def _faces(where: str, values: Any) -> tuple[int, ...]:
    for index, value in enumerate(_list(where, values)):
        if type(value) is not int or not 1 <= value <= 7:
            raise ValueError(
                f"{where}[{index}] must be a whole number from 1 to 7, not {_shown(value)}"
            )
    return tuple(values)


def _shown(value: Any) -> str:
    return f"{json.dumps(value):.40}"
