"""The jobs that the coordinator sends to workers."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import astuple

from arena.errors import InputError
from arena.play.records import Fault, Foul, Limits, Record
from arena.play.referee import GAME
from arena.play.workshop import Workshop
from arena.plugin.build import Traits
from arena.plugin.recipe import Recipe


class Task(Protocol):
    """A struct whose `Recipe` fields, or tuples of them, name all the files that it needs."""

    def run(self, shop: Workshop) -> object: ...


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

    def run(self, shop: Workshop) -> Inspection:
        try:
            built = shop.get(self.recipe, 0)
        except InputError as error:
            raise Foul("crash", str(error)) from None
        return Inspection(built.traits, built.modules())


class Played(Struct):
    """The first seeds of a batch, and the fault, if any, of the one after them."""

    records: list[Record]
    seconds: float
    fault: Fault | None = None


class Play(Struct):
    lineup: int
    key: str
    game: Recipe
    policies: tuple[Recipe, ...]
    limits: Limits
    seeds: list[int]
    most_seconds: float = 0.5

    def run(self, shop: Workshop) -> Played:
        referee = shop.referee(self.game, self.policies, self.limits)
        started = time.perf_counter()
        records, fault = [], None
        for seed in self.seeds:
            try:
                record = referee.play(seed)
            except (Exception, SystemExit) as error:
                fault = shop.fault(error)
                break
            record.seal = record.sealed(self.key)
            records.append(record)
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if time.perf_counter() - started > self.most_seconds:
                break
        seconds = time.perf_counter() - started
        # A file that changed under these games voids them all.
        for actor, recipe in [*enumerate(self.policies), (GAME, self.game)]:
            shop.check_files(recipe, actor)
        return Played(records, seconds, fault)
