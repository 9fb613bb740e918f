"""What each lineup's games used that no fingerprint covers: files, variables and libraries."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Literal, NamedTuple

from arena.store.file import StoreFile


class InputRow(NamedTuple):
    fingerprint: str  # of the component that read a file; empty for a library
    kind: Literal["file", "variable", "library"]
    name: str
    version: str


class Inputs:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, lineup: int, rows: Iterable[InputRow]) -> None:
        columns = ("lineup", *InputRow._fields)
        self._file.insert_missing("inputs", columns, columns, [(lineup, *row) for row in rows])

    def of_lineup(self, lineup: int) -> list[InputRow]:
        return self._where("lineup = ?", lineup)

    def files_of(self, fingerprint: str) -> list[InputRow]:
        return self._where("fingerprint = ?", fingerprint)

    def names_read(self, fingerprint: str, lineups: Container[int]) -> list[str]:
        query = "SELECT lineup, name FROM inputs WHERE fingerprint = ? AND kind = 'file'"
        rows = self._file.db.execute(query, (fingerprint,))
        return sorted({name for lineup, name in rows if lineup in lineups})

    def _where(self, condition: str, value: object) -> list[InputRow]:
        query = f"SELECT DISTINCT {', '.join(InputRow._fields)} FROM inputs WHERE {condition}"
        return list(map(InputRow._make, self._file.db.execute(query, (value,))))
