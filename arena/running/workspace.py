"""All that one command works with: the plugins, the store and the workers."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from arena.errors import InputError
from arena.play.records import Fault, Limits
from arena.play.tasks import Inspect, Inspection
from arena.plugin.registry import Kind, Registry, stdout_to_stderr
from arena.seeds.ledger import Ledger
from arena.specs import frozen_files
from arena.specs.build import Built
from arena.specs.entries import Entry, GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.sources import named_files, unlisted_folders
from arena.specs.syntax import write
from arena.store.file import explained
from arena.store.store import Store
from arena.workers.pool import Executor, LocalPool, Watchdog, run_all, usable_cores

DEFAULT_GAME = "drop7"
DEFAULT_TIMEOUT = 60.0
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?|ucx)://)?[\w.:\[\]-]+:\d{1,5}/?")
PathLike = str | os.PathLike[str]


class Progress(Protocol):
    def __call__(
        self, title: str, total: int, done: int
    ) -> contextlib.AbstractContextManager[Callable[[int, str], None]]:
        """Open a bar, which gives a function to advance it and set its note."""


@contextlib.contextmanager
def no_progress(title: str, total: int, done: int) -> Iterator[Callable[[int, str], None]]:
    yield lambda advance, note: None


def tell(text: str) -> None:
    print(text, file=sys.stderr)


@contextlib.contextmanager
def open_store(db: PathLike | None) -> Iterator[Store]:
    with explained(db), contextlib.closing(Store(db, tell)) as store:
        yield store


@dataclass(frozen=True)
class Execution:
    """How games are played. None of it changes a result, so none of it is registered."""

    workers: int | None = None
    cluster: str | None = None
    timeout: float | None = None
    memory: int | None = None
    fresh: bool = False
    retry: bool = False
    progress: Progress = no_progress

    def __post_init__(self) -> None:
        for name in ("workers", "timeout", "memory"):
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and value > 0):
                raise InputError(f"{name} must be above 0, not {value}.")
        if self.cluster is not None and not _ADDRESS.fullmatch(self.cluster):
            raise InputError(f"Malformed cluster address {self.cluster!r}. Write tcp://HOST:PORT.")
        if self.cluster is not None and self.workers is not None:
            raise InputError(
                "A cluster brings its own workers. Give --cluster or --workers, not both."
            )

    def watchdog(self, limits: Limits | None = None) -> Watchdog:
        thinking = 0.0
        if limits and limits.clock:
            thinking = limits.clock[0] + 100 * limits.clock[1]
        elif limits and limits.time_ms:
            thinking = 2 * limits.time_ms / 1000
        return Watchdog(self.timeout or DEFAULT_TIMEOUT + thinking, self.memory)


class Workspace:
    def __init__(self, store: Store, execution: Execution) -> None:
        self.store, self.execution = store, execution
        self.registry = Registry()
        self.base = Path.cwd()
        self._games: dict[str, Built] = {}
        self._pool = LocalPool(execution.workers or usable_cores())
        self._cluster: Executor | None = None

    @classmethod
    @contextlib.contextmanager
    def open(cls, db: PathLike | None, execution: Execution | None = None) -> Iterator[Workspace]:
        with (
            stdout_to_stderr(),
            open_store(db) as store,
            contextlib.closing(cls(store, execution or Execution())) as workspace,
        ):
            yield workspace

    def close(self) -> None:
        self._pool.close()
        if self._cluster:
            self._cluster.close()
        for built in self._games.values():
            built.close()

    @property
    def executor(self) -> Executor:
        """Where games are played."""
        if self.execution.cluster is None:
            return self._pool
        if self._cluster is None:
            if find_spec("distributed") is None:
                raise InputError("A cluster needs Dask. Run: arena install 'dask[distributed]'")
            from arena.workers.cluster import Cluster

            self._cluster = Cluster(self.execution.cluster, tell)
        return self._cluster

    @property
    def resolver(self) -> Resolver:
        frozen = {
            row.name: functools.partial(self._thaw, row.recipe) for row in self.store.frozen()
        }
        return Resolver(self.registry, self.base, frozen)

    def _thaw(self, recipe: str) -> Recipe:
        return frozen_files.kept(msgspec.json.decode(recipe, type=Recipe), self.store.frozen_folder)

    def entries(self, specs: Sequence[str], kind: Kind = "policy") -> list[Entry]:
        """Resolve specs, and have workers build them: that is where bad parameters show."""
        for spec in specs:
            if not isinstance(spec, str):
                raise InputError(
                    f"A spec is text, not {spec!r}. For your own class:"
                    " 'python(target=\"bot.py:Bot\")'."
                )
        resolver = self.resolver
        recipes = [resolver.resolve(kind, spec) for spec in specs]
        labels = [self.label(spec) for spec in specs]
        inspections = self.inspect(recipes, labels)
        entries = []
        for label, spec, recipe, inspection in zip(
            labels, specs, recipes, inspections, strict=True
        ):
            recipe = _with_modules(recipe, inspection.modules)
            unseen = [
                f"the contents of the folder {name} are not in its fingerprint. "
                f"If it reads them, add files=[{write(name)}]."
                for name in unlisted_folders(recipe)
            ]
            traits = replace(inspection.traits, warnings=[*inspection.traits.warnings, *unseen])
            entries.append(Entry(label, spec, recipe.fingerprint, recipe, traits))
        return entries

    def label(self, spec: str) -> str:
        return self.resolver.frozen_name(spec) or label_of(spec)

    def inspect(self, recipes: Sequence[Recipe], labels: Sequence[str]) -> list[Inspection]:
        results = run_all(
            self._pool, [Inspect(each) for each in recipes], self.execution.watchdog()
        )
        for label, result in zip(labels, results, strict=True):
            if isinstance(result, Fault):
                raise InputError(f"Cannot start {label}: {_why_not_built(result)}")
        return results

    def game_for(self, spec: str | None, policies: Sequence[Entry] = ()) -> GameEntry:
        """The game that was asked for, or else the one that the policies declare."""
        declared = [game for policy in policies for game in policy.traits.games]
        spec = spec or (declared[0] if declared else DEFAULT_GAME)
        recipe = self.resolver.resolve("game", spec)
        for policy in policies:
            for other in set(policy.traits.games) - {recipe.name}:
                raise InputError(
                    f"{policy.label} plays {other}, but the game is {recipe.name}. "
                    "Choose policies for one game, and name it with --game."
                )
        if not recipe.revised:  # If it crashes or hangs as it starts, let that be in a worker.
            self.inspect([recipe], [f"the game {recipe.name}"])
        return GameEntry.of(self.game(recipe), label_of(spec), spec, recipe)

    def game(self, recipe: Recipe) -> Any:
        """The live game, in this process."""
        if recipe.fingerprint not in self._games:
            for file in recipe.all_files():
                if not file.unchanged():
                    raise InputError(
                        f"The game {recipe.name} needs {file.path} as it was. Restore it."
                    )
            self._games[recipe.fingerprint] = self.build(recipe)
        return self._games[recipe.fingerprint].component

    def ledger(self, game: GameEntry) -> Ledger:
        live = self.game(game.recipe) if game.openings else None
        return Ledger(self.store, game, getattr(live, "opening_id", None))

    def build(self, recipe: Recipe) -> Built:
        try:
            return Built(recipe)
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            raise InputError(
                f"Cannot start the {recipe.kind} {recipe.name}: {kind}{error}"
            ) from None


def _with_modules(recipe: Recipe, modules: list[str]) -> Recipe:
    """Add local modules that only running the code revealed, as when it extends `sys.path`."""
    unseen = sorted(
        {os.path.normpath(each) for each in modules} - {f.path for f in recipe.all_files()}
    )
    return replace(recipe, files=[*recipe.files, *(named_files(Path(each)) for each in unseen)])


def _why_not_built(fault: Fault) -> str:
    if fault.message.startswith("raised ValueError: "):
        return fault.message.removeprefix("raised ValueError: ")
    if not fault.message.startswith("raised "):
        return f"{fault.message}\n{fault.detail}".strip()
    places = [line.strip() for line in fault.detail.splitlines() if line.startswith('  File "')]
    output = fault.detail.partition("Last output:")[2]
    return f"it {fault.message}" + (f"\n  {places[-1]}" if places else "") + output.rstrip()
