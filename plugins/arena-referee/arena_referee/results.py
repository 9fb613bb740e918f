"""Reads what a referee printed."""

import json
import math
import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import arena

_START = re.compile(r'(\[\s*)?\{\s*"')
_EXCERPT_LENGTH = 300
_EXAMPLE = '{"ranks": [0, 1], "errors": [0, 0]}'


class RefereeError(arena.InputError):
    """A fault of the referee, and so of the game: no bot is blamed for it."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """One game. Each list has an entry for each seat."""

    ranks: list[float] | None  # the lowest is best
    scores: list[float] | None  # the highest is best
    errors: dict[int, str]  # the seats that failed, with the reason if one was given
    document: dict[str, Any]


def results_in(output: str, seats: int) -> list[Result]:
    """The last result among whatever else was printed. psyleague also allows a list of them."""
    found = [games for games in _lists_of_objects(output) if all(map(_is_result, games))]
    if not found:
        raise RefereeError(
            f"the referee must print JSON with `ranks` or `scores`, such as {_EXAMPLE}."
            f" It printed {excerpt(output)}"
        )
    return [
        Result(
            ranks=_numbers(game, "ranks", seats),
            scores=_numbers(game, "scores", seats),
            errors=_errors(game, seats),
            document=game,
        )
        for game in found[-1]
    ]


def excerpt(text: str) -> str:
    text = text.strip()
    if len(text) > _EXCERPT_LENGTH:
        text = f"...{text[-_EXCERPT_LENGTH:]}"
    return repr(text) if text else "nothing"


def as_number(value: object) -> float | None:
    """Scripts that copy values from a bot's log leave them as text."""
    try:
        number = float(value) if isinstance(value, int | float | str) else math.nan
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _lists_of_objects(text: str) -> Iterator[list[Any]]:
    decoder, position = json.JSONDecoder(), 0
    while start := _START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            yield value if isinstance(value, list) else [value]


def _is_result(value: object) -> bool:
    return isinstance(value, dict) and any(value.get(key) for key in ("ranks", "scores"))


def _by_seat(game: dict[str, Any], key: str, seats: int) -> list[Any]:
    given = game[key]
    if not isinstance(given, list) or len(given) != seats:
        raise RefereeError(
            f"the referee's `{key}` is {reprlib.repr(given)}, but seats={seats}. It must list one"
            " value for each seat"
        )
    return given


def _numbers(game: dict[str, Any], key: str, seats: int) -> list[float] | None:
    if not game.get(key):
        return None
    given, failed = list(map(as_number, _by_seat(game, key, seats))), _errors(game, seats)
    known = [each for each in given if each is not None]
    worst = (max if key == "ranks" else min)(known, default=0.0)  # Kaggle gives a failure null.
    filled = (worst if it is None and seat in failed else it for seat, it in enumerate(given))
    numbers = [each for each in filled if each is not None]
    if len(numbers) < seats:
        raise RefereeError(
            f"the referee's `{key}` is {reprlib.repr(game[key])}. It must list finite numbers"
        )
    return numbers


def _errors(game: dict[str, Any], seats: int) -> dict[int, str]:
    flags = _by_seat(game, "errors", seats) if game.get("errors") else []
    return {
        seat: flag if isinstance(flag, str) and as_number(flag) is None else ""
        for seat, flag in enumerate(flags)
        if flag and as_number(flag) != 0
    }
