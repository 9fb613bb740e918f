"""Measures a finished game's luck, which `adjusted_score` takes off each seat's score."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from arena.hosts.faults import CannotCross, RuleBroken
from arena.hosts.pulse import BEAT, GAME, MOVE, SEED
from arena.play.component_cache import ComponentCache
from arena.play.records import Limits, Luck, Record
from arena.plugin.tracebacks import users_traceback
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe

if TYPE_CHECKING:
    from arena.play.luck_model import LuckModel
    from arena.play.simulated_luck import SimulatedLuck

Kept = TypeVar("Kept")
_MOST_KEPT = 10


class MeasureLuck(Struct, frozen=True, kw_only=True):
    """The task that returns the luck of each of `records`."""

    game: GameEntry
    model: Recipe
    limits: Limits
    stating: tuple[Recipe | None, ...]  # by seat: the policies whose choices are luck too
    records: list[Record] = []

    def run(self, components: ComponentCache) -> list[Luck]:
        return list(map(LuckMeter(components, self).measure, self.records))


class AskIfExact(Struct, frozen=True):
    """The task that says whether a model leaves no luck, among sides that state probabilities."""

    luck: MeasureLuck

    def run(self, components: ComponentCache) -> bool:
        return _model_of(components, self.luck).is_exact


class LuckMeter:
    """By the game's own method if it has one, and otherwise by its simulator."""

    def __init__(self, components: ComponentCache, task: MeasureLuck) -> None:
        self._components, self._task, self._pulse = components, task, components.pulse
        self._game, self._model = components.game(task.game), components.get(task.model, GAME)
        self.model = task.model.fingerprint

    def measure(self, record: Record) -> Luck:
        """Each move has the timeout to itself, as in play."""
        started, points = time.perf_counter(), [0.0] * self._game.seats
        try:
            terms = self._terms(record)
            self._pulse[SEED], self._pulse[BEAT] = record.seed, MOVE + GAME
            for term in terms:
                for seat, each in enumerate([term] if isinstance(term, Real) else term):
                    points[seat] += float(each)
                self._pulse[BEAT] += MOVE
        except (RuleBroken, CannotCross):
            self._pulse[BEAT] = MOVE + GAME
            raise
        except Exception as error:
            self._pulse[SEED], self._pulse[BEAT] = record.seed, MOVE + GAME
            cause = f"{type(error).__name__}: {error}"
            trace = "".join(users_traceback(error).format())
            raise RuleBroken(
                "crash", f"could not measure luck with this luck model: {cause}", trace
            ) from None
        if not all(map(math.isfinite, points)):
            luck = ", ".join(map(str, points))
            raise RuleBroken("illegal", f"measured a luck of {luck} with this luck model")
        return Luck(points, time.perf_counter() - started)

    def _terms(self, record: Record) -> Iterable[Any]:
        if own := self._game.members.luck:
            moves, cap = record.decoded_actions(), self._task.limits.max_moves
            self._pulse[SEED], self._pulse[BEAT] = record.seed, MOVE + GAME
            return own(self._model.component, record.seed, moves, cap)
        return self._by_simulator().terms(record)

    def _by_simulator(self) -> SimulatedLuck:
        """The values that it has worked out outlast the task. A seat may be new for each game."""
        from arena.play.simulated_luck import SimulatedLuck

        task, components = self._task, self._components
        names = [each and each.fingerprint for each in task.stating]
        sides = [
            components.seated(it, task.game, seat, names[:seat].count(names[seat])) if it else None
            for seat, it in enumerate(task.stating)
        ]
        model = _model_of(components, task)
        luck = _kept(components, (model, *names), lambda: SimulatedLuck(model, sides))
        luck.take_up(sides)
        return luck


def _model_of(components: ComponentCache, task: MeasureLuck) -> LuckModel:
    from arena.play.luck_model import LuckModel, steps_under

    game, built = components.game(task.game), components.get(task.model, GAME)
    key = task.game.fingerprint, task.model.fingerprint, (steps := steps_under(task.limits))
    model = _kept(components, key, lambda: LuckModel(game, built, steps, components.pulse))
    model.take_up(game, built)
    return model


def _kept(components: ComponentCache, key: object, make: Callable[[], Kept]) -> Kept:
    """The one that was used longest ago makes room."""
    found: Kept = components.luck.pop(key, None) or make()
    components.luck[key] = found
    if len(components.luck) > _MOST_KEPT:
        del components.luck[next(iter(components.luck))]
    return found
