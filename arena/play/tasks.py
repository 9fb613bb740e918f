"""The jobs that the coordinator sends to workers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import astuple

from arena.errors import InputError
from arena.play.component_cache import ComponentCache
from arena.play.records import Fault, Limits, Luck, Record, RuleBroken
from arena.play.referee import BEAT, GAME, SEED
from arena.specs.build import Traits
from arena.specs.recipe import Recipe


class Task(Protocol):
    """A struct whose `Recipe` fields, or tuples of them, name all the files that it needs."""

    def run(self, components: ComponentCache) -> object: ...


def recipes_of(task: Any) -> list[Recipe]:
    values = (
        each for field in astuple(task) for each in (field if isinstance(field, tuple) else [field])
    )
    return [value for value in values if isinstance(value, Recipe)]


def with_recipes(task: Any, change: Callable[[Recipe], Recipe]) -> Task:
    def changed(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(changed, value))
        return change(value) if isinstance(value, Recipe) else value

    copy: Task = type(task)(*map(changed, astuple(task)))
    return copy


class Inspection(Struct):
    traits: Traits
    modules: list[str]


class Inspect(Struct):
    """Build a component, out of harm's way, and read what it declares."""

    recipe: Recipe

    def run(self, components: ComponentCache) -> Inspection:
        try:
            built = components.get(self.recipe, 0)
        except InputError as error:
            raise RuleBroken("crash", str(error)) from None
        return Inspection(built.traits, built.modules())


class Played(Struct):
    """The first seeds of a batch, and the fault, if any, of the one after them."""

    records: list[Record]
    seconds: float
    fault: Fault | None = None
    luck: dict[int, Luck] = {}  # by seed


class Play(Struct):
    lineup: int
    key: str
    game: Recipe
    policies: tuple[Recipe, ...]
    limits: Limits
    seeds: list[int]
    most_seconds: float = 0.5
    luck_model: Recipe | None = None
    stored: dict[int, Record] = {}  # by seed: games that lack only their luck

    def run(self, components: ComponentCache) -> Played:
        referee = components.referee(self.game, self.policies, self.limits)
        model = self.luck_model and components.get(self.luck_model, GAME).component
        fingerprint = self.luck_model.fingerprint if self.luck_model else ""
        started = time.perf_counter()
        records, luck, fault = [], {}, None
        for seed in self.seeds:
            try:
                if (record := self.stored.get(seed)) is None:
                    record = referee.play(seed)
                    record.seal = record.sealed(self.key)
                if self.luck_model:
                    luck[seed] = self._luck(components, referee.game, model, record)
                    luck[seed].seal = luck[seed].sealed(record, fingerprint)
            except (Exception, SystemExit) as error:
                fault = components.fault(error)
                break
            records.append(record)
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if time.perf_counter() - started > self.most_seconds:
                break
        seconds = time.perf_counter() - started
        # A file that changed under these games voids them all.
        for actor, recipe in [*enumerate(self.policies), (GAME, self.game)]:
            components.check_files(recipe, actor)
        if self.luck_model:
            components.check_files(self.luck_model, GAME)
        return Played(records, seconds, fault, luck)

    def _luck(self, components: ComponentCache, game: Any, model: Any, record: Record) -> Luck:
        """Each move has the timeout to itself, as in play."""
        components.pulse[SEED], components.pulse[BEAT] = record.seed, 4 + GAME
        started, points = time.perf_counter(), 0.0
        try:
            for term in game.luck(
                model, record.seed, record.decoded_actions(), self.limits.max_moves
            ):
                points += float(term)
                components.pulse[BEAT] += 4
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise RuleBroken(
                "crash", f"could not measure luck with this luck model: {cause}"
            ) from None
        if not math.isfinite(points):
            raise RuleBroken("illegal", f"measured a luck of {points} with this luck model")
        return Luck(record.seed, points, time.perf_counter() - started)
