"""Tests that a game's luck has mean zero, under a model that is bad on purpose."""

from __future__ import annotations

import math
import time

import numpy as np
from msgspec import Struct

from arena.hosts.faults import RuleBroken
from arena.play.component_cache import ComponentCache
from arena.play.luck import LuckMeter, MeasureLuck
from arena.play.seating import Seated, Seats
from arena.specs.recipe import Recipe

_SECONDS, _FEWEST_GAMES, _MOST_GAMES = 3.0, 64, 20_000
_ERRORS = 4.5  # A sound game fails about once in 10,000 checks, with a few seats.


class FairLuck(Struct, kw_only=True):
    """`player` plays every seat."""

    luck: MeasureLuck
    player: Recipe

    def run(self, components: ComponentCache) -> str:
        game, stop = self.luck.game, time.perf_counter() + _SECONDS
        meter, found = LuckMeter(components, self.luck), list[list[float]]()
        seats = Seats(components, game, [Seated(self.player, self.luck.limits)] * game.seats)
        while len(found) < (_MOST_GAMES if time.perf_counter() < stop else _FEWEST_GAMES):
            seed = (game.practice_seed + len(found)) % 2**game.seed_bits
            found.append(meter.measure(seats.referee.play(seed)).points)
        luck = np.array(found)
        means, errors = luck.mean(axis=0), luck.std(axis=0, ddof=1) / math.sqrt(len(luck))
        seat = int(np.argmax(abs(means) - _ERRORS * errors))
        figures = f"{means[seat]:+.3g} in {len(luck):,} games (standard error {errors[seat]:.2g})"
        if abs(means[seat]) > _ERRORS * errors[seat] + 1e-9:
            cause = "luck()" if game.luck == "own" else "its simulator's `chances`"
            raise RuleBroken(
                "illegal",
                f"gave seat {seat} a mean luck of {figures}, so --luck would be biased. Make"
                f" {cause} agree with what its episodes draw",
            )
        return f"its mean under a bad model was {figures}"
