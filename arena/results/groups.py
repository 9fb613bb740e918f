"""From a comparison's stored games to estimates and bounds, with the member as the unit."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.play.games import ADJUSTED
from arena.results.outcomes import Outcomes
from arena.results.ranges import assumed_range
from arena.results.tables import Source, Table, sources_of
from arena.running.comparisons import Comparison, members_by_side
from arena.running.expressions import Bound, Measure, Term, value_of
from arena.running.runs import Run
from arena.stats import groups
from arena.stats.groups import Change, Draw, GroupScores, Lapse
from arena.stats.resampling import Array, Share, margin
from arena.store.store import Store

Statistic = Callable[[Change], Array]
Shares = Mapping[Draw | Lapse, Share]


@dataclass(frozen=True)
class _Game:
    run: Run
    members: list[list[str]]  # the ids of each side's members
    sources: list[Source]

    @classmethod
    def load(cls, store: Store, run: Run) -> _Game:
        table = Table(run.seeds, [run])
        members = [list(map(table.id_of, it)) for it in members_by_side(run.details).values()]
        return cls(run, members, sources_of(store, table, run.details.game.metrics, None))

    @functools.cached_property
    def outcomes(self) -> dict[tuple[str, str | None], Outcomes]:
        """By member and opponent, without the seeds on which every meeting is a repeat."""
        kept = np.any([each.counted for each in self.sources], axis=0)
        return {
            (id, next(iter(source.outcomes.keys() - {id}), None)): outcomes.only(kept)
            for source in self.sources
            for id, outcomes in source.outcomes.items()
        }

    def met(self, side: int) -> list[int]:
        first = self.members[side][0]
        return [at for at, ids in enumerate(self.members) if (first, ids[0]) in self.outcomes]

    def results(self, side: int, metric: str) -> Array:
        met: list[str | None] = [id for other in self.met(side) for id in self.members[other]]
        own = [[self.outcomes[id, it] for it in met or [None]] for id in self.members[side]]
        absent = np.full_like(own[0][0]["score"], math.nan)  # a metric of some other game
        return np.array([[each.metrics.get(metric, absent) for each in row] for row in own])


class GroupResults:
    """Of a comparison that has all its games. Sides and games go by their places in it."""

    def __init__(self, store: Store, comparison: Comparison) -> None:
        self._games = [_Game.load(store, run) for run in comparison.runs]
        self._parts, self._sides = comparison.design.parts, range(len(comparison.sides))
        self._scores: dict[tuple[str, bool], GroupScores] = {}
        self.main_metric = comparison.details.main_metric

    def scores(self, metric: str, normalised: bool = True) -> GroupScores:
        if (metric, normalised) not in self._scores:
            results = [
                [(game.results(side, metric) - low) / width for side in self._sides]
                for game, (low, width) in zip(
                    self._games, self._scales(metric, normalised), strict=True
                )
            ]
            met = [self._games[0].met(side) for side in self._sides]
            self._scores[metric, normalised] = GroupScores(results, met)
        return self._scores[metric, normalised]

    def outcomes(self, side: int) -> Outcomes:
        """Of all its games together, with only the figures that every game has."""
        parts = [
            Outcomes({name: it[name] for name in ("score", "moves")}, it.totals)
            for game in self._games
            for (id, _), it in game.outcomes.items()
            if id in game.members[side]
        ]
        return Outcomes.joined(parts)

    def statistic(self, measure: Measure, sides: Sequence[int]) -> Statistic:
        """Of one side, or of the differences between two. One game is in its own units."""
        scores = self.scores(measure.metric, normalised=measure.game is None)
        names = [part.name for part in self._parts]
        rows = [names.index(measure.game)] if measure.game else slice(None)
        aggregate = _aggregate(measure)

        def statistic(change: Change) -> Array:
            first, *other = (scores.table(side, change)[..., rows, :] for side in sides)
            if other and aggregate is groups.mean:  # the same, and far less work
                return aggregate(first) - aggregate(other[0])
            return aggregate(groups.differences(first, other[0]) if other else first)

        return statistic

    def shares(self, statistic: Statistic, measure: Measure, sides: Sequence[int]) -> Shares:
        """`measure` gives the units of the statistic, and `sides` are those that it is of."""
        scores = self.scores(measure.metric, normalised=measure.game is None)
        lapses = scores.lapses(sides, self._widths(measure))
        met = {*sides, *(other for side in sides for other in self._games[0].met(side))}
        draws = [it for it in scores.draws(self._shared) if it.side is None or it.side in met]
        return groups.shares_of(statistic, [*draws, *lapses])

    def interval(
        self, statistic: Statistic, measure: Measure, sides: Sequence[int], tail: float = 0.025
    ) -> tuple[float, float, float]:
        """The estimate, and its lower and upper bounds."""
        value = float(statistic(None))
        below = margin(list(self.shares(statistic, measure, sides).values()), tail)
        return value, value + below, value - below

    def ends(self, term: Term) -> tuple[float, float]:
        """A gate's term: its value, and the other end of its interval if it is a bound."""
        if isinstance(term, Measure):
            value = float(self.statistic(term, _SIDES[term.side])(None))
            return value, value
        statistic, sides = self._of_bound(term)
        _, near, far = self.interval(statistic, term.measures[0], sides, term.level)
        return near, far

    def _of_bound(self, bound: Bound) -> tuple[Statistic, list[int]]:
        parts = {each: self.statistic(each, _SIDES[each.side]) for each in bound.measures}

        def statistic(change: Change) -> Array:
            return np.asarray(
                value_of(bound.expression, {k: it(change) for k, it in parts.items()})
            )

        return statistic, sorted({side for each in bound.measures for side in _SIDES[each.side]})

    @functools.cached_property
    def _shared(self) -> list[bool]:
        """For each side, whether the same members play several games."""
        ids = (
            [id.partition("#")[0] for it in self._games for id in it.members[side]]
            for side in self._sides
        )
        return [len(set(each)) < len(each) for each in ids]

    def _scales(self, metric: str, normalised: bool) -> list[tuple[float, float]]:
        scaled = normalised and metric in ("score", ADJUSTED)
        return [(it.low, it.high - it.low) if scaled else (0.0, 1.0) for it in self._parts]

    def _widths(self, measure: Measure) -> list[float]:
        """How far one result could fall in each game."""
        widths = []
        scales = self._scales(measure.metric, normalised=measure.game is None)
        for game, (_, width) in zip(self._games, scales, strict=True):
            seen = (
                it[measure.metric] for it in game.outcomes.values() if measure.metric in it.metrics
            )
            low, high = assumed_range(game.run, measure.metric, *seen).range
            widths.append((high - low) / abs(width))
        return widths


_SIDES = {"candidate": [0], "baseline": [1], "delta": [0, 1]}


def _aggregate(measure: Measure) -> Callable[[Array], Array]:
    """Any other objective is taken of every member's mean in every game."""
    recipe = measure.recipe
    if recipe.bundled and (known := groups.AGGREGATES.get(recipe.name)):
        return functools.partial(known, **recipe.parameters) if recipe.parameters else known
    return lambda tables: np.apply_along_axis(measure, -1, groups.pooled(tables))
