"""The table of games, with their luck: rows in, and records or figures out."""

from __future__ import annotations

import heapq
import itertools
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, json
from msgspec.structs import asdict, astuple, replace
from numpy.typing import NDArray

from arena.play.records import Luck, Machine, Record, SeatRecord
from arena.store import older
from arena.store.file import StoreFile
from arena.store.migrations import AT_FAULT
from arena.store.runs import Lineup

_COLUMNS = Record.__struct_fields__[:-1]  # all but the luck, which has a table of its own
_FIELDS = ", ".join(f'"{name}"' for name in _COLUMNS)
_POSITION = "position + games.seed - first"
# CROSS JOIN fixes the order of the loops, which then follows the cohort.
_IN_COHORT = f"""
FROM run_seeds CROSS JOIN {{table}} AS games {{index}}
    ON games.lineup = :lineup
    AND games.seed BETWEEN first + max(0, :start - position) AND first + count - 1
WHERE run = :run AND purpose = 'play' AND {_POSITION} < :used {{only}}
ORDER BY position, games.seed
"""
_CHUNK = 10_000
_SEATS = json.Decoder(list[SeatRecord])
_MANY_SEATS = json.Decoder(list[list[SeatRecord]])


class Selection(Struct, frozen=True, kw_only=True):
    """The games of one lineup, on the first `used` seeds of a run's cohort.

    With a `model`, they are only those that have that model's luck, which comes with them.
    """

    run: int
    lineup: Lineup
    used: int
    model: str | None = None
    start: int = 0  # the first position


class Figures(Struct, frozen=True):
    """Some games without their moves, as a list for each field."""

    positions: Sequence[int]
    moves: Sequence[int]
    ends: Sequence[str]
    seats: Sequence[list[SeatRecord]]
    metrics: Sequence[str]


class Outline(NamedTuple):
    """A game without its moves."""

    position: int
    seed: int
    moves: int
    end: str
    seats: list[SeatRecord]
    machine: int | None


class Games:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, selection: Selection, records: Sequence[Record]) -> None:
        lineup, model = selection.lineup.id, selection.model
        luck = [
            (lineup, model, it.seed, json.encode(it.luck.points).decode(), *astuple(it.luck)[1:])
            for it in records
            if it.luck
        ]
        key = ("lineup", "model", "seed")
        self._file.insert_missing("luck", (*key, *Luck.__struct_fields__), key, luck)
        if selection.lineup.is_older:
            records = [it for it in records if not self.get(selection.lineup, it.seed)]
        if not records:
            return
        columns = dict(zip(_COLUMNS, zip(*map(astuple, records), strict=True), strict=False))
        columns["seats"] = tuple(map(_seats_text, columns["seats"]))
        # Python is slow to bind None, so a column that holds nothing else is left out.
        filled = {name: it for name, it in columns.items() if it.count(None) < len(it)}
        rows = list(
            zip(itertools.repeat(lineup), itertools.repeat(selection.run), *filled.values())
        )
        names = ("lineup", "played_by", *filled)
        self._file.insert_missing("games", names, ("lineup", "seed"), rows)

    def get(self, lineup: Lineup, seed: int) -> Record | None:
        return next(iter(self._where(lineup, "AND seed = ?", seed)), None)

    def count_on(self, lineup: Lineup, spans: Iterable[tuple[int, int]]) -> int:
        """Its games on these seeds, each a first and a count, in any run."""
        query = "SELECT count(*) FROM games WHERE lineup = ?1 AND seed BETWEEN ?2 AND ?2 + ?3 - 1"
        return sum(self._file.value(query, lineup.id, *span) for span in spans)

    def some(self, lineup: Lineup, count: int) -> list[Record]:
        """Games on low seeds, in any run."""
        return self._where(lineup, "ORDER BY seed LIMIT ?", count)[:count]

    def some_with_luck(self, lineup: Lineup, count: int, model: str) -> list[Record]:
        """The same, of the games whose luck this model has measured."""
        query = f"""
            SELECT seed, points FROM luck WHERE lineup = ?1 AND model = ?2 UNION ALL
            SELECT seed, json_array(points) FROM {older.LUCK} WHERE lineup = ?1 AND model = ?2
            LIMIT ?3
        """
        rows = self._file.db.execute(query, (lineup.id, model, count)).fetchall()
        games = ((self.get(lineup, seed), Luck(json.decode(points), 0.0)) for seed, points in rows)
        return [replace(game, luck=luck) for game, luck in games if game]

    def records(self, selection: Selection) -> Iterator[tuple[int, Record]]:
        """Each game with its position in the cohort, in that order."""
        lineup, luck = selection.lineup, self.luck(selection)
        new = ((row[0], _record(row[1:])) for row in self._select(_FIELDS, "games", selection))
        games = (
            heapq.merge(self._older(selection), new, key=itemgetter(0)) if lineup.is_older else new
        )
        for position, record in games:
            record.luck = luck.get(position)
            if record.luck or not selection.model:
                yield position, record

    def figures(self, selection: Selection) -> Iterator[Figures]:
        """A few thousand games at a time, with or without their luck."""
        cursor = self._select('moves, "end", seats, metrics', "games", selection)
        while rows := cursor.fetchmany(_CHUNK):
            positions, moves, ends, seats, metrics = zip(*rows, strict=True)
            by_seat = _MANY_SEATS.decode(f"[{','.join(seats)}]")
            yield Figures(positions, moves, ends, by_seat, metrics)
        old = ((at, it.moves, it.end, it.seats, it.metrics) for at, it in self._older(selection))
        while rows := list(itertools.islice(old, _CHUNK)):
            yield Figures(*zip(*rows, strict=True))

    def outlines(self, selection: Selection, at_fault: bool = False) -> Iterator[Outline]:
        """In cohort order, each read when it is asked for. `at_fault` keeps only faults."""
        only, index = (f"AND {AT_FAULT}", "INDEXED BY games_with_faults") if at_fault else ("", "")
        rows = self._select('seed, moves, "end", seats, machine', "games", selection, only, index)
        new = (
            Outline(position, seed, moves, end, _SEATS.decode(seats), machine)
            for position, seed, moves, end, seats, machine in rows
        )
        old = (
            Outline(position, it.seed, it.moves, it.end, it.seats, None)
            for position, it in self._older(selection, only)
        )
        return heapq.merge(old, new, key=itemgetter(0))

    def machine_id(self, machine: Machine) -> int:
        """It needs a write transaction."""
        query = "SELECT id FROM machines WHERE name = ? AND processor = ? AND clock_scale = ?"
        if (id := self._file.value(query, *astuple(machine))) is None:
            id = self._file.value("SELECT coalesce(max(id), 0) + 1 FROM machines")
            self._file.insert("machines", id=id, **asdict(machine))
        return int(id)

    def machines(self) -> dict[int, Machine]:
        rows = self._file.db.execute("SELECT id, name, processor, clock_scale FROM machines")
        return {id: Machine(*rest) for id, *rest in rows}

    def machines_in(self, selection: Selection) -> NDArray[np.int64]:
        """By position: the id of each game's machine, or else 0."""
        rows = self._select("machine", "games", selection, "AND machine IS NOT NULL")
        found = np.fromiter(itertools.chain.from_iterable(rows), np.int64).reshape(-1, 2)
        machines = np.zeros(selection.used, np.int64)
        machines[found[:, 0]] = found[:, 1]
        return machines

    def luck(self, selection: Selection) -> dict[int, Luck]:
        """By position."""
        if (model := selection.model) is None:
            return {}
        only, key = "AND model = :model", selection.lineup.key
        rows = self._select("points, seconds, seal", "luck", selection, only)
        found = {at: Luck(json.decode(points), seconds, seal) for at, points, seconds, seal in rows}
        if selection.lineup.is_older:
            rows = self._select(older.LUCK_COLUMNS, older.LUCK, selection, only)
            found |= {row[0]: older.luck_of(row[1:], key, model) for row in rows}
        return found

    def positions(self, selection: Selection, reused: bool = False) -> NDArray[np.int64]:
        """In no order. If `reused`, only of the games that another run played."""
        only = "AND played_by IS NOT :run" * reused
        tables = ["games", *[older.GAMES] * selection.lineup.is_older]
        rows = itertools.chain(*(self._select("0", it, selection, only) for it in tables))
        found = np.fromiter(map(itemgetter(0), rows), np.int64)
        return found[np.isin(found, list(self.luck(selection)))] if selection.model else found

    def openings(self, family: str) -> set[str]:
        """Those of every game that a run of this family of games has stored."""
        query = (
            "SELECT DISTINCT opening FROM runs CROSS JOIN lineups ON lineups.run = runs.id "
            "CROSS JOIN {} ON lineup = lineups.id WHERE family = ? AND opening IS NOT NULL"
        )
        rows = (self._file.db.execute(query.format(it), [family]) for it in ("games", older.GAMES))
        return {opening for (opening,) in itertools.chain(*rows)}

    def _older(self, selection: Selection, only: str = "") -> Iterator[tuple[int, Record]]:
        lineup, columns = selection.lineup, older.GAME_COLUMNS
        rows = self._select(columns, older.GAMES, selection, only) if lineup.is_older else ()
        return ((it[0], older.record_of(it[1:], lineup.key, len(lineup.policies))) for it in rows)

    def _where(self, lineup: Lineup, rest: str, value: int) -> list[Record]:
        def rows(columns: str, table: str) -> sqlite3.Cursor:
            query = f"SELECT {columns} FROM {table} WHERE lineup = ? {rest}"
            return self._file.db.conn.execute(query, (lineup.id, value))

        old = rows(older.GAME_COLUMNS, older.GAMES) if lineup.is_older else ()
        found = [older.record_of(row, lineup.key, len(lineup.policies)) for row in old]
        return found + list(map(_record, rows(_FIELDS, "games")))

    def _select(
        self, columns: str, table: str, selection: Selection, only: str = "", index: str = ""
    ) -> sqlite3.Cursor:
        """Each row begins with its position."""
        source = _IN_COHORT.format(table=table, only=only, index=index)
        values = asdict(selection) | {"lineup": selection.lineup.id}
        return self._file.db.conn.execute(f"SELECT {_POSITION}, {columns} {source}", values)


def _seats_text(seats: list[SeatRecord]) -> str:
    """Most seats have nothing to say after their work, and reading puts the defaults back."""
    brief = [
        it
        if it.lost_on_time or it.forfeit or it.metrics or it.charges
        else (it.score, it.turns, it.seconds, it.work)[: 3 + (it.work is not None)]
        for it in seats
    ]
    return json.encode(brief).decode()


def _record(row: Sequence[Any]) -> Record:
    fields = dict(zip(_COLUMNS, row, strict=True))
    fields["seats"] = _SEATS.decode(fields["seats"])
    return Record(**fields)
