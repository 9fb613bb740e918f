"""CSV and JSON."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

SUFFIXES = {"txt": "table", "htm": "html", "markdown": "md"}  # that are not a format's name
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
