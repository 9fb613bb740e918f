"""Finds plugins through entry points, and the components that they supply."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import pluggy

from arena.errors import InputError, suggest
from arena.plugin import hooks
from arena.plugin.names import fold

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Kind = Literal["game", "policy", "evaluator", "objective", "exporter"]
PLURALS: dict[Kind, str] = {
    "game": "games",
    "policy": "policies",
    "evaluator": "evaluators",
    "objective": "objectives",
    "exporter": "exporters",
}
Factory = Callable[..., object]


@dataclass
class Plugin:
    name: str
    entry: str  # `module` or `module:object`
    distribution: str
    version: str
    error: str | None = None
    factories: dict[Kind, dict[str, Factory | str]] = field(default_factory=dict)
    commands: list[Any] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.name} (from {self.distribution})"


@dataclass(frozen=True)
class Component:
    kind: Kind
    name: str
    factory: Factory | str
    plugin: Plugin


class Registry:
    """The installed plugins. Each loads alone, so a broken one breaks only what needs it."""

    def __init__(self) -> None:
        from importlib.metadata import entry_points  # which is slow to load, and no use to a worker

        points = sorted(entry_points(group=hooks.GROUP), key=lambda point: point.name)
        with stdout_to_stderr():
            self.plugins = [_load(point) for point in points]

    def components(self, kind: Kind) -> list[Component]:
        return [
            Component(kind, name, factory, plugin)
            for plugin in self.plugins
            for name, factory in plugin.factories.get(kind, {}).items()
        ]

    def claims(self, kind: Kind, name: str) -> list[Component]:
        return [each for each in self.components(kind) if each.name == fold(name)]

    def find(self, kind: Kind, name: str, also: Iterable[str] = ()) -> Component:
        """The component of that name. `also` are further names to offer for a misspelling."""
        claims = self.claims(kind, name)
        if len(claims) == 1:
            return claims[0]
        if claims:
            raise InputError(clash(claims))
        if other := next((each for each in PLURALS if self.claims(each, name)), None):
            leaf = f" Give it to a search: leaf={name}." if other == "evaluator" else ""
            raise InputError(f"Unknown {kind} {name!r}. It is one of the {PLURALS[other]}.{leaf}")
        raise self.unknown(kind, name, [*(each.name for each in self.components(kind)), *also])

    def unknown(self, what: str, name: str, choices: Iterable[str]) -> InputError:
        broken = (
            f"\nPlugin {each} failed to load: {each.error}" for each in self.plugins if each.error
        )
        return InputError(
            f"Unknown {what} {name!r}. {suggest(fold(name), choices)}{''.join(broken)}"
        )


def clash(claims: list[Component]) -> str:
    plugins = " and ".join(str(claim.plugin) for claim in claims)
    return (
        f"The {claims[0].kind} name {claims[0].name!r} is claimed by {plugins}. "
        "Rename it in one, or remove one with `arena uninstall`."
    )


def read_hooks(entry: str) -> pluggy.HookRelay:
    """Import one plugin, and return its hooks, ready to be called."""
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(_imported(entry))
    known = [name for name in vars(hooks) if name.startswith("arena_")]
    for name in vars(manager.hook).keys() - known:
        if any(not each.optionalhook for each in getattr(manager.hook, name).get_hookimpls()):
            raise InputError(f"{name} is not a hook. {suggest(name, known)}")
    return manager.hook


def _imported(entry: str) -> object:
    """An entry point is written `module`, or `module:object`, and may end with `[extras]`."""
    module, _, name = entry.partition("[")[0].partition(":")
    return functools.reduce(getattr, name.replace(".", " ").split(), import_module(module.strip()))


def factories_of(relay: pluggy.HookRelay, kind: Kind) -> dict[str, Factory | str]:
    plural = PLURALS[kind]
    factories: dict[str, Factory | str] = {}
    for answer in getattr(relay, f"arena_{plural}")():
        if not isinstance(answer, Mapping):
            raise InputError(f"arena_{plural} must return a dict of names and factories")
        for name, factory in answer.items():
            if not (callable(factory) or isinstance(factory, str)):
                raise InputError(f"arena_{plural} must map {name!r} to a class or a function")
            if fold(name) in factories:
                raise InputError(f"arena_{plural} gives the name {name!r} twice")
            factories[fold(name)] = factory
    return factories


def _load(point: EntryPoint) -> Plugin:
    about = point.dist.metadata if point.dist else {"Name": "", "Version": ""}  # parsed each time
    plugin = Plugin(point.name, point.value, about["Name"], about["Version"])
    try:
        relay = read_hooks(point.value)
        factories = {kind: factories_of(relay, kind) for kind in PLURALS}
        plugin.commands = [each for found in relay.arena_commands() for each in found]
        plugin.factories = factories
    except (Exception, SystemExit) as error:
        plugin.error = f"{type(error).__name__}: {error}"
    return plugin


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep a plugin's prints, from Python or from C, out of Arena's own output."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
