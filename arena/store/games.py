"""The table of games, with their adjustments: rows in, and records or columns out."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, astuple
from numpy.typing import NDArray

from arena.play.records import SEATS_DECODER, Adjustment, Record, short_form_seats
from arena.store.file import StoreFile

Columns = dict[str, NDArray[np.float64]]

ADJUSTMENTS = "luck"  # the name of their table
_COLUMNS = Record.__struct_fields__[:-1]  # all but the adjustment, which has a table of its own
_FIELDS = ", ".join(f'games."{name}"' for name in _COLUMNS)
_ADJUSTMENT = ", ".join(f"luck.{name}" for name in Adjustment.__struct_fields__)
_WITH_ADJUSTMENT = (
    "CROSS JOIN luck ON luck.lineup = :lineup AND model = :model AND luck.seed = games.seed"
)
_POSITION = "position + games.seed - first"
# CROSS JOIN fixes the order of the loops, which then follows the cohort.
_OF_RUN = f"""
FROM run_seeds CROSS JOIN games
    ON games.lineup = :lineup AND games.seed BETWEEN first AND first + count - 1
{{adjustment}}
WHERE run = :run AND purpose = 'play' AND {_POSITION} < :used
ORDER BY position, games.seed
"""
_NUMBERS = {
    "position": _POSITION,
    "capped": "\"end\" = 'cap'",
    "timed_out": "\"end\" = 'time'",
    **{
        name: name
        for name in ("score", "moves", "moves_0", "seconds_0", "seconds_1", "work_0", "work_1")
    },
}
_ADJUSTMENT_NUMBERS = {"adjustment": "luck.points", "adjustment_seconds": "luck.seconds"}
_SHARED = {"position", "moves", "capped", *_ADJUSTMENT_NUMBERS}
_SEAT_NUMBERS = ("score", "turns", "work", "seconds", "lost_on_time", "forfeited")
_CHUNK = 20_000


class Selection(Struct, frozen=True, kw_only=True):
    """The games of one lineup, on the first `used` seeds of a run's cohort.

    With a `model`, they are only those that have that model's adjustment, which comes with them.
    """

    run: int
    lineup: int
    used: int
    model: str | None = None


class GameColumns(Struct, frozen=True):
    """The numbers of some games. Work that was not reported is NaN."""

    shared: Columns  # position, moves and capped; and adjustment and adjustment_seconds, if any
    seats: list[Columns]  # the numbers of a SeatRecord
    metrics: list[Columns]  # a table for each seat


class Games:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, selection: Selection, records: Sequence[Record]) -> None:
        lineup, model = selection.lineup, selection.model
        names = ("lineup", "played_by", *_COLUMNS)
        rows = [(lineup, selection.run, *astuple(each)[:-1]) for each in records]
        # Python is slow to bind None, so a column that holds nothing else is left out.
        columns = zip(names, zip(*rows, strict=True), strict=False)
        if filled := {name: it for name, it in columns if it.count(None) < len(it)}:
            rows = list(zip(*filled.values(), strict=True))
            self._file.insert_missing("games", list(filled), ("lineup", "seed"), rows)
        self._file.insert_missing(
            ADJUSTMENTS,
            ("lineup", "model", "seed", *Adjustment.__struct_fields__),
            ("lineup", "model", "seed"),
            [(lineup, model, it.seed, *astuple(it.adjustment)) for it in records if it.adjustment],
        )

    def get(self, lineup: int, seed: int) -> Record | None:
        query = f"SELECT {_FIELDS} FROM games WHERE lineup = ? AND seed = ?"
        return next(map(_record, self._file.db.execute(query, (lineup, seed))), None)

    def some(self, lineup: int, count: int, model: str | None = None) -> list[Record]:
        """The games on the lowest seeds, in any run."""
        query = (
            f"SELECT {_fields(model)} FROM games {_WITH_ADJUSTMENT if model else ''} "
            "WHERE games.lineup = :lineup ORDER BY games.seed LIMIT :count"
        )
        rows = self._file.db.execute(query, {"lineup": lineup, "model": model, "count": count})
        return list(map(_record, rows))

    def records(self, selection: Selection) -> Iterator[tuple[int, Record]]:
        """Each game with its position in the cohort."""
        rows = self._select(f"{_POSITION}, {_fields(selection.model)}", selection)
        return ((row[0], _record(row[1:])) for row in rows)

    def positions(self, selection: Selection) -> NDArray[np.int64]:
        return np.fromiter((row[0] for row in self._select(_POSITION, selection)), np.int64)

    def count_reused(self, selection: Selection) -> int:
        return int(self._select("total(played_by IS NOT :run)", selection).fetchone()[0])

    def openings(self, family: str) -> set[str]:
        """Those of every game that a run of this family of games has stored."""
        query = (
            "SELECT DISTINCT opening FROM runs CROSS JOIN lineups ON lineups.run = runs.id "
            "CROSS JOIN games ON games.lineup = lineups.id WHERE family = ? AND opening IS NOT NULL"
        )
        return {opening for (opening,) in self._file.db.execute(query, (family,))}

    def columns(self, selection: Selection, seats: int, metrics: Sequence[str] = ()) -> GameColumns:
        wanted = _NUMBERS | (_ADJUSTMENT_NUMBERS if selection.model else {})
        selected = ", ".join([*wanted.values(), "metrics" if metrics else "0", "seats"])
        cursor = self._select(selected, selection)
        shared = [name for name in wanted if name in _SHARED]
        numbers = [np.empty((len(shared), 0))]
        by_seat = [np.empty((seats, len(_SEAT_NUMBERS) + len(metrics), 0))]
        while rows := cursor.fetchmany(_CHUNK):
            *plain, metric_texts, seat_texts = zip(*rows, strict=True)
            chunk = dict(zip(wanted, np.array([_floats(it) for it in plain]), strict=True))
            numbers.append(np.array([chunk[name] for name in shared]))
            block = _short_form(chunk, seats, len(metrics))
            if metrics:
                tables = msgspec.json.decode(f"[{','.join(metric_texts)}]")
                block[:, -len(metrics) :] = [list(map(itemgetter(it), tables)) for it in metrics]
            if any(seat_texts):
                _fill_in_seats(block, seat_texts, metrics)
            by_seat.append(block)
        whole, own = np.concatenate(by_seat, axis=2), len(_SEAT_NUMBERS)
        return GameColumns(
            dict(zip(shared, np.concatenate(numbers, axis=1), strict=True)),
            [dict(zip(_SEAT_NUMBERS, seat[:own], strict=True)) for seat in whole],
            [dict(zip(metrics, seat[own:], strict=True)) for seat in whole],
        )

    def _select(self, columns: str, selection: Selection) -> sqlite3.Cursor:
        source = _OF_RUN.format(adjustment=_WITH_ADJUSTMENT if selection.model else "")
        return self._file.db.execute(f"SELECT {columns} {source}", asdict(selection))


def _fields(model: str | None) -> str:
    return f"{_FIELDS}, {_ADJUSTMENT}" if model else _FIELDS


def _record(row: Sequence[Any]) -> Record:
    count = len(_COLUMNS)
    return msgspec.convert((*row[:count], row[count:] or None), Record)


def _short_form(columns: Columns, seats: int, metrics: int) -> NDArray[np.float64]:
    """A table by seat, figure and game, with the figures that the plain columns give."""
    block = np.full((seats, len(_SEAT_NUMBERS) + metrics, len(columns["score"])), np.nan)
    by_seat = short_form_seats(SimpleNamespace(**columns), columns["timed_out"] > 0)
    for table, fields in zip(block, by_seat, strict=False):
        for row, name in zip(table, _SEAT_NUMBERS, strict=False):
            row[:] = fields.get(name, 0)
    return block


def _fill_in_seats(
    block: NDArray[np.float64], texts: Sequence[str | None], metrics: Sequence[str]
) -> None:
    """Overwrites the figures of the games that have a record of each seat."""
    games = [index for index, text in enumerate(texts) if text]
    records = [SEATS_DECODER.decode(text) for text in texts if text]
    for table, seat in zip(block, zip(*records, strict=True), strict=True):
        for row, name in zip(table, _SEAT_NUMBERS, strict=False):
            row[games] = _floats([getattr(each, name) for each in seat])
        for row, name in zip(table[len(_SEAT_NUMBERS) :], metrics, strict=True):
            shared = row[games].tolist()
            row[games] = [it.metrics.get(name, old) for it, old in zip(seat, shared, strict=True)]


def _floats(column: Sequence[float | None]) -> NDArray[np.float64]:
    if column[0] is None and column.count(None) == len(column):
        return np.full(len(column), np.nan)  # far quicker than converting each None
    return np.array(column, dtype=np.float64)
