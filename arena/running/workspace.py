"""All that one command works with: the plugins, the store, the workers and a listener."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.play.records import Fault, Limits
from arena.play.replay import episode_apart
from arena.play.tasks import CheckGame, Inspect, InspectGame, Task
from arena.plugin.registry import Kind, Registry, stdout_to_stderr
from arena.running.events import Listener, Notice, WorkerOutput
from arena.seeds.ledger import Ledger
from arena.specs import frozen_files
from arena.specs.build import Built
from arena.specs.entries import Entry, GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.sources import named_files, unlisted_folders
from arena.specs.syntax import write
from arena.specs.unlisted import Libraries
from arena.store.documents import from_json
from arena.store.file import explained
from arena.store.store import Store
from arena.workers.pool import Executor, LocalPool, Watchdog, run_all, usable_cores

DEFAULT_GAME = "drop7"
DEFAULT_TIMEOUT = 60.0
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?|ucx)://)?[\w.:\[\]-]+:\d{1,5}/?")
PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def open_store(db: PathLike | None, emit: Listener) -> Iterator[Store]:
    with explained(db), contextlib.closing(Store(db, lambda text: emit(Notice(text)))) as store:
        yield store


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How games are played. None of it changes a result, so none of it is registered."""

    workers: int | None = None
    cluster: str | None = None
    timeout: float | None = None
    memory: int | None = None
    fresh: bool = False
    retry: bool = False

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
    def __init__(self, store: Store, execution: Execution, emit: Listener) -> None:
        self.store, self.execution, self.emit = store, execution, emit
        self.registry = Registry()
        self.base = Path.cwd()
        self.libraries = Libraries()
        self._games: dict[str, Built] = {}
        workers = execution.workers or usable_cores()
        self._pool = LocalPool(workers, lambda text: emit(WorkerOutput(text)))
        self._cluster: Executor | None = None

    @classmethod
    @contextlib.contextmanager
    def open(cls, db: PathLike | None, execution: Execution, emit: Listener) -> Iterator[Workspace]:
        with (
            stdout_to_stderr(),
            open_store(db, emit) as store,
            contextlib.closing(cls(store, execution, emit)) as workspace,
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

            self._cluster = Cluster(self.execution.cluster, lambda text: self.emit(Notice(text)))
        return self._cluster

    def run_tasks(self, tasks: Sequence[Task], limits: Limits | None = None) -> list[Any]:
        """Each task's result or fault. `limits` add the time that they allow to the timeout."""
        return run_all(self.executor, tasks, self.execution.watchdog(limits)) if tasks else []

    @property
    def resolver(self) -> Resolver:
        frozen = {
            row.name: functools.partial(self._thaw, row.recipe) for row in self.store.frozen()
        }
        return Resolver(self.registry, self.base, frozen)

    def _thaw(self, recipe: str) -> Recipe:
        return frozen_files.kept(from_json(recipe, Recipe), self.store.frozen_folder)

    def entries(self, specs: Sequence[str], kind: Kind = "policy") -> list[Entry]:
        """Resolve specs, and have workers build them: that is where bad parameters show."""
        resolver = self.resolver
        recipes = [resolver.resolve(kind, spec) for spec in specs]
        labels = [resolver.frozen_name(spec) or label_of(spec) for spec in specs]
        inspections = self.inspect([Inspect(each) for each in recipes], labels)
        entries = []
        for label, spec, found, inspection in zip(labels, specs, recipes, inspections, strict=True):
            recipe = with_files(found, inspection.unlisted)
            unseen = [
                f"the contents of the folder {name} are not in its fingerprint. "
                f"If it reads them, add files=[{write(name)}]."
                for name in unlisted_folders(recipe)
            ]
            traits = replace(inspection.traits, warnings=[*inspection.traits.warnings, *unseen])
            entries.append(
                Entry(
                    label=label,
                    spec=spec,
                    fingerprint=recipe.fingerprint,
                    recipe=recipe,
                    traits=traits,
                )
            )
        return entries

    def inspect(self, tasks: Sequence[Task], labels: Sequence[str]) -> list[Any]:
        """Builds components in local workers. One that cannot be built is bad input."""
        results = run_all(self._pool, tasks, self.execution.watchdog())
        for label, result in zip(labels, results, strict=True):
            if isinstance(result, Fault):
                error = MissingMethod if result.kind == "unfit" else InputError
                raise error(f"Cannot start {label}: {result.message}\n{result.detail}".strip())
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
        task = InspectGame(recipe=recipe, label=label_of(spec), spec=spec)
        entry: GameEntry = self.inspect([task], [f"the game {recipe.name}"])[0]
        choosy = [each for each in policies if each.traits.checks_game]
        self.inspect(
            [CheckGame(game=entry, policy=each.recipe) for each in choosy],
            [f"{each.label} in {entry.label}" for each in choosy],
        )
        return entry

    def game(self, entry: GameEntry) -> LiveGame:
        """The game itself, in this process."""
        recipe = entry.recipe
        if recipe.fingerprint not in self._games:
            for file in recipe.all_files():
                if not file.unchanged():
                    raise InputError(
                        f"The game {recipe.name} needs {file.path} as it was. Restore it."
                    )
            self._games[recipe.fingerprint] = self.build(recipe)
        return live_game(self._games[recipe.fingerprint].component, entry)

    def ledger(self, game: GameEntry) -> Ledger:
        def opening_of(seed: int) -> str | None:
            with contextlib.suppress(Exception), episode_apart(self.game(game), seed) as episode:
                return episode.opening()
            return None  # The seed's game will fail too, and say why.

        if game.openings:
            return Ledger(self.store, game, opening=self.game(game).members.opening_id)
        return Ledger(self.store, game, opening_of=opening_of if game.names_openings else None)

    def build(self, recipe: Recipe) -> Built:
        try:
            return Built(recipe)
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            raise InputError(
                f"Cannot start the {recipe.kind} {recipe.name}: {kind}{error}"
            ) from None


def with_files(recipe: Recipe, paths: Sequence[str]) -> Recipe:
    """Add the local modules and files that only running the code revealed."""
    unseen = sorted(
        {os.path.normpath(each) for each in paths} - {f.path for f in recipe.all_files()}
    )
    return replace(recipe, files=[*recipe.files, *(named_files(Path(each)) for each in unseen)])
