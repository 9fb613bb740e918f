"""Measures what a finished game's `adjusted_score` takes off its score: its luck."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from msgspec import Struct

from arena.play.component_cache import ComponentCache
from arena.play.pulse import BEAT, GAME, MOVE, SEED
from arena.play.records import Adjustment, Record, RuleBroken
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe


class Adjust(Struct, frozen=True, kw_only=True):
    """The task of adjusting games. It returns an adjustment for each of `records`."""

    game: GameEntry
    model: Recipe
    max_moves: int
    records: list[Record] = []

    def run(self, components: ComponentCache) -> list[Adjustment]:
        return list(map(self.meter(components), self.records))

    def meter(self, components: ComponentCache) -> Callable[[Record], Adjustment]:
        return _LuckMeter(components, self).measure


class _LuckMeter:
    def __init__(self, components: ComponentCache, task: Adjust) -> None:
        self._luck = components.game(task.game).members.luck
        self._model = components.get(task.model, GAME).component
        self._fingerprint, self._max_moves = task.model.fingerprint, task.max_moves
        self._pulse = components.pulse

    def measure(self, record: Record) -> Adjustment:
        """Each move has the timeout to itself, as in play."""
        assert self._luck
        self._pulse[SEED], self._pulse[BEAT] = record.seed, MOVE + GAME
        started, points, moves = time.perf_counter(), 0.0, record.decoded_actions()
        try:
            # A forfeit's score is a rule, and owes nothing to luck.
            terms = (
                ()
                if record.forfeited
                else self._luck(self._model, record.seed, moves, self._max_moves)
            )
            for term in terms:
                points += float(term)
                self._pulse[BEAT] += MOVE
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise RuleBroken(
                "crash", f"could not measure luck with this luck model: {cause}"
            ) from None
        if not math.isfinite(points):
            raise RuleBroken("illegal", f"measured a luck of {points} with this luck model")
        adjustment = Adjustment(points, time.perf_counter() - started)
        adjustment.seal = adjustment.sealed(record, self._fingerprint)
        return adjustment
