"""The results of groups of training runs on a suite of games, and what resampling does to them.

The aggregates are those of Agarwal and others, "Deep Reinforcement Learning at the Edge of the
Statistical Precipice" (2021). Each takes tables with a row for each game and a column for each
member, under any number of leading axes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arena.stats.resampling import RESAMPLES, Array, Indices, Share, resamples
from arena.stats.ties import is_mostly_tied

_MOST_FOLDS = 64
# With no loss among n ties, Gaffke's bound allows for three. This many standard errors match that.
_UNSEEN_LOSSES = 3 / 1.645


def pooled(tables: Array) -> Array:
    return tables.reshape(*tables.shape[:-2], -1)


def mean(tables: Array) -> Array:
    return np.asarray(tables.mean(axis=(-2, -1)))


def median(tables: Array) -> Array:
    """Of the games' means; or, with one game, of the members."""
    several = tables.shape[-2] > 1
    return np.asarray(np.median(tables.mean(axis=-1) if several else pooled(tables), axis=-1))


def iqm(tables: Array) -> Array:
    """Without the lowest and the highest quarter, rounded down."""
    ordered = np.sort(pooled(tables), axis=-1)
    cut = ordered.shape[-1] // 4
    return np.asarray(ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1))


def optimality_gap(tables: Array, target: float = 1.0) -> Array:
    return mean(np.maximum(target - tables, 0))


def improvement(differences: Array) -> Array:
    return mean((1 + np.sign(differences)) / 2)


def differences(one: Array, other: Array) -> Array:
    """In each game, every member of one side less every member of the other."""
    both = one[..., :, None] - other[..., None, :]
    return both.reshape(*both.shape[:-2], -1)


AGGREGATES: dict[str, Callable[..., Array]] = {
    each.__name__: each for each in (mean, median, iqm, optimality_gap, improvement)
}


@dataclass(frozen=True)
class Draw:
    """What could have come out otherwise: the seeds, or a side's members in some games."""

    size: int
    side: int | None = None  # None for the seeds
    games: tuple[int, ...] = ()


@dataclass(frozen=True)
class Lapse:
    """A rare loss that the seeds may have missed: one seed on which a side scores `by` less."""

    side: int
    game: int
    by: float


Change = Draw | Lapse | None


class GroupScores:
    """One metric. `results[game][side]` has axes for its members, their opponents and the seeds.

    A side's opponents are the members of the sides in `met[side]`, in order. Sides that played
    apart met none, and have one column there. An `unpaired` side has seeds of its own.
    """

    def __init__(
        self,
        results: Sequence[Sequence[Array]],
        met: Sequence[Sequence[int]] | None = None,
        unpaired: Sequence[bool] = (),
    ) -> None:
        self._results = results
        self.met = met or [()] * len(results[0])
        self.members = [len(each) for each in results[0]]
        self.unpaired = list(unpaired) or [False] * len(self.members)
        first = self.unpaired.index(False) if False in self.unpaired else 0
        self.seeds = [game[first].shape[-1] for game in results]
        # Seeds are resampled in folds, by their place in the cohort, for all games together.
        self.folds = min(*self.seeds, _MOST_FOLDS)

    def seeds_of(self, side: int) -> list[float]:
        """In each game. An unpaired group has only its members' means, which count as exact."""
        is_exact = self.unpaired[side] and self.members[side] > 1
        return [math.inf if is_exact else game[side].shape[-1] for game in self._results]

    def draws(self, shared: Sequence[bool] = ()) -> list[Draw]:
        """A side whose members are `shared` by the games has one draw of them for all."""
        games, found = range(len(self._results)), [Draw(self.folds)]
        for side, size in enumerate(self.members):
            groups = [tuple(games)] if shared and shared[side] else [(game,) for game in games]
            found += [Draw(size, side, each) for each in groups if size > 1]
        return found

    def lapses(self, sides: Sequence[int], widths: Sequence[float]) -> list[Lapse]:
        """For each game in which these sides' difference mostly ties, or a lone side's result."""
        found = []
        for game, (results, width) in enumerate(zip(self._results, widths, strict=True)):
            first, *rest = (results[side].mean(axis=(0, 1)) for side in sides)
            if is_mostly_tied(first - rest[0] if rest else first):
                found.append(Lapse(sides[0], game, width))
        return found

    def table(self, side: int, change: Change = None) -> Array:
        """Each member's mean in each game. Under a draw, a table for each resample."""
        table = self._tables[side]
        if isinstance(change, Lapse) and change.side == side:
            table = table.copy()
            table[change.game] -= change.by / self.seeds[change.game]
        if not isinstance(change, Draw):
            return table
        tables, drawn = np.tile(table, (RESAMPLES, 1, 1)), resamples(change.size)
        if change.side is None:
            for game, (sums, counts) in enumerate(self.folded[side]):
                tables[:, game] = sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1)[:, None]
        for game in change.games:
            if change.side == side:
                tables[:, game] = table[game][drawn]
            elif change.side is not None and change.side in self.met[side]:
                tables[:, game] += self._other_opponents(side, game, change.side, drawn)
        return tables

    def against(self, side: int, other: int) -> Array:
        """The mean results, by game, member and member of the other side."""
        met = list(self.met[side])
        start = sum(self.members[each] for each in met[: met.index(other)])
        columns = slice(start, start + self.members[other])
        return np.array([game[side][:, columns].mean(axis=2) for game in self._results])

    @cached_property
    def _weights(self) -> list[Array]:
        """Of each opponent, so that every side that was met counts alike."""
        sizes = ([self.members[other] for other in met] or [1] for met in self.met)
        return [np.repeat(1 / np.array(each) / len(each), each) for each in sizes]

    @cached_property
    def by_seed(self) -> list[list[Array]]:
        return [
            [np.einsum("mks,k->ms", game[side], weights) for game in self._results]
            for side, weights in enumerate(self._weights)
        ]

    @cached_property
    def _tables(self) -> list[Array]:
        return [np.array([game.mean(axis=1) for game in side]) for side in self.by_seed]

    @cached_property
    def folded(self) -> list[list[tuple[Array, Array]]]:
        def folded(results: Array, unpaired: bool) -> tuple[Array, Array]:
            count = min(results.shape[1], _MOST_FOLDS) if unpaired else self.folds
            # Unpaired scores are in no order of their own, so each fold takes a random share.
            order = (
                np.random.RandomState(0).permutation(results.shape[1]) if unpaired else slice(None)
            )
            folds = np.array_split(results[:, order], count, axis=1)
            sizes = np.array([each.shape[1] for each in folds], float)
            return np.array([each.sum(axis=1) for each in folds]), sizes

        return [
            [folded(it, own) for it in side]
            for side, own in zip(self.by_seed, self.unpaired, strict=True)
        ]

    def _other_opponents(self, side: int, game: int, other: int, drawn: Indices) -> Array:
        """What each member would gain against a resample of another side's members."""
        against = self.against(side, other)[game]
        return np.asarray(
            (against.T[drawn].mean(axis=1) - against.mean(axis=1)) / len(self.met[side])
        )


def shares_of(
    statistic: Callable[[Change], Array], changes: Sequence[Draw | Lapse]
) -> Mapping[Draw | Lapse, Share]:
    """If it is about members, and none of them differ, they show nothing of the next one."""
    value, shares = float(statistic(None)), dict[Draw | Lapse, Share]()
    for change in changes:
        if isinstance(change, Draw):
            shares[change] = Share.of(np.resize(statistic(change), RESAMPLES), change.size)
        else:
            lost = _UNSEEN_LOSSES * (float(statistic(change)) - value)
            shares[change] = Share(lost**2, math.inf)
    members = [it for key, it in shares.items() if isinstance(key, Draw) and key.side is not None]
    if members and not any(each.variance for each in members):
        return {key: Share(math.nan, 1) for key in shares}
    return shares


def ratings(results: Array, met: Sequence[Sequence[int]], games: int) -> Array:
    """Bradley and Terry's, in Elo and centred on zero, from each side's mean result.

    That is enough where every pairing has so many `games`. One virtual draw keeps a sweep finite.
    """
    size = len(met)
    pairings = np.array([[other in own for other in range(size)] for own in met], float)
    points = (games * results + 0.5) / (games + 1) * pairings.sum(axis=1)
    # The results at the ends of an interval may be ones that no games could give together.
    found, widest = np.zeros(results.shape), size * math.log(2 * games + 1)
    for _ in range(200):  # Newton's method, with steps held to a safe length
        expected = pairings / (1 + np.exp(found[..., None, :] - found[..., :, None]))
        weights = expected * (1 - expected)
        information = np.eye(size) * weights.sum(axis=-1, keepdims=True) - weights
        gaps = points - expected.sum(axis=-1)
        gaps -= gaps.mean(axis=-1, keepdims=True)
        step = np.linalg.solve(information + 1 / size + 1e-9 * np.eye(size), gaps[..., None])[
            ..., 0
        ]
        step /= np.maximum(1, np.abs(step).max(axis=-1, keepdims=True))
        found, before = np.clip(found + step, -widest, widest), found
        if np.abs(found - before).max() < 1e-11:
            break
    return found.round(12) * 400 / math.log(10)
