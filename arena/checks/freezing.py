"""Gives a policy or evaluator a name that never changes meaning."""

from __future__ import annotations

import os
from typing import TypeVar

from msgspec.structs import replace

from arena.checks.practice import Practice
from arena.checks.rehearse import Rehearsed
from arena.design.loader import Loader, with_files
from arena.design.naming import MAX_NAME
from arena.errors import InputError, MissingMethod
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.play.tasks import Inspect
from arena.plugin.names import fold
from arena.plugin.registry import Kind
from arena.specs import frozen_files
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe
from arena.specs.shorthand import name_and_text
from arena.specs.syntax import Call, parse_spec
from arena.store.documents import to_json
from arena.store.store import FrozenRow

_PRACTICE_WORK = 2_000
AnyEntry = TypeVar("AnyEntry", bound=Entry)


def freeze_spec(loader: Loader, name: str, spec: str, kind: Kind | None = None) -> Entry:
    _check_name(loader, name)  # before the slower work
    [entry] = loader.entries([spec], kind or kind_of_spec(loader, spec, ("policy", "evaluator")))
    entry = with_late_files(loader, entry)
    freeze(loader, name, entry)
    return entry


def freeze(loader: Loader, name: str, entry: Entry) -> None:
    _check_name(loader, name)
    taken = _taken(loader, name, entry)
    keep_copies(loader, entry)  # even for a name that is taken, whose copies may have been lost
    if not taken:
        with loader.store.writing():
            if not _taken(loader, name, entry):
                recipe, kind = to_json(replace(entry.recipe, log=None)), entry.recipe.kind
                loader.store.add_frozen(
                    FrozenRow(name, kind, entry.fingerprint, entry.label, recipe)
                )


def with_late_files(loader: Loader, entry: AnyEntry, game: GameEntry | None = None) -> AnyEntry:
    """Adds to its fingerprint the local files that a policy reads only once it is playing.

    That takes practice games: by default in the game that it declares, or else in the usual one.
    """
    if entry.recipe.kind != "policy" or not entry.recipe.runs_unvouched_code:
        return entry
    try:
        game = game or loader.game_for(None, [entry])
    except InputError:
        return entry
    limits = Limits(game.max_moves, work=_PRACTICE_WORK if entry.traits.needs_budget else None)
    practice = Practice(loader.workers, loader.emit)

    def read_by(recipe: Recipe) -> list[str]:
        task = practice.alone(game, Seated(recipe, limits), entry.traits, None)
        [result] = practice.play([replace(task, in_new_instances=True)])
        return result.unlisted if isinstance(result, Rehearsed) else []

    if not (late := read_by(entry.recipe)):
        return entry
    recipe = with_files(entry.recipe, late)
    frozen_files.keep(recipe, loader.store.frozen_folder)
    copy = frozen_files.kept(recipe, loader.store.frozen_folder)
    _refuse_live_files(entry, copy, read_by(copy))
    return replace(entry, recipe=recipe, fingerprint=recipe.fingerprint)


def name_is_free(loader: Loader, name: str) -> None:
    _check_name(loader, name)
    if loader.resolver.frozen_name(name):
        raise InputError(f"{name!r} is frozen already, and never changes meaning. Choose another.")


def keep_copies(loader: Loader, entry: Entry) -> None:
    """Copy an entry's files beside the store, and prove that the copies stand alone."""
    if not entry.recipe.all_files():
        return
    frozen_files.keep(entry.recipe, loader.store.frozen_folder)
    copy = frozen_files.kept(entry.recipe, loader.store.frozen_folder)
    try:
        inspection = loader.inspect(Inspect(copy), f"the frozen copy of {entry.label}")
    except InputError as error:
        raise InputError(f"{error}\nIf it reads other files, list them: files=[...].") from None
    _refuse_live_files(entry, copy, inspection.unlisted)


def _refuse_live_files(entry: Entry, copy: Recipe, read: list[str]) -> None:
    live = set(map(os.path.normpath, read)) - {each.path for each in copy.all_files()}
    if path := min(live, default=None):
        raise InputError(
            f"A frozen copy of {entry.label} would still read {path}. Have it find that file"
            " relative to its own __file__, or pass the path in args={...}."
        )


def kind_of_spec(loader: Loader, spec: str, kinds: tuple[Kind, ...]) -> Kind:
    """The first of `kinds` that has a component of this name. A `python` target may be either."""
    resolver = loader.resolver
    if frozen := resolver.frozen_name(spec):
        return resolver.frozen[frozen]().kind
    short = name_and_text(spec)
    name = short[0] if short else resolver.parse("policy", spec).name
    found = [kind for kind in kinds if loader.registry.claims(kind, name)]
    if len(found) > 1:
        return _kind_that_loads(loader, spec, found)
    if not found:
        others = (each.name for kind in kinds for each in loader.registry.components(kind))
        raise loader.registry.unknown("component", name, [*others, *resolver.frozen])
    return found[0]


def _kind_that_loads(loader: Loader, spec: str, kinds: list[Kind]) -> Kind:
    """The first whose methods it has. If there is none, the error is that of the first."""
    errors: list[MissingMethod] = []
    for kind in kinds:
        try:
            loader.entries([spec], kind)
        except MissingMethod as error:
            errors.append(error)
        else:
            return kind
    raise errors[0]


def _check_name(loader: Loader, name: str) -> None:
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
    if loader.registry.claims("policy", call.name) or loader.registry.claims(
        "evaluator", call.name
    ):
        raise InputError(f"{call.name!r} is the name of an installed component. Choose another.")


def _taken(loader: Loader, name: str, entry: Entry) -> bool:
    """Whether the name means this already. It must not mean anything else."""
    for row in loader.store.frozen():
        if fold(row.name) == fold(name):
            if row.fingerprint != entry.fingerprint:
                raise InputError(
                    f"{row.name!r} is frozen as {row.spec} ({row.fingerprint[:12]}), and a frozen "
                    f"name never changes meaning. Choose another, such as {row.name + '_2'!r}."
                )
            return True
    return False
