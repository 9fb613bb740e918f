"""The scores of policies that were played elsewhere, each under its fingerprint."""

from __future__ import annotations

from msgspec import Struct, json

from arena.store.file import StoreFile


class Scores(Struct, frozen=True):
    seeds: list[int] | None  # one for each score, if they are known
    scores: list[float]


class ImportedScores:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(self, scores: dict[str, Scores]) -> None:
        rows = [
            (key, *(json.encode(each).decode() for each in (it.seeds, it.scores)))
            for key, it in scores.items()
        ]
        self._file.insert_missing(
            "imported_scores", ("fingerprint", "seeds", "scores"), ["fingerprint"], rows
        )

    def get(self, fingerprint: str) -> Scores:
        query = "SELECT seeds, scores FROM imported_scores WHERE fingerprint = ?"
        if (row := self._file.db.execute(query, [fingerprint]).fetchone()) is None:
            raise KeyError(f"the imported scores of {fingerprint[:12]} have been removed")
        return Scores(json.decode(row[0]), json.decode(row[1]))
