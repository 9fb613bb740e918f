"""CSV and JSON."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from arena.errors import InputError

SUFFIXES = {"txt": "table", "htm": "html", "markdown": "md"}  # that are not a format's name
_KNOWN_FORMATS = frozenset(
    "pdf png jpg jpeg gif svg eps tex doc docx odt rtf xls xlsx ods tsv parquet feather arrow"  # noqa: SIM905
    " pkl npy npz h5 zip gz zst xml yaml yml toml db sqlite csv html md pgn".split()
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def refuse_foreign_suffix(output: str | os.PathLike[str] | None, formats: Collection[str]) -> None:
    """Text under a name such as `t.pdf` would pass for that format until somebody opened it."""
    suffix = Path(os.fspath(output or "")).suffix[1:].lower()
    if suffix in _KNOWN_FORMATS and suffix not in formats:
        raise InputError(
            f"Cannot write {output} as {suffix.upper()}. End its name in one of:"
            f" {', '.join(f'.{each}' for each in formats)}"
            f"{'; or give --format' * (len(formats) > 1)}."
        )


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
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value
