"""Finds a metric among the extra data of a result."""

import reprlib
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from arena_referee.results import RefereeError, Result, as_number

Datum = tuple[str, object, object]  # a name, its seat or None for the whole game, and a value


def metric(
    name: str, default: float | None, results: Sequence[Result], seats: int
) -> float | list[float]:
    """One value for the game, or one for each seat. Repeated values, as of turns, are averaged."""
    data = [datum for result in results for datum in _data(result.document)]
    named = [(seat, _number(name, value)) for key, seat, value in data if key == name]
    if named and all(seat is None for seat, _ in named):
        return fmean(value for _, value in named)
    values = []
    for seat in range(seats):
        if own := [value for whose, value in named if whose == seat]:
            values.append(fmean(own))
        elif default is not None:
            values.append(default)
        else:
            known = ", ".join(sorted({key for key, _, _ in data}))
            raise RefereeError(
                f"the referee gave no {name!r} for seat {seat}; its result has {known}. If a metric"
                f' may be absent, give the value to use then: metrics={{"{name}": 0}}'
            )
    return values


def _number(name: str, value: object) -> float:
    if (number := as_number(value)) is None:
        raise RefereeError(
            f"the referee gave {reprlib.repr(value)} for {name!r}. A metric must be a finite number"
        )
    return number


def _data(document: dict[str, Any]) -> Iterator[Datum]:
    for key, value in document.items():
        match key, value:
            case "test_data", dict():  # psyleague
                yield from ((name, None, each) for name, each in value.items())
            case "player_data", list():
                for seat, table in enumerate(value):
                    if isinstance(table, dict):
                        yield from ((name, seat, each) for name, each in table.items())
            case "attributes", list():  # CG Arena
                for each in value:
                    if isinstance(each, dict):
                        yield str(each.get("name")), each.get("player"), each.get("value")
            case _, list():
                yield from ((key, seat, each) for seat, each in enumerate(value))
            case _:
                yield key, None, value
