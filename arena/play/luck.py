"""Measures a finished game's luck, which `adjusted_score` takes off its score."""

from __future__ import annotations

import math
import time

from msgspec import Struct

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import BEAT, GAME, MOVE, SEED
from arena.play.component_cache import ComponentCache
from arena.play.records import Luck, Record
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe


class MeasureLuck(Struct, frozen=True, kw_only=True):
    """The task that returns the luck of each of `records`."""

    game: GameEntry
    model: Recipe
    max_moves: int
    records: list[Record] = []

    def run(self, components: ComponentCache) -> list[Luck]:
        return list(map(LuckMeter(components, self).measure, self.records))


class LuckMeter:
    def __init__(self, components: ComponentCache, task: MeasureLuck) -> None:
        self._terms = components.game(task.game).members.luck
        self._model = components.get(task.model, GAME).component
        self._max_moves, self._pulse = task.max_moves, components.pulse
        self.model = task.model.fingerprint

    def measure(self, record: Record) -> Luck:
        """Each move has the timeout to itself, as in play."""
        assert self._terms
        self._pulse[SEED], self._pulse[BEAT] = record.seed, MOVE + GAME
        started, points, moves = time.perf_counter(), 0.0, record.decoded_actions()
        try:
            if not record.forfeited:  # A forfeit's score is a rule, and owes nothing to luck.
                for term in self._terms(self._model, record.seed, moves, self._max_moves):
                    points += float(term)
                    self._pulse[BEAT] += MOVE
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise RuleBroken(
                "crash", f"could not measure luck with this luck model: {cause}"
            ) from None
        if not math.isfinite(points):
            raise RuleBroken("illegal", f"measured a luck of {points} with this luck model")
        return Luck([points], time.perf_counter() - started)
