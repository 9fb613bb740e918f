"""CSV and JSON, and writing a file whole or not at all."""

from __future__ import annotations

import csv
import io
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from arena.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def jsonl_lines(rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    return (msgspec.json.encode(row).decode() + "\n" for row in rows)


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    def line(cells: Iterable[object]) -> str:
        buffer.seek(buffer.truncate(0))
        writer.writerow(map(_cell, cells))
        return buffer.getvalue()

    buffer = io.StringIO()
    writer = csv.writer(buffer)
    yield line(columns)
    for row in rows:
        yield line(row.get(column) for column in columns)


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return msgspec.json.encode(value).decode() if isinstance(value, list | bool) else value


def write_file(path: str | os.PathLike[str], chunks: Iterable[str]) -> None:
    """The old file stays whole until the new one is complete."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # such as /dev/stdout
            _write(target, chunks)
            return
        target = target.resolve()
        if target.exists() and _is_database(target):
            raise InputError(f"{path} is a database. Export to another file.")
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            _write(draft, chunks)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Check its folder and the disk."
        ) from None


def _write(path: Path, chunks: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(chunks)


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
