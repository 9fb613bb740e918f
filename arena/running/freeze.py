"""Gives a policy or evaluator a name that never changes meaning."""

from __future__ import annotations

import os

import msgspec
from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.play.tasks import Inspect
from arena.plugin.names import fold
from arena.plugin.registry import Kind
from arena.running.naming import MAX_NAME
from arena.running.workspace import Workspace
from arena.specs import frozen_files
from arena.specs.entries import Entry
from arena.specs.shorthand import name_and_text
from arena.specs.syntax import Call, parse_spec
from arena.store.store import FrozenRow


def freeze(workspace: Workspace, name: str, spec: str, kind: Kind | None = None) -> Entry:
    name = name.strip()
    _check_name(workspace, name)
    [entry] = workspace.entries(
        [spec], kind or kind_of_spec(workspace, spec, ("policy", "evaluator"))
    )
    if not _taken(workspace, name, entry):
        keep_copies(workspace, entry)
        with workspace.store.writing():
            if not _taken(workspace, name, entry):
                recipe = msgspec.json.encode(entry.recipe).decode()
                row = FrozenRow(
                    name=name,
                    kind=entry.recipe.kind,
                    fingerprint=entry.fingerprint,
                    spec=entry.label,
                    recipe=recipe,
                )
                workspace.store.add_frozen(row)
    return entry


def name_is_free(workspace: Workspace, name: str) -> None:
    _check_name(workspace, name)
    if workspace.resolver.frozen_name(name):
        raise InputError(f"{name!r} is frozen already, and never changes meaning. Choose another.")


def keep_copies(workspace: Workspace, entry: Entry) -> None:
    """Copy an entry's files beside the store, and prove that the copies stand alone."""
    if not entry.recipe.all_files():
        return
    frozen_files.keep(entry.recipe, workspace.store.frozen_folder)
    copy = frozen_copy(workspace, entry).recipe
    try:
        [inspection] = workspace.inspect([Inspect(copy)], [f"the frozen copy of {entry.label}"])
    except InputError as error:
        raise InputError(f"{error}\nIf it reads other files, list them: files=[...].") from None
    for module in set(map(os.path.normpath, inspection.modules)) - {
        f.path for f in copy.all_files()
    }:
        raise InputError(
            f"A frozen copy of {entry.label} would still import {module}. "
            "Have it find that module relative to its own __file__."
        )


def frozen_copy(workspace: Workspace, entry: Entry) -> Entry:
    return replace(entry, recipe=frozen_files.kept(entry.recipe, workspace.store.frozen_folder))


def kind_of_spec(workspace: Workspace, spec: str, kinds: tuple[Kind, ...]) -> Kind:
    """The first of `kinds` that has a component of this name. A `python` target may be either."""
    resolver = workspace.resolver
    if frozen := resolver.frozen_name(spec):
        return resolver.frozen[frozen]().kind
    short = name_and_text(spec)
    name = short[0] if short else resolver.parse("policy", spec).name
    found = [kind for kind in kinds if workspace.registry.claims(kind, name)]
    if len(found) > 1:
        try:
            workspace.entries([spec], found[0])
        except MissingMethod:
            return found[1]
    if not found:
        others = (each.name for kind in kinds for each in workspace.registry.components(kind))
        raise workspace.registry.unknown("component", name, [*others, *resolver.frozen])
    return found[0]


def _check_name(workspace: Workspace, name: str) -> None:
    if (
        not 0 < len(name) <= MAX_NAME
        or "\0" in name
        or name != name.encode(errors="replace").decode()
    ):
        raise InputError(f"A name is 1 to {MAX_NAME} characters of text, not {name[:40]!a}.")
    try:
        call = parse_spec(name)
    except InputError:
        call = Call(name)
    if workspace.registry.claims("policy", call.name) or workspace.registry.claims(
        "evaluator", call.name
    ):
        raise InputError(f"{call.name!r} is the name of an installed component. Choose another.")


def _taken(workspace: Workspace, name: str, entry: Entry) -> bool:
    """Whether the name means this already. It must not mean anything else."""
    for row in workspace.store.frozen():
        if fold(row.name) == fold(name):
            if row.fingerprint != entry.fingerprint:
                raise InputError(
                    f"{row.name!r} is frozen as {row.spec} ({row.fingerprint[:12]}), and a frozen "
                    f"name never changes meaning. Choose another, such as {row.name + '_2'!r}."
                )
            return True
    return False
