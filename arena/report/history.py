"""What a history shows: how each version differs from the one before it."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from arena.judging.rows import Standing, Standings
from arena.report.document import counted, number


class Change(NamedTuple):
    difference: float
    is_clear: bool  # after correcting for every pair


def series_of(table: Standings) -> dict[str, list[Standing]]:
    """The versions that have a value, in order."""
    versions = (row for row in table.history if row.step is not None and row.value is not None)
    return {
        name or "": list(own) for name, own in itertools.groupby(versions, lambda it: it.series)
    }


def changes_of(table: Standings) -> dict[str, Change]:
    """By the id of the later version."""
    clear = {frozenset((it.id, it.other_id)) for it in table.head_to_head if it.significant}
    return {
        new.id: Change((new.value or 0) - (old.value or 0), {old.id, new.id} in clear)
        for own in series_of(table).values()
        for old, new in itertools.pairwise(own)
    }


def change_cells(change: Change | None) -> tuple[str, str]:
    if change is None:
        return "", ""
    word = "rose" if change.difference > 0 else "fell"
    return number(change.difference, signed=True), word * change.is_clear


def history_text(table: Standings) -> str:
    clear = {frozenset((it.id, it.other_id)) for it in table.head_to_head if it.significant}
    changes, sentences = changes_of(table), []
    for name, own in series_of(table).items():
        first, last = own[0], own[-1]
        if first is last:
            sentences.append(f"{name} has one version so far, at {number(first.value)}.")
            continue
        doubt = ", which chance could explain" * ({first.id, last.id} not in clear)
        sentences.append(
            f"{name} went from {number(first.value)} to {number(last.value)} over"
            f" {counted(len(own), 'version')}{doubt}."
        )
        falls = [
            it.label for it in own[1:] if changes[it.id].is_clear and changes[it.id].difference < 0
        ]
        sentences += [f"It clearly fell at {', '.join(falls[:5])}."] * bool(falls)
    return " ".join(sentences) or "No version has been measured yet."
