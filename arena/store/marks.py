"""The seeds of runs: each one's cohort, and the marks by which the ledger knows what is spent."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from arena.store.file import StoreFile

# `play` is the cohort. `look` and `training` are the ledger's marks.
Purpose = Literal["play", "look", "training"]
Overlaps = Callable[[int, int], bool]  # whether a span, as its first and its count, is of interest

# A run holds all its marks, until a sequential stop frees those that nobody saw.
_SEEN = f"""coalesce(
    (SELECT seeds_used FROM verdicts WHERE run = runs.id ORDER BY round DESC), {2**62}
)"""


class Use(NamedTuple):
    run: str
    purpose: Purpose
    first: int
    size: int


class Marks:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def add(
        self, run: int, purpose: Purpose, spans: Iterable[tuple[int, int]], position: int = 0
    ) -> None:
        rows = []
        for first, count in spans:
            rows.append((run, purpose, position, first, count))
            position += count
        self._file.insert_many("run_seeds", ("run", "purpose", "position", "first", "count"), rows)

    def spans(self, run: int, purpose: Purpose) -> list[tuple[int, int]]:
        query = "SELECT first, count FROM run_seeds WHERE run = ? AND purpose = ? ORDER BY position"
        return list(self._file.db.execute(query, (run, purpose)))

    def count(self, run: int, purpose: Purpose) -> int:
        query = (
            "SELECT position + count FROM run_seeds WHERE run = ? AND purpose = ? "
            "ORDER BY position DESC"
        )
        return self._file.value(query, run, purpose) or 0

    def uses(self, family: str) -> list[Use]:
        query = f"""
            WITH own AS (SELECT id, name, {_SEEN} AS seen FROM runs WHERE family = :family LIMIT -1)
            SELECT name, purpose, first, min(count, seen - position), id, position
            FROM own CROSS JOIN run_seeds ON run = id AND purpose = 'look' AND position < seen
            UNION ALL
            SELECT name, purpose, first, count, id, position
            FROM own CROSS JOIN run_seeds ON run = id AND purpose = 'training'
            ORDER BY 5, 2, 6
        """
        return [Use(*row[:4]) for row in self._file.db.execute(query, {"family": family})]

    def candidates_tried(
        self, family: str, overlaps: Overlaps, before: int | None
    ) -> dict[str, str]:
        """In runs that have looked at such marks: by fingerprint, that or the name of its group."""
        self._file.db.conn.create_function("overlaps", 2, overlaps)
        query = f"""
            WITH own AS (SELECT id, {_SEEN} AS seen FROM runs WHERE family = ? AND id < ? LIMIT -1),
            lookers AS (
                SELECT id FROM own WHERE EXISTS (
                    SELECT 1 FROM run_seeds WHERE run = id AND purpose = 'look'
                    AND position < seen AND overlaps(first, min(count, seen - position))
                ) LIMIT -1
            )
            SELECT DISTINCT fingerprint, CASE WHEN member IS NULL THEN fingerprint ELSE side END
            FROM lookers CROSS JOIN run_sides ON run = id
            WHERE role NOT IN ('baseline', 'field')
        """
        return dict(self._file.db.execute(query, (family, before or 2**62)))

    def groups_beside(self, member: str, before: int | None, by_series: bool) -> int:
        """How many groups, or series, have been entrants or candidates beside this member."""
        name = "coalesce(other.series, other.side)" if by_series else "other.side"
        query = f"""
            SELECT count(DISTINCT {name}) FROM run_sides AS one
            CROSS JOIN run_sides AS other USING (run)
            WHERE one.fingerprint = ? AND run < ? AND one.role NOT IN ('baseline', 'field')
            AND other.role NOT IN ('baseline', 'field') AND other.member IS NOT NULL
        """
        return int(self._file.db.execute(query, (member, before or 2**62)).fetchone()[0])

    def runs_between(self, candidate: str, baseline: str, overlaps: Overlaps) -> list[int]:
        """Those that have such seeds, with these fingerprints in those roles."""
        self._file.db.conn.create_function("overlaps", 2, overlaps)
        query = """
            SELECT DISTINCT one.run FROM run_sides AS one CROSS JOIN run_sides AS other USING (run)
            CROSS JOIN run_seeds USING (run)
            WHERE one.fingerprint = ? AND one.role = 'candidate' AND +other.fingerprint = ?
            AND other.role = 'baseline' AND purpose = 'play' AND overlaps(first, count)
        """
        return [run for (run,) in self._file.db.execute(query, (candidate, baseline))]

    def matches_against(self, family: str, baseline: str, overlaps: Overlaps) -> list[str]:
        """The names of the matches with this baseline that have such seeds."""
        self._file.db.conn.create_function("overlaps", 2, overlaps)
        query = """
            SELECT name FROM run_sides CROSS JOIN runs ON id = run
            CROSS JOIN registrations ON hash = registration
            WHERE fingerprint = ? AND role = 'baseline' AND family = ? AND kind = 'match'
            AND EXISTS (
                SELECT 1 FROM run_seeds
                WHERE run_seeds.run = id AND purpose = 'play' AND overlaps(first, count)
            ) ORDER BY id
        """
        return [name for (name,) in self._file.db.execute(query, (baseline, family))]
