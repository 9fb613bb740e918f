"""Gives a policy or evaluator a name that never changes meaning."""

from __future__ import annotations

import os

from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.play.records import Limits
from arena.play.rehearsal import Rehearse, Rehearsed
from arena.play.seating import Seated
from arena.play.tasks import Inspect
from arena.plugin.names import fold
from arena.plugin.registry import Kind
from arena.running.naming import MAX_NAME
from arena.running.workspace import Workspace, with_files
from arena.specs import frozen_files
from arena.specs.entries import Entry
from arena.specs.recipe import Recipe
from arena.specs.shorthand import name_and_text
from arena.specs.syntax import Call, parse_spec
from arena.store.documents import to_json
from arena.store.store import FrozenRow

_PRACTICE_GAMES, _PRACTICE_SECONDS, _PRACTICE_WORK = 8, 2.0, 2_000


def freeze(workspace: Workspace, name: str, spec: str, kind: Kind | None = None) -> Entry:
    name = name.strip()
    _check_name(workspace, name)
    [entry] = workspace.entries(
        [spec], kind or kind_of_spec(workspace, spec, ("policy", "evaluator"))
    )
    entry = with_late_files(workspace, entry)
    taken = _taken(workspace, name, entry)
    keep_copies(workspace, entry)  # even for a name that is taken, whose copies may have been lost
    if not taken:
        with workspace.store.writing():
            if not _taken(workspace, name, entry):
                recipe = to_json(entry.recipe)
                row = FrozenRow(
                    name=name,
                    kind=entry.recipe.kind,
                    fingerprint=entry.fingerprint,
                    spec=entry.label,
                    recipe=recipe,
                )
                workspace.store.add_frozen(row)
    return entry


def with_late_files(workspace: Workspace, entry: Entry) -> Entry:
    """Adds to its fingerprint the local files that a policy reads only once it is playing.

    That takes practice games, in the game that it declares or else in the default one.
    """
    if entry.recipe.kind != "policy" or not entry.recipe.runs_unvouched_code:
        return entry
    try:
        game = workspace.game_for(None, [entry])
    except InputError:
        return entry
    limits = Limits(game.max_moves, work=_PRACTICE_WORK if entry.traits.needs_budget else None)
    task = Rehearse(
        game=game,
        policy=Seated(entry.recipe, limits),
        seeds=[game.practice_seed + step for step in range(_PRACTICE_GAMES)],
        seconds=_PRACTICE_SECONDS,
        seconds_a_game=_PRACTICE_SECONDS,
    )
    [result] = workspace.run_tasks([task])
    recipe = with_files(entry.recipe, result.unlisted if isinstance(result, Rehearsed) else [])
    entry = replace(entry, recipe=recipe, fingerprint=recipe.fingerprint)
    if isinstance(result, Rehearsed) and result.unlisted:
        frozen_files.keep(recipe, workspace.store.frozen_folder)
        copy = frozen_copy(workspace, entry).recipe
        [result] = workspace.run_tasks([replace(task, policy=Seated(copy, limits))])
        _refuse_live_files(entry, copy, result.unlisted if isinstance(result, Rehearsed) else [])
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
    _refuse_live_files(entry, copy, inspection.unlisted)


def _refuse_live_files(entry: Entry, copy: Recipe, read: list[str]) -> None:
    for path in sorted(set(map(os.path.normpath, read)) - {it.path for it in copy.all_files()}):
        raise InputError(
            f"A frozen copy of {entry.label} would still read {path}. Have it find that file"
            " relative to its own __file__, or pass the path in args={...}."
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
    found.sort(key=lambda kind: not workspace.registry.is_taken(kind, name))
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
    is_taken = workspace.registry.is_taken
    if is_taken("policy", call.name) or is_taken("evaluator", call.name):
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
