"""All that one command works with: the plugins, the store, the workers and a listener."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.play.records import Fault, Limits
from arena.play.replay import episode_apart
from arena.play.tasks import CheckGame, Inspect, InspectGame, Inspection, Task
from arena.plugin.registry import Kind, stdout_to_stderr
from arena.running.events import Busy, Caution, Listener, Notice, WorkerOutput
from arena.running.execution import Execution
from arena.running.warmth import Warmth
from arena.seeds.ledger import Ledger
from arena.specs import frozen_files
from arena.specs.build import Built
from arena.specs.entries import Entry, GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.sources import named_files, unlisted_folders
from arena.specs.syntax import write
from arena.store.documents import from_json
from arena.store.file import explained
from arena.store.store import Store
from arena.workers.pool import Executor, LocalPool, run_all
from arena.workers.process import usable_cores

DEFAULT_GAME = "drop7"
_QUIET_SECONDS = 3.0
PathLike = str | os.PathLike[str]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Wanted:
    """A component that has been resolved, and not yet built."""

    label: str
    spec: str
    recipe: Recipe


@contextlib.contextmanager
def open_store(db: PathLike | None, emit: Listener) -> Iterator[Store]:
    with explained(db), contextlib.closing(Store(db, lambda text: emit(Notice(text)))) as store:
        yield store


class Workspace:
    def __init__(
        self, store: Store, execution: Execution, emit: Listener, warmth: Warmth | None = None
    ) -> None:
        """With `warmth` it borrows workers. Otherwise it starts its own, and ends them."""
        self.store, self.execution, self.emit = store, execution, emit
        self.base = Path.cwd()
        self._borrows = warmth is not None
        self.warmth = warmth or Warmth(new_pool(execution, emit))
        self.registry, self.libraries = self.warmth.registry, self.warmth.libraries
        self._pool = self.warmth.pool
        self._games: dict[str, Built] = {}
        self._labels: dict[str, str] = {}  # of the specs of objects
        self._cluster: Executor | None = None

    @classmethod
    @contextlib.contextmanager
    def open(
        cls, db: PathLike | None, execution: Execution, emit: Listener, warmth: Warmth | None = None
    ) -> Iterator[Workspace]:
        with (
            stdout_to_stderr(),
            open_store(db, emit) as store,
            contextlib.closing(cls(store, execution, emit, warmth)) as workspace,
        ):
            yield workspace

    def close(self) -> None:
        if self._borrows:
            self._pool.cancel()
        else:
            self._pool.close()
        if self._cluster:
            self._cluster.close()
        for built in self._games.values():
            built.close()

    @contextlib.contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        """Says what is going on, if it takes long."""
        timer = threading.Timer(_QUIET_SECONDS, self.emit, [Busy(f"{doing}...")])
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def fit_workers(self, threads: int, timed: bool) -> None:
        """To the cores, for policies that each keep so many busy."""
        if self.execution.cluster is not None:
            return
        cores, pool = usable_cores(), self._pool
        if not (self.execution.workers or self._borrows):
            pool.slots = max(1, cores // threads)
        if timed and pool.slots * threads > cores:
            busy = (
                f"{pool.slots} games at a time, of {threads} threads each,"
                if threads > 1
                else f"{pool.slots} games at a time"
            )
            advice = (
                f"Give --workers {cores // threads}" if cores >= threads else "Use fewer threads"
            )
            self.emit(
                Caution(f"{busy} share {cores} cores, so the clock is unfair. {advice}, or --work.")
            )
        if self.execution.affinity:
            pool.pin(threads)

    def keep(self, policy: object) -> str:
        """Saves a policy that is in memory, and returns its spec."""
        from arena.specs.pickled import spec_of

        spec, self._labels[spec] = spec_of(policy, self.registry, self.store.frozen_folder)
        return spec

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

    @contextlib.contextmanager
    def based_at(self, folder: Path) -> Iterator[None]:
        """Relative paths start there meanwhile."""
        outer, self.base = self.base, folder
        try:
            yield
        finally:
            self.base = outer

    def entries(self, specs: Sequence[str], kind: Kind = "policy") -> list[Entry]:
        """Resolve specs, and have workers build them: that is where bad parameters show."""
        resolver, wanted = self.resolver, []
        for spec in specs:
            recipe = resolver.resolve(kind, spec)
            label = self._labels.get(spec) or resolver.frozen_name(spec) or label_of(spec)
            wanted.append(Wanted(label, spec, recipe))
        return _or_raise(self.examine(wanted))

    def examine(
        self, wanted: Sequence[Wanted], game: GameEntry | None = None
    ) -> list[Entry | InputError]:
        """For each, its entry or else why it cannot start, or cannot play `game`."""
        found = self._attempt([Inspect(it.recipe) for it in wanted], [it.label for it in wanted])
        entries = [
            result if isinstance(result, InputError) else _entry(each, result)
            for each, result in zip(wanted, found, strict=True)
        ]
        built = {index: it for index, it in enumerate(entries) if isinstance(it, Entry) and game}
        refusals = self._refusals(game, list(built.values())) if game else []
        for index, refusal in zip(built, refusals, strict=True):
            entries[index] = refusal or entries[index]
        return entries

    def inspect(self, tasks: Sequence[Task], labels: Sequence[str]) -> list[Any]:
        """Builds components in local workers. One that cannot be built is bad input."""
        return _or_raise(self._attempt(tasks, labels))

    def _attempt(self, tasks: Sequence[Task], labels: Sequence[str]) -> list[Any]:
        if not tasks:
            return []
        with self.busy(
            f"Starting {', '.join(labels) if len(labels) < 4 else f'{len(labels)} policies'}"
        ):
            results = run_all(self._pool, tasks, self.execution.watchdog())
        for index, (label, result) in enumerate(zip(labels, results, strict=True)):
            if isinstance(result, Fault):
                error = MissingMethod if result.kind == "unfit" else InputError
                results[index] = error(
                    f"Cannot start {label}: {result.message}\n{result.detail}".strip()
                )
        return results

    def game_for(self, spec: str | None, policies: Sequence[Entry] = ()) -> GameEntry:
        """The game that was asked for, or else the one that the policies declare."""
        declared = [game for policy in policies for game in policy.traits.games]
        given, spec = spec, spec or (declared[0] if declared else DEFAULT_GAME)
        try:
            recipe = self.resolver.resolve("game", spec)
        except InputError as error:
            if given:
                raise
            raise InputError(f"These policies play {spec}. Give it with --game: {error}") from None
        _or_raise([_of_another_game(each, recipe.name) for each in policies])
        task, key = (
            InspectGame(recipe=recipe, label=label_of(spec), spec=spec),
            (spec, repr(recipe)),
        )
        if key not in self.warmth.games:
            self.warmth.games[key] = self.inspect([task], [f"the game {recipe.name}"])[0]
        entry = self.warmth.games[key]
        self.check_game(entry, policies)
        return entry

    def check_game(self, game: GameEntry, policies: Sequence[Entry]) -> None:
        _or_raise(self._refusals(game, policies))

    def _refusals(self, game: GameEntry, policies: Sequence[Entry]) -> list[InputError | None]:
        refusals = [
            _of_another_game(it, game.recipe.name) or _no_program(it, game) for it in policies
        ]
        choosy = {
            i: it for i, it in enumerate(policies) if it.traits.checks_game and not refusals[i]
        }
        results = self._attempt(
            [CheckGame(game=game, policy=each.recipe) for each in choosy.values()],
            [f"{each.label} in {game.label}" for each in choosy.values()],
        )
        for index, result in zip(choosy, results, strict=True):
            refusals[index] = result
        return refusals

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


def new_pool(execution: Execution, emit: Listener) -> LocalPool:
    return LocalPool(execution.workers or usable_cores(), lambda text: emit(WorkerOutput(text)))


def _entry(wanted: Wanted, inspection: Inspection) -> Entry:
    recipe = with_files(wanted.recipe, inspection.unlisted)
    unseen = [
        f"the contents of the folder {name} are not in its fingerprint. "
        f"If it reads them, add files=[{write(name)}]."
        for name in unlisted_folders(recipe)
    ]
    return Entry(
        label=wanted.label,
        spec=wanted.spec,
        fingerprint=recipe.fingerprint,
        recipe=recipe,
        traits=replace(inspection.traits, warnings=[*inspection.traits.warnings, *unseen]),
    )


def _of_another_game(policy: Entry, game: str) -> InputError | None:
    for other in set(policy.traits.games) - {game}:
        return InputError(
            f"{policy.label} plays {other}, but the game is {game}. "
            "Choose policies for one game, and name it with --game."
        )
    return None


def _no_program(policy: Entry, game: GameEntry) -> InputError | None:
    if game.has_moves or policy.recipe.name == game.program:
        return None
    return InputError(
        f"{game.recipe.name} starts its players' programs itself, so it cannot seat {policy.label}."
        f" Give a command: {game.program}:'python3 bot.py'."
    )


def _or_raise(results: Sequence[Result | InputError]) -> list[Result]:
    for error in (each for each in results if isinstance(each, InputError)):
        raise error
    return [each for each in results if not isinstance(each, InputError)]


def with_files(recipe: Recipe, paths: Sequence[str]) -> Recipe:
    """Add the local modules and files that only running the code revealed."""
    unseen = sorted(
        {os.path.normpath(each) for each in paths} - {f.path for f in recipe.all_files()}
    )
    return replace(recipe, files=[*recipe.files, *(named_files(Path(each)) for each in unseen)])
