"""Reweighs the members of groups, and their seeds, with one more of each that was not seen."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from arena.stats.groups import GroupScores
from arena.stats.resampling import Array

# Two groups each have an unseen run. Where they are compared by rank, these weigh as one together.
HALF_UNSEEN = math.sqrt(2) - 1


class Reweighing:
    """The weights are the same for every metric. `streams` give each side's, whatever its place.

    A side whose members are `shared` by the games has one draw of them for all. `stretch` widens
    the seeds' part of the error, and none leaves it out.
    """

    def __init__(
        self, streams: Sequence[int], shared: Sequence[bool], draws: int, stretch: float = 1.0
    ) -> None:
        self._streams, self._shared, self._draws, self._stretch = streams, shared, draws, stretch

    def of(
        self, scores: GroupScores, side: int, limits: Array, unseen: float
    ) -> tuple[Array, Array]:
        """Values and weights, by draw, game and member. `limits` are of each game's unseen results.

        Unseen results thin out as the error does, with the root of the number of games.
        """
        table, games = self._table(scores, side), len(limits)
        lapse = self._stretch * self._gamma(0, 1 / math.sqrt(games), (games,))
        table += (lapse / (lapse + scores.seeds_of(side)))[..., None] * (limits[:, None] - table)
        if scores.members[side] == 1:
            return table, np.ones(table.shape)
        draws = 1 if self._shared[side] else games
        extra = self._gamma(self._streams[side] + 1, unseen / math.sqrt(draws), (draws, 1))
        weights = np.concatenate([self._members(scores, side), extra], axis=-1)
        values = np.concatenate(
            [table, np.broadcast_to(limits[:, None], (*table.shape[:2], 1))], axis=-1
        )
        return values, np.broadcast_to(weights / weights.sum(axis=-1, keepdims=True), values.shape)

    def _table(self, scores: GroupScores, side: int) -> Array:
        """Each member's mean in each game, on reweighed seeds and against reweighed opponents."""
        plain, means = scores.table(side), []
        for game, (sums, counts) in enumerate(scores.folded[side]):
            stream = self._streams[side] + 2 + game if scores.unpaired[side] else 1
            seeds = self._gamma(stream, 1.0, (len(counts),))
            means.append(seeds @ sums / (seeds @ counts)[:, None])
        table = plain + self._stretch * (np.stack(means, axis=1) - plain)
        for other in (each for each in scores.met[side] if scores.members[each] > 1):
            weights = self._members(scores, other)
            change = weights / weights.sum(axis=-1, keepdims=True) - 1 / scores.members[other]
            table += (scores.against(side, other) @ change[..., None])[..., 0] / len(
                scores.met[side]
            )
        return np.asarray(table)

    def _members(self, scores: GroupScores, side: int) -> Array:
        draws = 1 if self._shared[side] else len(scores.seeds)
        return self._gamma(self._streams[side], 1.0, (draws, scores.members[side]))

    def _gamma(self, stream: int, shape: float, size: tuple[int, ...]) -> Array:
        return _gammas(stream, shape, (self._draws, *size))


@functools.lru_cache(maxsize=32)
def _gammas(stream: int, shape: float, size: tuple[int, ...]) -> Array:
    return np.random.RandomState(stream).standard_gamma(shape, size)
