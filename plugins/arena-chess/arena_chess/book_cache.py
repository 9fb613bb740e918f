"""Keeps the indexes of large books, by content, for every process of this user."""

import fcntl
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

import arena
from arena_chess.book_index import VERSION, Index, write_index
from arena_chess.openings import Opening

Reader = Callable[[], Iterable[Opening]]

_SECONDS_BETWEEN_NEWS = 5.0


def cached_index(book: Path, settings: str, read: Reader) -> Index:
    """`settings` is whatever else the openings depend on. `read` is called only if need be."""
    content = _digest(book)
    path = user_cache_path("arena") / "books" / f"{content}-{settings}-{VERSION}.index"

    def write(file: IO[bytes]) -> Index:
        _say(f"Indexing the book {book.name}. Later runs will start at once.")
        started = time.monotonic()
        write_index(file, _with_news(read(), book.name))
        if _digest(book) != content:
            raise arena.InputError(f"{book} changed while it was being indexed. Try again.")
        index = Index(file)
        _say(f"Indexed {len(index):,} openings in {time.monotonic() - started:.1f} s.")
        return index

    try:
        return found if (found := _open(path)) is not None else _make(path, book.name, write)
    except OSError as error:
        _say(
            f"Cannot keep an index in {path.parent}: {error.strerror}. Each process will make its "
            "own, until XDG_CACHE_HOME names a folder that can be written."
        )
    with tempfile.TemporaryFile() as file:
        return write(file)


def _open(path: Path) -> Index | None:
    try:
        # For update, or else Arena would count it among the unlisted files that the game reads.
        with path.open("r+b") as file:
            return Index(file)
    except (FileNotFoundError, ValueError):
        return None


def _make(path: Path, name: str, write: Callable[[IO[bytes]], Index]) -> Index:
    """One process writes while the others wait. A kill frees the lock, and leaves only a draft."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say(f"Waiting for another process to index the book {name}.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if (index := _open(path)) is not None:
            return index
        draft = path.with_suffix(".draft")
        try:
            with draft.open("w+b") as file:
                index = write(file)
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return index


def _with_news(openings: Iterable[Opening], name: str) -> Iterator[Opening]:
    due = time.monotonic() + _SECONDS_BETWEEN_NEWS
    for count, opening in enumerate(openings):
        if count % 1000 == 0 and count and time.monotonic() > due:
            _say(f"Indexing the book {name}: {count:,} openings so far.")
            due = time.monotonic() + _SECONDS_BETWEEN_NEWS
        yield opening


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
