"""Opening the SQLite file: ours or not, migrations, transactions and locks."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from arena.errors import InputError
from arena.store.migrations import APPLICATION_ID, FORMAT, migrate

_BUSY_SECONDS = 120.0
_GLANCE_SECONDS = 0.2  # for which a lock may be held by somebody who only asks about it
SERVER = "server"  # the name of its lock, which no run has
Rows = Sequence[Sequence[object]]


class Claimed(InputError):
    """Another process holds the lock."""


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


def _connect(address: str) -> Database:
    connection = sqlite3.connect(address, timeout=1.0, isolation_level=None, uri=True)
    connection.execute("PRAGMA foreign_keys = ON")
    return Database(connection, execute_plugins=False)


class StoreFile:
    """A store that does not exist reads as an empty one, and is created by the first write.

    One of an older format is read from an upgraded copy, and is itself upgraded by the first write.
    """

    def __init__(self, path: str | os.PathLike[str] | None, notify: Callable[[str], None]) -> None:
        self.path = _checked(_named(path))
        self.frozen_folder = self.path.with_name(f"{self.path.name}.frozen")
        self._notify = notify
        exists = self.path.exists() and self.path.stat().st_size > 0
        self.db = _connect(self._address() if exists else ":memory:")
        try:
            self._on_disk = self._version() == FORMAT
            if self._on_disk:
                self._relax_syncing()
                return
            if exists:
                with contextlib.closing(self.db) as original:
                    self.db = _connect("")  # a temporary file, which SQLite deletes
                    original.conn.backup(self.db.conn)
            with self._transaction("BEGIN"):
                migrate(self.db, self._version())  # A writer may have upgraded it meanwhile.
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    @property
    def is_writable(self) -> bool:
        return all(os.access(each, os.W_OK) for each in (self.path, self.path.parent))

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return (self.db.execute(sql, parameters).fetchone() or [None])[0]

    def insert(self, table: str, **row: object) -> None:
        assert self.db.conn.in_transaction
        self.db.table(table).insert(row)

    def insert_many(self, table: str, columns: Sequence[str], rows: Rows, only: str = "") -> None:
        """Straight on the connection, for speed. `only` is a condition on ?1, ?2 and so on."""
        names = ", ".join(f'"{each}"' for each in columns)
        marks = ", ".join(f"?{number}" for number in range(1, len(columns) + 1))
        source = f"SELECT {marks} WHERE {only}" if only else f"VALUES ({marks})"
        if rows:
            self.db.conn.executemany(f"INSERT INTO {table} ({names}) {source}", rows)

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
        if self._on_disk:
            with self._transaction("BEGIN IMMEDIATE"):
                yield
            return
        stand_in, self.db = self.db, _connect(self._address())
        try:
            if self._version() == 0:
                self._patiently("PRAGMA journal_mode = WAL")
            self._relax_syncing()
            with self._transaction("BEGIN IMMEDIATE"):
                if (version := self._version()) < FORMAT:
                    migrate(self.db, version)
                self._on_disk = True
                yield
        except BaseException:
            self.db, stand_in, self._on_disk = stand_in, self.db, False
            raise
        finally:
            stand_in.close()
        if version == 0:
            self._notify(f"Created a new store, with no seeds spent: {self.path}")

    def reading(self) -> contextlib.AbstractContextManager[None]:
        """One snapshot, whatever a running match adds meanwhile."""
        return self._transaction("BEGIN")

    @contextlib.contextmanager
    def claim(self, name: str = SERVER) -> Iterator[None]:
        """Be a run's only player, or the only server. The lock is freed however this ends."""
        path, deadline = self._lock_file(name), time.monotonic() + _GLANCE_SECONDS
        while True:
            with path.open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise Claimed(self._taken(name)) from None
                    time.sleep(0.01)
                    continue
                if os.fstat(lock.fileno()).st_nlink:  # or else its last holder has just removed it
                    try:
                        yield
                    finally:
                        path.unlink(missing_ok=True)
                    return

    def is_claimed(self, name: str = SERVER) -> bool:
        try:
            with self._lock_file(name).open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def _lock_file(self, name: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{name}.lock")

    def _taken(self, name: str) -> str:
        if name == SERVER:
            return f"Another server is playing {self.path}. Use that one, or stop it."
        return (
            f"Run {name} is already being played by another process. Wait for that to finish, or"
            " stop it."
        )

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.db.conn.in_transaction:
            yield
            return
        self._patiently(begin)
        try:
            yield
            self.db.conn.execute("COMMIT")
        finally:
            self.db.conn.rollback()

    def _patiently(self, statement: str) -> None:
        """Wait for the lock in short steps, between which Ctrl-C is heard."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self.db.conn.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if (
                    error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
                    or time.monotonic() > deadline
                ):
                    raise
                time.sleep(0.01)

    def _relax_syncing(self) -> None:
        """In WAL mode this can lose the last commits to a power cut, but never corrupts."""
        self.db.execute("PRAGMA synchronous = NORMAL")

    def _address(self) -> str:
        """A store that cannot be written is read in place, leaving no files beside it.

        SQLite would otherwise need to create its log. If there is a log, it holds newer rows.
        """
        if self.is_writable or not self.path.exists():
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
        if version > FORMAT:
            raise InputError(
                f"{self.path} is from a newer Arena: its format is {version}, and this one reads "
                f"up to {FORMAT}. Upgrade Arena."
            )
        return int(version)

    def problems(self) -> list[str]:
        """What SQLite's own checks find, and any part of the schema that is missing."""
        found = [row[0] for row in self.db.execute("PRAGMA integrity_check") if row[0] != "ok"]
        orphans = {(row[0], row[2]) for row in self.db.execute("PRAGMA foreign_key_check")}
        found += [
            f"{table} refers to a missing row of {parent}" for table, parent in sorted(orphans)
        ]
        with contextlib.closing(_connect(":memory:")) as model:
            migrate(model, 0)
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
