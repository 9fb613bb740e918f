"""Finds runs and sides in the store."""

from __future__ import annotations

import json
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from arena.errors import InputError, suggest
from arena.running.runs import PLAYED_KINDS, Run
from arena.running.sides import Participants, labels_of, squeezed
from arena.store.runs import RunRow
from arena.store.store import Store


class RunLine(Struct, frozen=True):
    run: str
    kind: str
    registered: str
    title: str
    game: str
    cohort: str
    verdict: str  # or `unfinished`
    evidence: str | None
    failure_count: int
    parent: str | None  # the study or tuning run of which this is a part


def run_lines(store: Store) -> list[RunLine]:
    rows = store.runs.all()
    names = {row.id: row.name for row in rows}
    return [run_line(store, row, names.get(row.parent or 0)) for row in rows]


def run_line(store: Store, row: RunRow, parent: str | None = None) -> RunLine:
    details, verdict = json.loads(row.details), store.runs.verdict(row.id)
    titles = [side.title for side in msgspec.convert(details, Participants).sides]
    return RunLine(
        run=row.name,
        kind=row.kind,
        registered=row.created,
        title=details.get("title") or (" vs " if row.kind == "match" else ", ").join(titles),
        game=details["game"]["label"],
        cohort=details.get("cohort", ""),
        verdict=verdict.verdict if verdict else "unfinished",
        evidence=details.get("evidence", {}).get("label"),
        failure_count=len(store.runs.failures(row.id)),
        parent=parent,
    )


def played_runs(store: Store, rows: Sequence[RunRow]) -> list[Run]:
    """The runs that hold games: these, with each study replaced by its stages."""
    ids = {row.id for row in rows}
    found = (row for row in store.runs.all() if not ids.isdisjoint((row.id, row.parent)))
    return [Run.load(store, row) for row in found if row.kind in PLAYED_KINDS]


def frozen_names(store: Store) -> dict[str, str]:
    """The first name that each fingerprint was frozen under."""
    return {row.fingerprint: row.name for row in reversed(store.frozen())}


def sides_named(store: Store, runs: Sequence[Run], text: str) -> set[object]:
    """The keys of policies, by name, label, spec, frozen name, role or start of a fingerprint."""
    policies = [policy for run in runs for policy in run.details.policies]
    frozen = [(row.name, row.fingerprint) for row in store.frozen()]
    names = [(each.title, each) for each in policies]
    names += [(name, it) for name, key in frozen for it in policies if it.fingerprint == key]
    others = [(name, each) for each in policies for name in (each.label, each.spec)]
    for sides in (policies, *(run.details.sides for run in runs)):
        others += zip(labels_of(sides), sides, strict=True)
    roles = [(each.role, each) for each in policies if each.role != "entrant"]
    starts = [(it.fingerprint[: max(len(text), 6)], it) for it in policies]
    for spellings in (names, others, roles, starts):
        if found := {side.key for name, side in spellings if squeezed(name) == squeezed(text)}:
            return set(found)
    hint = suggest(text, (name for name, _ in names))
    raise InputError(f"No policy {text!r} in these runs. {hint}")
