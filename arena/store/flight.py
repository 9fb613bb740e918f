"""What games in flight have decided, and what runs have paid. Neither is a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from msgspec import msgpack

from arena.play.records import Decision
from arena.store.file import StoreFile

_GAME = "lineup = ? AND seed = ?"


class Decisions:
    """Runs that share a game keep their own versions of it, until one of them has stored it."""

    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, run: int, lineup: int, seed: int, decision: Decision) -> None:
        """In place of any of its number, and of those after it."""
        key, execute = (lineup, seed, run, decision.number), self._file.db.conn.execute
        execute(f"DELETE FROM decisions WHERE {_GAME} AND run = ? AND number >= ?", key)
        execute("INSERT INTO decisions VALUES (?, ?, ?, ?, ?)", (*key, msgpack.encode(decision)))

    def resumed(self, run: int, lineup: int, seed: int) -> list[Decision]:
        """Of the version that has got furthest, which becomes this run's."""
        query = f"SELECT run FROM decisions WHERE {_GAME} GROUP BY run ORDER BY count(*) DESC"
        if (source := self._file.value(query, lineup, seed)) is None:
            return []
        query = f"SELECT document FROM decisions WHERE {_GAME} AND run = ? ORDER BY number"
        rows = self._file.db.execute(query, (lineup, seed, source)).fetchall()
        decisions = [msgpack.decode(each, type=Decision) for (each,) in rows]
        if source != run:
            with self._file.writing():
                for each in decisions:
                    self.add(run, lineup, seed, each)
        return decisions

    def remove(self, lineup: int, seeds: Iterable[int]) -> None:
        rows = [(lineup, seed) for seed in seeds]
        self._file.db.conn.executemany(f"DELETE FROM decisions WHERE {_GAME}", rows)


class Spending:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, run: int, paid: Mapping[str, float]) -> None:
        self._file.db.conn.executemany(
            "INSERT INTO spending VALUES (?, ?, ?)"
            " ON CONFLICT (run, name) DO UPDATE SET amount = amount + excluded.amount",
            [(run, *each) for each in paid.items()],
        )

    def of(self, run: int) -> dict[str, float]:
        """With that of its steps and their parts."""
        query = """
            WITH RECURSIVE own(id) AS (
                SELECT ? UNION ALL SELECT runs.id FROM own CROSS JOIN runs ON parent = own.id
            )
            SELECT name, sum(amount) FROM own CROSS JOIN spending ON run = id GROUP BY name
        """
        return dict(self._file.db.execute(query, [run]).fetchall())
