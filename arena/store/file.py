"""Opening the SQLite file: ours or not, migrations, transactions and locks."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.store.migrations import APPLICATION_ID, MIGRATIONS, NewColumn, NewTable

_BUSY_SECONDS = 120.0
Rows = Sequence[Sequence[object]]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _named(path: str | os.PathLike[str] | None) -> str | os.PathLike[str]:
    return path or os.environ.get("ARENA_DB") or "arena.db"


def _checked(name: str | os.PathLike[str]) -> Path:
    try:
        path = Path(name).expanduser().resolve()
        is_folder = path.is_dir()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"Cannot use {str(name)[:80]} as a store: {error}. Name another file."
        ) from None
    if is_folder:
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'arena.db'}.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    return path


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(address, timeout=1.0, isolation_level=None, uri=True)
    # Without this, a REPLACE would get past the triggers that forbid deleting a row.
    connection.execute("PRAGMA recursive_triggers = ON")
    return connection


class StoreFile:
    """A store that does not exist reads as an empty one, and is created by the first write.

    One of an older format is read as it lies, and is upgraded by the first write.
    """

    def __init__(self, path: str | os.PathLike[str] | None, notify: Callable[[str], None]) -> None:
        self.path = _checked(_named(path))
        self.frozen_folder = self.path.with_name(f"{self.path.name}.frozen")
        self._notify = notify
        self._on_disk = False
        self._outdated: list[tuple[str, str]] = []  # the temporary views and tables
        if self.path.exists() and self.path.stat().st_size:
            self._open()
        else:
            self.db = _connect(":memory:")
            with self._transaction("BEGIN"):
                self._migrate()

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        cursor = self.db.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def insert(self, table: str, **row: object) -> None:
        assert self.db.in_transaction
        self.insert_many(table, list(row), [list(row.values())])

    def insert_many(self, table: str, columns: Sequence[str], rows: Rows, only: str = "") -> None:
        """`only` is a condition on each row, whose values are ?1, ?2 and so on."""
        names = ", ".join(f'"{each}"' for each in columns)
        marks = ", ".join(f"?{number}" for number in range(1, len(columns) + 1))
        source = f"SELECT {marks} WHERE {only}" if only else f"VALUES ({marks})"
        if rows:
            self.db.executemany(f"INSERT INTO {table} ({names}) {source}", rows)

    def insert_missing(
        self, table: str, columns: Sequence[str], key: Sequence[str], rows: Rows
    ) -> None:
        """A row whose `key` is there already, from a run that shares it, stays as it is."""
        try:  # That is rare, and to look for each row first would take twice as long.
            self.insert_many(table, columns, rows)
        except sqlite3.IntegrityError:
            same = " AND ".join(f"{each} = ?{columns.index(each) + 1}" for each in key)
            self.insert_many(
                table, columns, rows, f"NOT EXISTS (SELECT 1 FROM {table} WHERE {same})"
            )

    def flush(self) -> None:
        """Move what is committed into the main file, so that a copy of that file alone has it."""
        self.db.execute("PRAGMA wal_checkpoint(FULL)").fetchall()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. It takes the write lock first, so what it reads stays true."""
        if not self._on_disk:
            self.db.close()
            self._open()
        with self._transaction("BEGIN IMMEDIATE"):
            if self._outdated:
                self._read_in_place(len(MIGRATIONS))
                self._migrate()
            yield

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """One snapshot, whatever a running match adds meanwhile."""
        with self._transaction("BEGIN"):
            if self._outdated:  # Another command may have upgraded the file since it was opened.
                self._read_in_place(self._version())
            yield

    @contextlib.contextmanager
    def claim(self, run: str) -> Iterator[None]:
        """Be a run's only runner. The system frees the lock however this process ends."""
        path = self.path.with_name(f".{self.path.name}.{run}.lock")
        while True:
            with path.open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise InputError(
                        f"Run {run} is already being played by another process. "
                        "Wait for that to finish, or stop it."
                    ) from None
                if os.fstat(lock.fileno()).st_nlink:  # or else its last holder has just removed it
                    try:
                        yield
                    finally:
                        path.unlink(missing_ok=True)
                    return

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        self._patiently(begin)
        outdated = self._outdated
        try:
            yield
            self.db.execute("COMMIT")
        except BaseException:
            self._outdated = outdated  # The rollback brings the temporary views back too.
            raise
        finally:
            self.db.rollback()

    def _patiently(self, statement: str) -> None:
        """Wait for the lock in short steps, between which Ctrl-C is heard."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self.db.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if (
                    error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
                    or time.monotonic() > deadline
                ):
                    raise
                time.sleep(0.01)

    def _open(self) -> None:
        self.db = connection = _connect(self._address())
        try:
            if self._version() == 0:
                self._patiently("PRAGMA journal_mode = WAL")
                with self._transaction("BEGIN IMMEDIATE"):
                    created = self._migrate() == 0
                if created:
                    self._notify(f"Created a new store, with no seeds spent: {self.path}")
            self._read_in_place(self._version())
            # In WAL mode this can lose the last commits to a power cut, but never corrupts.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA foreign_keys = ON")
        except BaseException:
            connection.close()
            raise
        self._on_disk = True

    def _address(self) -> str:
        """A store that cannot be written is read in place, leaving no files beside it.

        SQLite would otherwise need to create its log. If there is a log, it holds newer rows.
        """
        writable = all(os.access(each, os.W_OK) for each in (self.path, self.path.parent))
        if writable or not self.path.exists():
            return self.path.as_uri()
        logged = self.path.with_name(f"{self.path.name}-wal").exists()
        return f"{self.path.as_uri()}?{'mode=ro' if logged else 'immutable=1'}"

    def _version(self) -> int:
        query = (
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        self._patiently(query)
        owner, version, tables = self.db.execute(query).fetchone()
        if owner != APPLICATION_ID and (owner or version or tables):
            raise InputError(f"{self.path} is not an Arena store. Name another file with --db.")
        if version > len(MIGRATIONS):
            raise InputError(
                f"{self.path} is from a newer Arena: its format is {version}, and this one reads "
                f"up to {len(MIGRATIONS)}. Upgrade Arena."
            )
        return int(version)

    def _migrate(self) -> int:
        """Within a transaction. Returns the version that the file had."""
        version = self._version()
        for step in MIGRATIONS[version:]:
            for statement in step:
                self.db.execute(str(statement))
        self.db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        return version

    def _read_in_place(self, version: int) -> None:
        """Have temporary views and tables, which hide those of the same name, add what it lacks."""
        for kind, name in self._outdated:
            self.db.execute(f"DROP {kind} temp.{name}")
        later = [statement for step in MIGRATIONS[version:] for statement in step]
        added: dict[str, list[str]] = defaultdict(list)
        for column in (each for each in later if isinstance(each, NewColumn)):
            added[column.table].append(f"{column.default} AS {column.name}")
        for table, columns in added.items():
            self.db.execute(
                f"CREATE TEMP VIEW {table} AS SELECT *, {', '.join(columns)} FROM main.{table}"
            )
        tables = [each for each in later if isinstance(each, NewTable)]
        for each in tables:
            self.db.execute(f"CREATE TEMP TABLE {each.name} {each.columns}")
        self._outdated = [*(("VIEW", it) for it in added), *(("TABLE", it.name) for it in tables)]

    def problems(self) -> list[str]:
        """What SQLite's own checks find, and any part of the schema that is missing."""
        found = [row[0] for row in self.db.execute("PRAGMA integrity_check") if row[0] != "ok"]
        orphans = {(row[0], row[2]) for row in self.db.execute("PRAGMA foreign_key_check")}
        found += [
            f"{table} refers to a missing row of {parent}" for table, parent in sorted(orphans)
        ]
        steps = MIGRATIONS[: self._version()]
        with contextlib.closing(sqlite3.connect(":memory:")) as model:
            for statement in (statement for step in steps for statement in step):
                model.execute(str(statement))
            query = "SELECT type, name FROM sqlite_master"
            missing = set(model.execute(query)) - set(self.db.execute(query))
        return found + [f"the {kind} {name} has been dropped" for kind, name in sorted(missing)]


@contextlib.contextmanager
def explained(path: str | os.PathLike[str] | None) -> Iterator[None]:
    """Turn SQLite's complaints about the file or the disk into advice."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        again = "Finished games are kept: repeat the command to carry on."
        advice = {
            sqlite3.SQLITE_NOTADB: "It is not an Arena store. Name another file with --db.",
            sqlite3.SQLITE_CORRUPT: "It is damaged. Restore a backup, or try sqlite3's .recover.",
            sqlite3.SQLITE_FULL: f"Free some disk space. {again}",
            sqlite3.SQLITE_IOERR: f"Check that the disk has space. {again}",
            sqlite3.SQLITE_BUSY: f"Close the program that is writing to it. {again}",
            sqlite3.SQLITE_READONLY: "Check the permissions of the file and its folder.",
            sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder.",
        }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise InputError(f"Cannot use the store {_named(path)}: {error}. {advice}") from None
