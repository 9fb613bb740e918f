"""The jobs that the coordinator sends to workers."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from msgspec import Struct, msgpack
from msgspec.structs import asdict, replace

from arena.errors import InputError, MissingMethod
from arena.play.adjustment import Adjust
from arena.play.component_cache import ComponentCache
from arena.play.faults import fault_of, raised, users_traceback
from arena.play.games import game_entry
from arena.play.guard import was_paused
from arena.play.inputs import Input
from arena.play.pulse import GAME, PAUSES
from arena.play.records import Fault, Record, RuleBroken
from arena.play.referee import Referee
from arena.play.rehearsal import Rehearse
from arena.play.seat_process import CannotCross
from arena.play.seating import Seated, Seating, shares_process_with_game
from arena.plugin.members import PartMembers, read_members
from arena.specs.build import Traits
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe

_PAUSES_EXCUSED = 3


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
    unlisted: list[str]  # the local files that building it read, beyond its fingerprint


class Inspect(Struct):
    """Build a component, out of harm's way, and read what it declares."""

    recipe: Recipe

    def run(self, components: ComponentCache) -> Inspection:
        with _explaining():
            built = components.get(self.recipe, 0)
            return Inspection(
                built.traits, [*built.modules(), *components.watch.unlisted(self.recipe)]
            )


class InspectGame(Struct, kw_only=True):
    """The same for a game, which also starts a practice episode."""

    recipe: Recipe
    label: str
    spec: str

    def run(self, components: ComponentCache) -> GameEntry:
        with _explaining():
            game = components.get(self.recipe, GAME).component
            return game_entry(game, label=self.label, spec=self.spec, recipe=self.recipe)


class CheckGame(Struct, kw_only=True):
    """Lets the parts of a policy refuse a game that they cannot play."""

    game: GameEntry
    policy: Recipe

    def run(self, components: ComponentCache) -> None:
        with _explaining():
            game = components.get(self.game.recipe, GAME).component
            live = components.game(self.game)
            with contextlib.closing(live.start(self.game.practice_seed)) as episode:
                for _, part in components.get(self.policy, 0).parts:
                    check = read_members(PartMembers, part).check_game
                    if check and not episode.over():
                        check(game, episode.observe(episode.to_act()[0]))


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
    spoils_worker: bool = False  # if so, the worker is replaced
    inputs: list[Input] = []
    libraries: list[str] = []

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
        try:
            return self._play(components)
        except CannotCross:  # Each seat's generators are its own either way, so play is the same.
            components.cannot_cross.add(self.game.fingerprint)
            return self._play(components)

    def _play(self, components: ComponentCache) -> Played:
        seating = Seating(components, self.game, self.seated)
        referee, measure = seating.referee, self.adjust and self.adjust.meter(components)
        played, started = Played([], 0.0), time.perf_counter()
        play = (
            functools.partial(_despite_pauses, referee)
            if self.seated[0].limits.timed
            else referee.play
        )
        for seed in self.seeds:
            try:
                if (record := self.stored.get(seed)) is None:
                    record = play(seed)
                    record.seal = record.sealed(self.key)
                if measure:
                    record.adjustment = measure(record)
            except CannotCross:
                raise
            except (Exception, SystemExit) as error:
                played.fault = fault_of(components.pulse, error)
                break
            played.records.append(record)
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if referee.interrupted or time.perf_counter() - started > self.most_seconds:
                break
        played.seconds = time.perf_counter() - started
        played.spoils_worker = referee.interrupted or played.fault is not None
        # A file that changed under these games voids them all.
        played.inputs, played.libraries = seating.used(responsive=not played.spoils_worker)
        if self.adjust:
            components.check_files(self.adjust.model, GAME)
        return played


def _despite_pauses(referee: Referee, seed: int) -> Record:
    """A policy is not blamed for time in which the whole worker stood still."""
    for _ in range(_PAUSES_EXCUSED):
        pauses = referee.pulse[PAUSES]
        try:
            record = referee.play(seed)
            if record.end != "time" or referee.interrupted or not was_paused(referee.pulse, pauses):
                return record
        except RuleBroken as error:
            if error.kind != "budget" or not was_paused(referee.pulse, pauses):
                raise
    return referee.play(seed)


def own_code_of(task: Task) -> tuple[object, ...]:
    """The users' code that a task loads into the process that runs it."""
    if isinstance(task, Play) and not shares_process_with_game(task.game):
        return ()
    return tuple(dict.fromkeys(code for each in recipes_of(task) for code in each.own_code))


def needs_new_process(task: Task) -> bool:
    """Whether its result would depend on what a process had loaded before."""
    return isinstance(task, Rehearse) or (isinstance(task, Inspect) and task.recipe.has_target)
