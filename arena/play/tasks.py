"""The jobs that the coordinator sends to workers."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from msgspec import Struct, msgpack
from msgspec.structs import asdict, replace

from arena.errors import InputError, MissingMethod
from arena.play.adjustment import Adjust
from arena.play.component_cache import ComponentCache, Seated
from arena.play.faults import fault_of, raised, users_traceback
from arena.play.games import game_entry
from arena.play.pulse import GAME
from arena.play.records import Fault, Record, RuleBroken
from arena.specs.build import Traits
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe


class Task(Protocol):
    """A struct. The recipes in it, and in its structs and tuples, name every file that it needs."""

    def run(self, components: ComponentCache) -> object: ...


def with_recipes(value: Any, change: Callable[[Recipe], Recipe]) -> Any:
    """A copy of a task, or of a part of one, with every recipe changed."""
    if isinstance(value, Recipe):
        return change(value)
    if isinstance(value, tuple):
        return tuple(with_recipes(each, change) for each in value)
    if isinstance(value, Struct):
        fields = {name: with_recipes(each, change) for name, each in asdict(value).items()}
        return replace(value, **fields)
    return value


def recipes_of(task: Task) -> list[Recipe]:
    found: list[Recipe] = []

    def note(recipe: Recipe) -> Recipe:
        found.append(recipe)
        return recipe

    with_recipes(task, note)
    return found


class Inspection(Struct):
    traits: Traits
    modules: list[str]


class Inspect(Struct):
    """Build a component, out of harm's way, and read what it declares."""

    recipe: Recipe

    def run(self, components: ComponentCache) -> Inspection:
        with _explaining():
            built = components.get(self.recipe, 0)
            return Inspection(built.traits, built.modules())


class InspectGame(Struct, kw_only=True):
    """The same for a game, which also starts a practice episode."""

    recipe: Recipe
    label: str
    spec: str

    def run(self, components: ComponentCache) -> GameEntry:
        with _explaining():
            game = components.get(self.recipe, GAME).component
            return game_entry(game, label=self.label, spec=self.spec, recipe=self.recipe)


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    """Words an error as the reason why a component cannot start, with no traceback."""
    try:
        yield
    except MissingMethod as error:
        raise RuleBroken("unfit", str(error)) from None
    except RuleBroken as error:
        raise RuleBroken(error.kind, f"it {error}.") from None
    except (Exception, SystemExit) as error:
        raise RuleBroken("crash", _why_not_built(error)) from None


def _why_not_built(error: BaseException) -> str:
    if type(error) is ValueError or isinstance(error, InputError):
        return str(error)  # This is how a factory refuses a parameter.
    frames = users_traceback(error).stack
    if isinstance(error, SyntaxError):
        place = f'\n  File "{error.filename}", line {error.lineno}'
    else:
        place = f"\n  {frames.format()[-1].strip().splitlines()[0]}" if frames else ""
    return f"it {raised(error)}{place}"


class Played(Struct):
    """The first seeds of a batch, and the fault, if any, of the one after them."""

    records: list[Record]
    seconds: float
    fault: Fault | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # MessagePack carries thousands of records between processes far faster than pickle does.
        return _unpack_played, (msgpack.encode(self),)


def _unpack_played(data: bytes) -> Played:
    return msgpack.decode(data, type=Played)


class Play(Struct, kw_only=True):
    game: GameEntry
    seated: tuple[Seated, ...]
    seeds: list[int]
    key: str = ""  # of the lineup, for the records' seals
    most_seconds: float = 0.5
    adjust: Adjust | None = None
    stored: dict[int, Record] = {}  # by seed: games that lack only their adjustment

    def run(self, components: ComponentCache) -> Played:
        referee = components.referee(self.game, self.seated)
        measure = self.adjust and self.adjust.meter(components)
        started = time.perf_counter()
        records, fault = [], None
        for seed in self.seeds:
            try:
                if (record := self.stored.get(seed)) is None:
                    record = referee.play(seed)
                    record.seal = record.sealed(self.key)
                if measure:
                    record.adjustment = measure(record)
            except (Exception, SystemExit) as error:
                fault = fault_of(components.pulse, error)
                break
            records.append(record)
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if time.perf_counter() - started > self.most_seconds:
                break
        seconds = time.perf_counter() - started
        self._check_files(components)
        return Played(records, seconds, fault)

    def _check_files(self, components: ComponentCache) -> None:
        """A file that changed under these games voids them all."""
        for seat, each in enumerate(self.seated):
            components.check_files(each.recipe, seat)
        components.check_files(self.game.recipe, GAME)
        if self.adjust:
            components.check_files(self.adjust.model, GAME)
