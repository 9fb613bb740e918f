"""From specs to entries: resolves each, and has a worker build it and read what it declares."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from arena.design.rosters.revisions import Revisions
from arena.errors import InputError, MissingMethod
from arena.events import Listener, busy
from arena.hosts.faults import Fault
from arena.play.live_games import LiveGames
from arena.play.tasks import CheckGame, Inspect, InspectGame, Inspection, Task
from arena.plugin.registry import Kind, Registry
from arena.seeds.ledger import Ledger
from arena.specs import frozen_files
from arena.specs.entries import Entry, GameEntry, name_of_game
from arena.specs.labels import label_of
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver
from arena.specs.sources import named_files, unlisted_folders
from arena.specs.syntax import write
from arena.store.documents import from_json
from arena.store.store import Store
from arena.workers.dispatch import Workers

DEFAULT_GAME = "drop7"
Result = TypeVar("Result")


@dataclass(frozen=True)
class Resolved:
    """A component that has its recipe, and has not been built yet."""

    label: str
    spec: str
    recipe: Recipe


@dataclass(frozen=True, kw_only=True)
class Loader:
    """`workers` are local ones. Relative paths start from `base`."""

    store: Store
    registry: Registry
    workers: Workers
    emit: Listener
    live_games: LiveGames
    base: Path = field(default_factory=Path.cwd)
    inspected: dict[tuple[str, str], GameEntry] = field(default_factory=dict)  # by spec and recipe
    revisions: Revisions = field(default_factory=Revisions)
    _labels: dict[str, str] = field(default_factory=dict)  # of the specs of objects
    _ledgers: dict[str, Ledger] = field(default_factory=dict)  # by the game's fingerprint

    def at(self, base: Path) -> Loader:
        return dataclasses.replace(self, base=base)

    @property
    def resolver(self) -> Resolver:
        frozen = {
            row.name: functools.partial(self._thaw, row.recipe) for row in self.store.frozen()
        }
        return Resolver(self.registry, self.base, frozen)

    def ledger(self, game: GameEntry) -> Ledger:
        if game.fingerprint not in self._ledgers:
            self._ledgers[game.fingerprint] = Ledger(self.store, game, self.live_games)
        return self._ledgers[game.fingerprint]

    def save(self, policy: object) -> str:
        """Saves a policy that is in memory, and returns its spec."""
        from arena.specs.pickled import spec_of

        spec, self._labels[spec] = spec_of(policy, self.registry, self.store.frozen_folder)
        return spec

    def entries(self, specs: Sequence[str], kind: Kind = "policy") -> list[Entry]:
        """Resolve specs, and have workers build them: that is where bad parameters show."""
        resolver, resolved = self.resolver, []
        for spec in specs:
            recipe = resolver.resolve(kind, spec)
            label = self._labels.get(spec) or resolver.frozen_name(spec) or label_of(spec)
            resolved.append(Resolved(label, spec, recipe))
        return _or_raise(self.examine(resolved))

    def examine(
        self, resolved: Sequence[Resolved], game: GameEntry | None = None
    ) -> list[Entry | InputError]:
        """For each, its entry or else why it cannot start, or cannot play `game`."""
        tasks, labels = [Inspect(it.recipe) for it in resolved], [it.label for it in resolved]
        entries = [
            result if isinstance(result, InputError) else _entry(each, result)
            for each, result in zip(resolved, self._attempt(tasks, labels), strict=True)
        ]
        built = {index: it for index, it in enumerate(entries) if isinstance(it, Entry) and game}
        refusals = self._refusals(game, list(built.values())) if game else []
        for index, refusal in zip(built, refusals, strict=True):
            entries[index] = refusal or entries[index]
        return entries

    def inspect(self, task: Task, label: str) -> Any:
        """A component that cannot be built is bad input."""
        return _or_raise(self._attempt([task], [label]))[0]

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
        _or_raise([_of_another_game(each, name_of_game(recipe)) for each in policies])
        if (key := (spec, repr(recipe))) not in self.inspected:
            task = InspectGame(recipe=recipe, label=label_of(spec), spec=spec)
            self.inspected[key] = self.inspect(task, f"the game {name_of_game(recipe)}")
        self.check_game(self.inspected[key], policies)
        return self.inspected[key]

    def check_game(self, game: GameEntry, policies: Sequence[Entry]) -> None:
        _or_raise(self._refusals(game, policies))

    def _thaw(self, recipe: str) -> Recipe:
        return frozen_files.kept(from_json(recipe, Recipe), self.store.frozen_folder)

    def _attempt(self, tasks: Sequence[Task], labels: Sequence[str]) -> list[Any]:
        if not tasks:
            return []
        names = ", ".join(labels) if len(labels) < 4 else f"{len(labels)} policies"
        with busy(self.emit, f"Starting {names}"):
            results = self.workers.run(tasks)
        for index, (label, result) in enumerate(zip(labels, results, strict=True)):
            if isinstance(result, Fault):
                error = MissingMethod if result.kind == "unfit" else InputError
                results[index] = error(
                    f"Cannot start {label}: {result.message}\n{result.detail}".strip()
                )
        return results

    def _refusals(self, game: GameEntry, policies: Sequence[Entry]) -> list[InputError | None]:
        name = name_of_game(game.recipe)
        refusals = [_of_another_game(it, name) or _no_program(it, game) for it in policies]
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


def _entry(resolved: Resolved, inspection: Inspection) -> Entry:
    recipe = with_files(resolved.recipe, inspection.unlisted)
    unseen = [
        f"the contents of the folder {name} are not in its fingerprint. "
        f"If it reads them, add files=[{write(name)}]."
        for name in unlisted_folders(recipe)
    ]
    return Entry(
        label=resolved.label,
        spec=resolved.spec,
        fingerprint=recipe.fingerprint,
        recipe=recipe,
        traits=replace(inspection.traits, warnings=[*inspection.traits.warnings, *unseen]),
    )


def _of_another_game(policy: Entry, game: str) -> InputError | None:
    if other := min(set(policy.traits.games) - {game}, default=None):
        return InputError(
            f"{policy.label} plays {other}, but the game is {game}. "
            "Choose policies for one game, and name it with --game."
        )
    return None


def _no_program(policy: Entry, game: GameEntry) -> InputError | None:
    if game.has_moves or policy.recipe.name in (game.program, "imported"):
        return None
    return InputError(
        f"{game.recipe.name} starts its players' programs itself, so it cannot seat {policy.label}."
        f" Give a command: {game.program}:'python3 bot.py'."
    )


def _or_raise(results: Sequence[Result | InputError]) -> list[Result]:
    if error := next((each for each in results if isinstance(each, InputError)), None):
        raise error
    return [each for each in results if not isinstance(each, InputError)]


def with_files(recipe: Recipe, paths: Sequence[str]) -> Recipe:
    """Add the local modules and files that only running the code revealed."""
    unseen = sorted(
        {os.path.normpath(each) for each in paths} - {f.path for f in recipe.all_files()}
    )
    return replace(recipe, files=[*recipe.files, *(named_files(Path(each)) for each in unseen)])
