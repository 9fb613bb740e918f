"""The queue, and how far each run in play has got."""

from __future__ import annotations

from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from arena.store.file import StoreFile, now

QueueState = Literal["queued", "running", "paused", "cancelled", "failed", "done"]
TO_PLAY: tuple[QueueState, ...] = ("queued", "running")
_LISTED = "state IN ('queued', 'running', 'paused', 'failed') OR watches > ''"
_COLUMNS = "queue.id, run, name, state, priority, owner, watches, error"


class QueueRow(Struct, frozen=True):
    id: int  # It is new each time that its run is submitted.
    run: int
    name: str  # the run's
    state: QueueState
    priority: int
    owner: str
    watches: str | None  # what a later run of its roster replaces, if that roster is watched
    error: str | None


class Work(Struct, frozen=True, kw_only=True):
    """What a server needs beside the run itself."""

    request: str  # JSON
    folder: str  # where its paths start, from the store's own folder
    recipes: str  # JSON, by fingerprint: where the files lie that are to play


class Progress(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Of the step in play. Field names are JSON keys. None of it is a verdict."""

    step: str | None = None
    games: int
    planned: int  # at most, if a sequential test may stop sooner
    seconds_left: float | None = None
    llr: float | None = None
    thresholds: tuple[float, float] | None = None


class Estimate(Struct, frozen=True):
    """The candidate's lead; or with a `leader`, the value of that side of a tournament."""

    unit: str
    value: float
    lower: float | None
    upper: float | None
    leader: str | None = None


class Snapshot(Struct, frozen=True):
    progress: Progress
    estimate: Estimate | None = None


class Queue:
    """Changing it needs a write transaction."""

    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, run: int, work: Work, *, priority: int, owner: str, watches: str | None) -> None:
        """In place of any earlier entry of this run, and of any that watches this roster."""
        db = self._file.db
        id = self._file.value("SELECT coalesce(max(id), 0) + 1 FROM queue")
        db.execute(
            "UPDATE queue SET watches = NULL, error = NULL, recipes = '{}', "
            "state = CASE state WHEN 'done' THEN state ELSE 'cancelled' END WHERE watches = ?",
            [watches],
        )
        db.execute("DELETE FROM queue WHERE run = ?", [run])
        own = {"state": "queued", "priority": priority, "owner": owner, "watches": watches}
        self._file.insert("queue", id=id, run=run, created=now(), **own, **asdict(work))

    def change(self, id: int, *only_from: QueueState, **columns: object) -> None:
        """Nothing happens if it has left those states meanwhile."""
        settings = ", ".join(f"{name} = :{name}" for name in columns)
        states = f"AND state IN ({', '.join(map(repr, only_from))})" * bool(only_from)
        query = f"UPDATE queue SET {settings} WHERE id = :id {states}"
        self._file.db.execute(query, columns | {"id": id})

    def of_run(self, run: int) -> QueueRow | None:
        return next(iter(self._where("run = ?", run)), None)

    def to_play(self) -> list[QueueRow]:
        return self._where("state IN ('queued', 'running')")

    def listed(self) -> list[QueueRow]:
        """Those that somebody may still act on."""
        return self._where(_LISTED)

    def work(self, id: int) -> Work | None:
        rows = self._file.db.query("SELECT request, folder, recipes FROM queue WHERE id = ?", [id])
        return next((Work(**row) for row in rows), None)

    def note_progress(self, run: int, snapshot: Snapshot) -> None:
        document = msgspec.json.encode(snapshot).decode()
        self._file.db.execute("REPLACE INTO progress VALUES (?, ?)", (run, document))

    def progress(self, run: int) -> Snapshot | None:
        document = self._file.value("SELECT document FROM progress WHERE run = ?", run)
        return msgspec.json.decode(document, type=Snapshot) if document else None

    def _where(self, condition: str, *parameters: object) -> list[QueueRow]:
        """In the order in which they are played."""
        source = "queue CROSS JOIN runs ON runs.id = run"
        query = f"SELECT {_COLUMNS} FROM {source} WHERE {condition} ORDER BY priority DESC, run"
        return [QueueRow(*row) for row in self._file.db.execute(query, parameters)]
