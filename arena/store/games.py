"""The tables of games and of their luck: rows in, and rows or columns out."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.play.records import Luck, Record
from arena.store.file import StoreFile

Columns = dict[str, NDArray[np.float64]]

_LUCK_FIELDS = ", ".join(f"luck.{name}" for name in Luck.__struct_fields__)
_FIELDS = ", ".join(f'games."{name}"' for name in Record.__struct_fields__)
# CROSS JOIN fixes the order of the loops, which then follows the cohort.
_OF_RUN = """
FROM run_seeds CROSS JOIN games
    ON games.lineup = :lineup AND games.seed BETWEEN first AND first + count - 1
{with_luck}
WHERE run = :run AND purpose = 'play' AND position + games.seed - first < :used
ORDER BY position, games.seed
"""
_WITH_LUCK = (
    "CROSS JOIN luck ON luck.lineup = :lineup AND model = :model AND luck.seed = games.seed"
)
_LUCK_NUMBERS = {"luck": "points", "luck_seconds": "seconds"}
_NUMBERS = {
    "position": "position + games.seed - first",
    "capped": "\"end\" = 'cap'",
    "forfeited": "\"end\" = 'time'",
    **{
        name: name
        for name in ("score", "moves", "moves_0", "seconds_0", "seconds_1", "work_0", "work_1")
    },
}
_CHUNK = 20_000


class Games:
    """`used` limits a query to the first seeds of the run's cohort.

    A run with a luck model has a game only once that model's luck is stored too.
    """

    def __init__(self, file: StoreFile) -> None:
        self._file = file
        self._models: dict[int, str | None] = {}  # by run

    def add(self, lineup: int, records: Iterable[Record]) -> None:
        self._file.insert_many(
            "games",
            ("lineup", *Record.__struct_fields__),
            [(lineup, *msgspec.structs.astuple(each)) for each in records],
        )

    def add_luck(self, lineup: int, model: str, luck: Iterable[Luck]) -> None:
        self._file.insert_many(
            "luck",
            ("lineup", "model", *Luck.__struct_fields__),
            [(lineup, model, *msgspec.structs.astuple(each)) for each in luck],
        )

    def luck(self, run: int, lineup: int, used: int) -> dict[int, Luck]:
        """By seed. Empty for a run with no luck model."""
        rows = self._select(_LUCK_FIELDS, run, lineup, used) if self._model(run) else ()
        return {row[0]: Luck(*row) for row in rows}

    def some_luck(self, lineup: int, model: str, count: int) -> list[Luck]:
        query = f"SELECT {_LUCK_FIELDS} FROM luck WHERE lineup = ? AND model = ? LIMIT ?"
        return [Luck(*row) for row in self._file.db.execute(query, (lineup, model, count))]

    def get(self, lineup: int, seed: int) -> Record | None:
        query = f"SELECT {_FIELDS} FROM games WHERE lineup = ? AND seed = ?"
        return next((Record(*row) for row in self._file.db.execute(query, (lineup, seed))), None)

    def some(self, lineup: int, count: int) -> list[Record]:
        query = f"SELECT {_FIELDS} FROM games WHERE lineup = ? ORDER BY seed LIMIT ?"
        return [Record(*row) for row in self._file.db.execute(query, (lineup, count))]

    def records(self, run: int, lineup: int, used: int) -> Iterator[tuple[int, Record]]:
        """Each game with its position in the cohort."""
        rows = self._select(f"{_NUMBERS['position']}, {_FIELDS}", run, lineup, used)
        return ((position, Record(*fields)) for position, *fields in rows)

    def positions(self, run: int, lineup: int, used: int) -> NDArray[np.int64]:
        rows = self._select(_NUMBERS["position"], run, lineup, used)
        return np.fromiter((position for (position,) in rows), np.int64)

    def columns(self, run: int, lineup: int, used: int, metrics: Sequence[str] = ()) -> Columns:
        """The numbers of every game, with NaN for work that was not reported."""
        wanted = _NUMBERS | (_LUCK_NUMBERS if self._model(run) else {})
        selected = ", ".join([*wanted.values(), "metrics" if metrics else "0"])
        cursor = self._select(selected, run, lineup, used)
        names = [*wanted, *(f"metric:{name}" for name in metrics)]
        blocks = [np.empty((len(names), 0))]
        while rows := cursor.fetchmany(_CHUNK):
            *numbers, texts = zip(*rows, strict=True)
            if metrics:
                tables = msgspec.json.decode(f"[{','.join(texts)}]")
                numbers += [tuple(map(itemgetter(name), tables)) for name in metrics]
            blocks.append(np.array([_floats(column) for column in numbers]))
        return dict(zip(names, np.concatenate(blocks, axis=1), strict=True))

    def _select(self, columns: str, run: int, lineup: int, used: int) -> sqlite3.Cursor:
        model = self._model(run)
        source = _OF_RUN.format(with_luck=_WITH_LUCK if model else "")
        parameters = {"run": run, "lineup": lineup, "used": used, "model": model}
        return self._file.db.execute(f"SELECT {columns} {source}", parameters)

    def _model(self, run: int) -> str | None:
        if run not in self._models:
            query = (
                "SELECT json_extract(details, '$.luck_model.fingerprint') FROM runs WHERE id = ?"
            )
            (self._models[run],) = self._file.db.execute(query, (run,)).fetchone()
        return self._models[run]


def _floats(column: tuple[float | None, ...]) -> NDArray[np.float64]:
    if column[0] is None and column.count(None) == len(column):
        return np.full(len(column), np.nan)  # far quicker than converting each None
    return np.array(column, dtype=np.float64)
