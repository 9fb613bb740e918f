"""The store as a whole, and the two tables of names: frozen policies and users' cohorts."""

from __future__ import annotations

import os
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import asdict

from arena.store.file import StoreFile, now
from arena.store.flight import Decisions, Spending
from arena.store.games import Games
from arena.store.inputs import Inputs
from arena.store.marks import Marks
from arena.store.queue import Queue
from arena.store.runs import Runs
from arena.store.scores import ImportedScores


class FrozenRow(Struct, frozen=True):
    name: str
    kind: str
    fingerprint: str
    spec: str
    recipe: str  # JSON


class CohortRow(Struct, frozen=True):
    family: str
    name: str
    role: str
    seeds: str  # JSON: [first, count] pairs


class Store(StoreFile):
    def __init__(self, path: str | os.PathLike[str] | None, notify: Callable[[str], None]) -> None:
        super().__init__(path, notify)
        self.runs = Runs(self)
        self.marks = Marks(self)
        self.games = Games(self)
        self.inputs = Inputs(self)
        self.queue = Queue(self)
        self.scores = ImportedScores(self)
        self.decisions, self.spending = Decisions(self), Spending(self)

    def frozen(self) -> list[FrozenRow]:
        rows = self.db.query(
            "SELECT name, kind, fingerprint, spec, recipe FROM frozen ORDER BY rowid"
        )
        return [FrozenRow(**row) for row in rows]

    def add_frozen(self, row: FrozenRow) -> None:
        self.insert("frozen", created=now(), **asdict(row))

    def cohorts(self, family: str) -> list[CohortRow]:
        query = "SELECT family, name, role, seeds FROM cohorts WHERE family = ? ORDER BY rowid"
        return [CohortRow(**row) for row in self.db.query(query, [family])]

    def add_cohort(self, row: CohortRow) -> None:
        self.insert("cohorts", created=now(), **asdict(row))
