"""The jobs that the coordinator sends to workers."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InputError, MissingMethod
from arena.hosts.faults import RuleBroken, raised
from arena.hosts.pulse import GAME
from arena.play.component_cache import ComponentCache, shares_process_with_game
from arena.play.games import game_entry
from arena.play.playing import Play
from arena.plugin.members import PartMembers, read_members
from arena.plugin.tracebacks import users_traceback
from arena.specs.entries import GameEntry, Traits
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
    unlisted: list[str]  # the local files that building it read, beyond its fingerprint


class Inspect(Struct):
    """Build a component, out of harm's way, and read what it declares."""

    recipe: Recipe

    @property
    def needs_new_process(self) -> bool:
        return self.recipe.imports_files and self.recipe.quota is None

    def run(self, components: ComponentCache) -> Inspection:
        with _explaining():
            built = components.get(self.recipe, 0)
            return Inspection(
                built.traits, [*built.modules(), *components.watch.unlisted(self.recipe)]
            )


class Resolve(Struct, kw_only=True):
    """Turns a spec into a recipe. To parse a large file takes a hundred times its size."""

    spec: str
    base: str
    frozen: dict[str, Recipe]
    needs_new_process: bool

    def run(self, components: ComponentCache) -> Recipe | InputError:
        from arena.specs.resolve import Resolver

        frozen = {name: functools.partial(self.frozen.__getitem__, name) for name in self.frozen}
        try:
            return Resolver(components.registry, Path(self.base), frozen).resolve(
                "policy", self.spec
            )
        except InputError as error:
            return InputError(str(error))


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
        places = [line for line in error.detail.splitlines() if line.startswith('  File "')]
        raise RuleBroken(
            error.kind, "\n".join([f"it {error}".rstrip(".") + ".", *places[-1:]])
        ) from None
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
    notes = "".join(f"\n{each}" for each in getattr(error, "__notes__", ()))
    return f"it {raised(error)}{place}{notes}"


def own_code_of(task: Task) -> tuple[object, ...]:
    """The users' code that a task loads into the process that runs it."""
    if isinstance(task, Play) and not shares_process_with_game(task.game):
        return ()
    loaded = (each for each in recipes_of(task) if each.quota is None)  # Entries are kept apart.
    return tuple(dict.fromkeys(code for each in loaded for code in each.own_code))


def needs_new_process(task: Task) -> bool:
    """Whether its result would depend on what a process had loaded before."""
    return bool(getattr(task, "needs_new_process", False))
