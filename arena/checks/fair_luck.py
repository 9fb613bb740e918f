"""Tests that a game's luck has mean zero, under a model that is bad on purpose."""

from __future__ import annotations

import math
import time

import numpy as np
from msgspec import Struct

from arena.checks.simulator import moves_simulated
from arena.hosts.faults import RuleBroken
from arena.play.component_cache import ComponentCache
from arena.play.luck import LuckMeter, MeasureLuck
from arena.play.records import Limits
from arena.play.seating import Seated, Seats
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe
from arena.specs.resolve import Resolver

CRUDE_MODEL = "rollouts(steps=400)"
_FEWEST_GAMES, _MOST_GAMES, _FOLLOWED_GAMES, _MOST_MOVES = 32, 20_000, 8, 500
_ERRORS = 4.5  # A sound game fails about once in 10,000 checks, with a few seats.
_UNSEEN = 10  # times the range of scores, for rare luck that these games may have missed


class FairLuck(Struct, kw_only=True):
    """`player` plays every seat, for about so many seconds."""

    luck: MeasureLuck
    player: Recipe
    seconds: float

    @classmethod
    def of(cls, resolver: Resolver, game: GameEntry, model: str, seconds: float) -> FairLuck:
        luck = MeasureLuck(
            game=game,
            model=resolver.resolve("evaluator", model),
            limits=Limits(min(_MOST_MOVES, game.max_moves)),
            stating=(None,) * game.seats,
        )
        return cls(luck=luck, player=resolver.resolve("policy", "random"), seconds=seconds)

    def run(self, components: ComponentCache) -> str:
        game, stop = self.luck.game, time.perf_counter() + self.seconds
        meter, found, scores = LuckMeter(components, self.luck), list[list[float]](), [0.0]
        seats = Seats(components, game, [Seated(self.player, self.luck.limits)] * game.seats)
        while len(found) < (_MOST_GAMES if time.perf_counter() < stop else _FEWEST_GAMES):
            record = seats.referee.play((game.practice_seed + len(found)) % 2**game.seed_bits)
            if len(found) < _FOLLOWED_GAMES and game.luck != "own":
                moves_simulated(components.game(game), record)
            found.append(meter.measure(record).points)
            scores += record.scores
        luck = np.array(found)
        means, errors = luck.mean(axis=0), luck.std(axis=0, ddof=1) / math.sqrt(len(luck))
        allowed = _ERRORS * errors + _UNSEEN * np.ptp(game.score_range or scores) / len(luck)
        seat = int(np.argmax(abs(means) - allowed))
        figures = f"{means[seat]:+.3g} in {len(luck):,} games (standard error {errors[seat]:.2g})"
        if abs(means[seat]) > allowed[seat] + 1e-9:
            cause = "luck()" if game.luck == "own" else "its simulator's `chances`"
            raise RuleBroken(
                "illegal",
                f"gave seat {seat} a mean luck of {figures}, so --luck would be biased. Make"
                f" {cause} agree with what its episodes draw",
            )
        return f"its mean under a bad model was {figures}"
