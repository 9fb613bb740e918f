"""Builds a recipe into a live component, and reads what that declares about itself."""

from __future__ import annotations

import contextlib
import shlex
import typing
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.plugin.contracts import revision_of
from arena.plugin.members import PartMembers, PolicyMembers, read_members
from arena.plugin.output_log import OutputLog
from arena.plugin.program import Command
from arena.plugin.registry import Factory, Kind, Registry, factories_of, read_hooks
from arena.specs.isolation import Isolated, Isolation
from arena.specs.parameters import parameters_of
from arena.specs.recipe import Argv, Files, Items, Recipe, Table, Value
from arena.specs.scope import Scope
from arena.specs.syntax import one_or_many
from arena.specs.target import Pickle, Target

_METHODS: dict[Kind, tuple[str, ...]] = {
    "game": ("start",),
    "policy": ("act", "act_batch"),
    "evaluator": ("value", "values"),
    "objective": ("__call__",),
    "exporter": ("__call__",),
}


class Traits(Struct, frozen=True, kw_only=True):
    """What the parts of a policy or evaluator declare, combined."""

    games: list[str]
    deterministic: bool
    metered: bool | None
    reads_hidden: bool
    trained_on: list[tuple[int, int]]  # (first seed, count)
    training_known: bool
    warnings: list[str]
    needs_budget: bool
    checks_game: bool = False
    threads: int = 1
    tunables: dict[str, tuple[int | float, int | float, int | float]] = {}
    batch_size: int | None = None  # if it has `act_batch`


class Built:
    """A live component and its parts."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._moved_to: str | None = None  # the folder that its code changed to as it loaded
        self.parts: list[tuple[Recipe, Any]] = []  # the innermost first
        self._scopes: list[Scope] = []
        self._isolation = Isolation([], None)
        log = OutputLog(recipe.log).as_text() if recipe.log and recipe.runs_unvouched_code else None
        try:
            self.component: Any = Isolation([], None, log).around(self._build_whole)()
        except BaseException:
            self.close()
            raise
        folders = {part.cwd for part, _ in self.parts if not _plain(part)}
        folder = folders.pop() if len(folders) == 1 and folders != {str(Path.cwd())} else None
        folder = self._moved_to or folder
        if recipe.sandbox is None and (self._scopes or folder or log or recipe.has_target):
            self._isolation = Isolation(self._scopes, folder, log)
            if recipe.kind in ("policy", "evaluator"):
                self.component = Isolated(self.component, self._isolation)

    def close(self) -> None:
        while self.parts:
            if close := read_members(PartMembers, self.parts.pop()[1]).close:
                self._isolation.around(close)()

    def held(self) -> contextlib.AbstractContextManager[None]:
        return self._isolation.held()

    def modules(self) -> list[str]:
        """The files of the local modules that building it has run."""
        return sorted({path for scope in self._scopes for path in scope.modules()})

    @cached_property
    def policy(self) -> PolicyMembers:
        return read_members(PolicyMembers, self.component)

    @cached_property
    def traits(self) -> Traits:
        parts = [
            read_members(PartMembers, part)
            for recipe, part in self.parts
            if recipe.kind != "objective"
        ]
        return Traits(
            games=sorted({part.game for part in parts if isinstance(part.game, str)}),
            deterministic=all(part.deterministic for part in parts),
            metered=None if self.policy.metered is None else bool(self.policy.metered),
            needs_budget=bool(self.policy.needs_budget),
            checks_game=any(callable(part.check_game) for part in parts),
            threads=_count(self.policy.threads),
            tunables=_tunables(self.policy.tunables),
            batch_size=_count(self.policy.batch_size) if callable(self.policy.act_batch) else None,
            reads_hidden=any(part.reads_hidden for part in parts),
            trained_on=[span for part in parts for span in _spans(part.trained_on or ())],
            training_known=all(part.trained_on is not None for part in parts),
            warnings=[str(text) for part in parts for text in one_or_many(part.warnings)],
        )

    def _build_whole(self) -> Any:
        recipe = self.recipe
        if recipe.sandbox is not None and replace(recipe, sandbox=None).runs_unvouched_code:
            from arena.specs.sandboxed_policy import SandboxedPolicy

            self.parts.append((recipe, SandboxedPolicy(recipe)))
            return self.parts[0][1]
        return self._build(recipe)

    def _build(self, recipe: Recipe) -> Any:
        factory = self._factory(recipe)
        declared = parameters_of(factory)
        # Parameters newer than the recipe take the values that preserve its behaviour.
        arguments = dict(revision_of(factory)[1])
        for name, value in recipe.parameters.items():
            arguments[name] = self._argument(value, declared[name].type, recipe)
        with contextlib.chdir(recipe.cwd if recipe.all_files() else "."):
            before = Path.cwd()
            component = factory(**arguments)
            if Path.cwd() != before:
                self._moved_to = str(Path.cwd())
        self.parts.append((recipe, component))
        methods = _METHODS[recipe.kind]
        if not any(callable(getattr(component, method, None)) for method in methods):
            raise MissingMethod(
                f"The {recipe.kind} {recipe.name} needs a method {' or '.join(methods)}."
            )
        return component

    def _factory(self, recipe: Recipe) -> Factory:
        code = recipe.code
        from_copy = isinstance(code, Files) and not code.installed
        with Scope(code) if isinstance(code, Files) and from_copy else contextlib.nullcontext():
            factory = _supplied(recipe)
        if not callable(factory):
            raise InputError(f"{recipe.entry} no longer supplies the {recipe.kind} {recipe.name}.")
        if isinstance(code, int) and (installed := revision_of(factory)[0]) != code:
            raise InputError(
                f"{recipe.name} is at revision {installed} here, but revision {code} is needed. "
                "Install the version that has it."
            )
        return factory

    def _argument(self, value: Value, annotation: Any, owner: Recipe) -> Any:
        match value:
            case Recipe():
                return self._build(value)
            case Files() if annotation is Target:
                self._scopes.append(Scope(value))
                return Target(value, self._scopes[-1])
            case Files() if annotation is Pickle:
                return Pickle(Path(value.path))
            case Files() if value.typed:
                return Path(value.path)
            case Files():
                return value.prefix + (value.word or value.path)
            case Argv():
                return self._command(value, owner)
            case Table():
                return {key: self._argument(item, Any, owner) for key, item in value.items.items()}
            case Items():
                items = [self._argument(item, Any, owner) for item in value.items]
                return tuple(items) if typing.get_origin(annotation) is tuple else items
        return value

    def _command(self, value: Argv, owner: Recipe) -> Command:
        words = [self._argument(item, str, owner) for item in value.items]
        whole, roots = self.recipe, _import_roots(value)
        # Messages about an entry are published, so they name no folder.
        name = shlex.join(Path(word).name for word in words) if whole.log else None
        if whole.sandbox is not None:
            from arena.specs.sandbox import confined, files_of

            readable = files_of(whole)
            words = confined(
                words, cwd=owner.cwd, hidden=whole.sandbox, readable=readable, python_path=roots
            )
        return Command(tuple(words), owner.cwd, roots, name=name, log=whole.log)


def _supplied(recipe: Recipe) -> Factory | str | None:
    """A revision outlives its plugin's layout, so one that has moved is looked up by its name."""
    try:
        factory = factories_of(read_hooks(recipe.entry), recipe.kind).get(recipe.name)
    except (ImportError, AttributeError):
        if not isinstance(recipe.code, int):
            raise
        factory = None
    if factory is None and isinstance(recipe.code, int):
        return Registry().find(recipe.kind, recipe.name).factory
    return factory


def _plain(recipe: Recipe) -> bool:
    """Whether it runs none of a user's code in this process, leaving aside what is nested in it."""
    targets = (
        each for each in recipe.parameters.values() if isinstance(each, Files) and each.suffix
    )
    return isinstance(recipe.code, int) and not any(targets)


def _import_roots(command: Argv) -> tuple[str, ...]:
    """Where a Python program's local modules lie.

    Put first on its PYTHONPATH, a frozen program's copies outrank the live files.
    """
    sources = (each for each in command.items if isinstance(each, Files))
    return tuple(dict.fromkeys(root for each in sources for root in each.roots))


def _spans(seeds: range | Iterable[object]) -> list[tuple[int, int]]:
    spans = []
    for each in [seeds] if isinstance(seeds, range) else seeds:
        if not isinstance(each, range):
            raise InputError(f"trained_on lists ranges, such as [range(0, 1000)], not {each!r}.")
        if each.step == 1:
            spans.append((each.start, len(each)))
        else:
            spans += [(seed, 1) for seed in each]
    return spans


def _count(declared: object) -> int:
    """A policy may use a member's name for something of its own."""
    return max(1, int(declared)) if isinstance(declared, Integral) else 1


def _tunables(declared: object) -> dict[str, tuple[float, float, float]]:
    with contextlib.suppress(ValidationError):
        return convert(declared, dict[str, tuple[int | float, int | float, int | float]])
    return {}
