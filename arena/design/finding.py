"""Finds sides among stored runs, by whatever a user may call them."""

from __future__ import annotations

from collections.abc import Sequence

from arena.design.runs import Run
from arena.design.sides import labels_of, squeezed
from arena.errors import InputError, suggest
from arena.store.store import Store


def frozen_names(store: Store) -> dict[str, str]:
    """The first name that each fingerprint was frozen under."""
    return {row.fingerprint: row.name for row in reversed(store.frozen())}


def sides_named(store: Store, runs: Sequence[Run], text: str) -> set[object]:
    """The keys of policies: by name, group, spec, frozen name, role or start of a fingerprint."""
    parts = [part for run in runs for part in run.design.parts]
    policies = [policy for part in parts for policy in part.policies]
    frozen = [(row.name, row.fingerprint) for row in store.frozen()]
    names = [(name, it) for it in policies for name in filter(None, (it.title, it.group))]
    names += [(name, it) for name, key in frozen for it in policies if it.fingerprint == key]
    others = [(name, each) for each in policies for name in (each.label, each.spec)]
    for sides in (policies, *(part.sides for part in parts)):
        others += zip(labels_of(sides), sides, strict=True)
    roles = [(each.role, each) for each in policies if each.role != "entrant"]
    starts = [(it.fingerprint[: max(len(text), 6)], it) for it in policies]
    for spellings in (names, others, roles, starts):
        if found := {side.key for name, side in spellings if squeezed(name) == squeezed(text)}:
            return set(found)
    hint = suggest(text, (name for name, _ in names))
    raise InputError(f"No policy {text!r} in these runs. {hint}")
