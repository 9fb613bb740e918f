"""Builds a recipe into a live component, and reads what that declares about itself."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import inspect
import shlex
import typing
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.hosts.isolation import Isolated, Isolation
from arena.hosts.links import SandboxLink
from arena.hosts.python_file import load_target
from arena.hosts.remote import Link, RemotePolicy
from arena.hosts.scope import Scope
from arena.hosts.tenants import Tenant
from arena.plugin.contracts import revision_of
from arena.plugin.members import PartMembers, PolicyMembers, checked_members, read_members
from arena.plugin.output_log import OutputLog
from arena.plugin.program import Command
from arena.plugin.registry import Factory, Kind, Registry, factories_of, read_hooks
from arena.specs.entries import Traits
from arena.specs.parameters import options, parameters_of
from arena.specs.recipe import Argv, Files, Items, Recipe, Table, Value, with_paths
from arena.specs.syntax import one_or_many
from arena.specs.target import Pickle, Target

_USUAL_CHARGES = ("cost", "tokens")
_METHODS: dict[Kind, tuple[str, ...]] = {
    "game": ("start",),
    "policy": ("act", "act_batch", "probabilities"),
    "evaluator": ("value", "values"),
    "objective": ("__call__",),
    "exporter": ("__call__",),
}


class Built:
    """A live component and its parts, wherever it is hosted.

    A policy in a sandbox, or one that a `link` is given for, runs in another process. A program
    runs in its own, behind a component here. Anything else runs in this process, which it may
    have to itself if it `is_alone`. Its `tenant` is told of its processes, and has its files.
    """

    def __init__(
        self,
        recipe: Recipe,
        tenant: Tenant | None = None,
        link: Callable[[], Link] | None = None,
        game: Recipe | None = None,
        is_alone: bool = False,
    ) -> None:
        self.recipe, self.tenant = recipe, tenant
        self._moved_to: str | None = None  # the folder that its code changed to as it loaded
        self.parts: list[tuple[Recipe, Any]] = []  # the innermost first
        self._scopes: list[Scope] = []
        self._isolation = Isolation([], None)
        self.remote: RemotePolicy | None = None
        if recipe.sandbox is not None and replace(recipe, sandbox=None).runs_unvouched_code:
            sandbox = SandboxLink(recipe, tenant or Tenant(None, None))
            self.remote = RemotePolicy(sandbox, replace(recipe, sandbox=None, log=None))
        elif recipe.sandbox is None and tenant and tenant.scratch:
            recipe = with_paths(recipe, tenant.scratch.place_of)
        if link:
            self.remote = RemotePolicy(link(), recipe, game)
        self.component: Any = self.remote
        if self.remote:
            self.parts.append((recipe, self.remote))
        else:
            self._build_here(recipe, is_alone)

    @property
    def shares_unvouched_code(self) -> bool:
        """Whether it runs Python in this process that no revision vouches for."""
        return self.remote is None and self.recipe.runs_unvouched_code

    def _build_here(self, recipe: Recipe, is_alone: bool) -> None:
        log = OutputLog(recipe.log).as_text() if recipe.log and recipe.runs_unvouched_code else None
        try:
            self.component = Isolation([], None, log).around(self._build)(recipe)
        except BaseException:
            self.close()
            raise
        folders = {part.cwd for part, _ in self.parts if not _plain(part)}
        folder = folders.pop() if len(folders) == 1 and folders != {str(Path.cwd())} else None
        folder = self._moved_to or folder
        if recipe.sandbox is None and (self._scopes or folder or log or recipe.has_target):
            self._isolation = Isolation(self._scopes, folder, log)
            if is_alone:
                self._isolation.stay()
            if recipe.kind in ("policy", "evaluator"):
                self.component = Isolated(self.component, self._isolation)

    def close(self) -> None:
        while self.parts:
            close = read_members(PartMembers, self.parts.pop()[1]).close
            if close and inspect.iscoroutine(closing := self.around(close)()):
                from arena.hosts.waiting import finish_briefly

                finish_briefly(closing)

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The same, run with this component's modules, folder and log."""
        return self._isolation.around(function)

    @cached_property
    def is_async(self) -> bool:
        """Whether its `act` here gives something to await."""
        own = self.parts[-1][1]
        for name in ("reset", "game_ended", "move_recalled", "act_batch", "probabilities"):
            if inspect.iscoroutinefunction(getattr(own, name, None)):
                raise InputError(f"its {name} is async, and only act and close may be. Change it.")
        act = None if hasattr(own, "probabilities") else getattr(own, "act", None)
        return inspect.iscoroutinefunction(act)

    def held(self) -> contextlib.AbstractContextManager[None]:
        return self._isolation.held()

    def modules(self) -> list[str]:
        """The files of the local modules that building it has run."""
        if self.tenant and self.tenant.scratch:  # All of its copy is in its fingerprint.
            return []
        return sorted({path for scope in self._scopes for path in scope.modules()})

    @cached_property
    def policy(self) -> PolicyMembers:
        return checked_members(PolicyMembers, self.component)

    @cached_property
    def traits(self) -> Traits:
        if self.remote and self.remote.traits:
            return self.remote.traits
        parts = [
            checked_members(PartMembers, part)
            for recipe, part in self.parts
            if recipe.kind != "objective"
        ]
        # A contest's entry has its own process and limits, so it is waited for there.
        waits = self.is_async and self.recipe.quota is None
        charges, states = self.policy.charged_metrics, self.policy.probabilities is not None
        if charges is None:
            charges = _USUAL_CHARGES if waits or self.recipe.runs_unvouched_code else ()
        return Traits(
            waits=waits,
            states=states,
            charges=list(charges),
            games=sorted({part.game for part in parts if part.game}),
            deterministic=all(part.deterministic for part in parts) and not waits,
            metered=self.policy.metered,
            needs_budget=self.policy.needs_budget,
            checks_game=any(part.check_game for part in parts),
            threads=self.policy.threads,
            tunables=dict(self.policy.tunables),
            batch_size=self.policy.batch_size
            if self.policy.act_batch and not (waits or states)
            else None,
            reads_hidden=any(part.reads_hidden for part in parts),
            trained_on=[span for part in parts for span in _spans(part.trained_on or ())],
            training_known=all(part.trained_on is not None for part in parts),
            warnings=[str(text) for part in parts for text in one_or_many(part.warnings)],
        )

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
                f"The {recipe.kind} {recipe.name} needs a method {' or '.join(methods[:2])}."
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
            case Files() if Target in options(annotation):
                self._scopes.append(Scope(value))
                return Target(value, functools.partial(load_target, value, self._scopes[-1]))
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
        tenant = self.tenant or Tenant(None, None)
        if whole.sandbox is not None:
            from arena.hosts import sandbox, toolchains

            words = sandbox.confined(
                words,
                cwd=owner.cwd,
                hidden=whole.sandbox,
                readable=sandbox.files_of(whole),
                programs=[*sandbox.programs_of(whole), *toolchains.on_path(toolchains.USUAL_TOOLS)],
                scratch=tenant.scratch,
                python_path=roots,
            )
        command = Command(tuple(words), owner.cwd, roots, name=name, log=whole.log)
        if self.tenant is None:
            return command
        return dataclasses.replace(command, variables=tenant.variables(), on_start=tenant.adopt)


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
