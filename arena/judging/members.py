"""Estimates for groups and suites, in which the member is the unit of evidence."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from arena.gates.expressions import Bound, Measure, Term, value_of
from arena.gates.gate import Gate, GateResult
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.judging.ranges import assumed_range
from arena.judging.scoring import largest_group
from arena.play.games import ADJUSTED
from arena.stats import groups
from arena.stats.groups import Change, Draw, GroupScores, Lapse
from arena.stats.ranking import ALPHA, Ranking
from arena.stats.resampling import Array, Share, margin

Statistic = Callable[[Change], Array]
Shares = Mapping[Draw | Lapse, Share]

_RESULT = "result of a meeting"  # from 0 to 1, as a rating takes it
_SIDES = {"": [0], "candidate": [0], "baseline": [1], "delta": [0, 1]}


class ByMembers:
    """Its outcomes must be whole. Sides go by their places in `ids`, and games by the design's."""

    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes, self._parts = outcomes, outcomes.design.parts
        own = {id for each in outcomes.meetings for id in each.blocks}
        self.ids = [id for id in outcomes.sides if id in own]
        self._places = dict(zip(outcomes.sides, outcomes.design.first.members, strict=True))
        self._meetings = {
            (each.game, place, next((it for it in each.places.values() if it != place), None)): each
            for each in outcomes.meetings
            for place in each.places.values()
        }
        self._pairs = {
            pair for it in outcomes.meetings for pair in itertools.permutations(it.places, 2)
        }
        self._scores: dict[tuple[str, bool], GroupScores] = {}

    @functools.cached_property
    def _all_ids(self) -> list[str]:
        """With those that are there only as opponents last."""
        return list(
            dict.fromkeys([*self.ids, *(id for pair in sorted(self._pairs) for id in pair)])
        )

    @functools.cached_property
    def _met(self) -> list[list[int]]:
        ids = self._all_ids
        return [[at for at, other in enumerate(ids) if (id, other) in self._pairs] for id in ids]

    def value(self, measure: Measure, id: str) -> float:
        return float(self.statistic(measure, [self.ids.index(id)])(None))

    def judge(self, gate: Gate) -> GateResult:
        return gate.decide(self._ends)

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        if by is None and set(linked := self._linked()) != set(self.ids):
            return ByMembers(self._outcomes.among(linked)).rank(None) if linked else ([], None)
        sides = range(len(self.ids))
        statistics = [self.statistic(by, [it]) if by else self._rating(it) for it in sides]
        values, lower, upper = np.array([self.interval(statistics[it], by, [it]) for it in sides]).T
        pairs, table = list(itertools.combinations(sides, 2)), np.zeros((3, len(sides), len(sides)))
        for pair in pairs:
            one, other = sorted(pair, key=lambda side: -values[side] * (by.sign if by else 1))
            difference = functools.partial(_difference, statistics[one], statistics[other])
            value, low, high = self.interval(difference, by, [one, other], ALPHA / 2 / len(pairs))
            table[:, one, other], table[:, other, one] = (value, low, high), (-value, -high, -low)
        return self.ids, Ranking(values, lower, upper, *table)

    def scores(self, metric: str, normalised: bool = True) -> GroupScores:
        if (metric, normalised) not in self._scores:
            results = [
                [(self._results(game, id, metric) - low) / width for id in self._all_ids]
                for game, (low, width) in enumerate(self._scales(metric, normalised))
            ]
            self._scores[metric, normalised] = GroupScores(results, self._met)
        return self._scores[metric, normalised]

    def statistic(self, measure: Measure, sides: Sequence[int]) -> Statistic:
        """Of one side, or of the differences between two. One game is in its own units."""
        scores = self.scores(measure.metric, normalised=measure.game is None)
        names = [part.key for part in self._parts]
        rows = [names.index(measure.game)] if measure.game else slice(None)
        aggregate = _aggregate(measure)

        def statistic(change: Change) -> Array:
            first, *other = (scores.table(side, change)[..., rows, :] for side in sides)
            if other and aggregate is groups.mean:  # the same, and far less work
                return aggregate(first) - aggregate(other[0])
            return aggregate(groups.differences(first, other[0]) if other else first)

        return statistic

    def shares(self, statistic: Statistic, measure: Measure | None, sides: Sequence[int]) -> Shares:
        """`measure` gives the units of the statistic, and `sides` are those that it is of."""
        if measure is None:  # Every side's members bear on a rating.
            return groups.shares_of(statistic, self.scores(_RESULT).draws(self._shared))
        scores = self.scores(measure.metric, normalised=measure.game is None)
        lapses = scores.lapses(sides, self._widths(measure))
        met = {*sides, *(other for side in sides for other in self._met[side])}
        draws = [it for it in scores.draws(self._shared) if it.side is None or it.side in met]
        return groups.shares_of(statistic, [*draws, *lapses])

    def interval(
        self,
        statistic: Statistic,
        measure: Measure | None,
        sides: Sequence[int],
        tail: float = ALPHA / 2,
    ) -> tuple[float, float, float]:
        """The estimate, and its lower and upper bounds."""
        value = float(statistic(None))
        below = margin(list(self.shares(statistic, measure, sides).values()), tail)
        return value, value + below, value - below

    def _ends(self, term: Term) -> tuple[float, float]:
        """A gate's term: its value, and the other end of its interval if it is a bound."""
        if isinstance(term, Measure):
            value = float(self.statistic(term, _SIDES[term.side])(None))
            return value, value
        statistic, sides = self._of_bound(term)
        # Fresh seeds do not make fresh members, so the choice among groups still counts.
        tail = min(term.level, 1 - term.level) / self._outcomes.design.chosen_from
        level = tail if term.level < 0.5 else 1 - tail
        _, near, far = self.interval(statistic, term.measures[0], sides, level)
        return near, far

    def _of_bound(self, bound: Bound) -> tuple[Statistic, list[int]]:
        parts = {each: self.statistic(each, _SIDES[each.side]) for each in bound.measures}

        def statistic(change: Change) -> Array:
            values = {measure: each(change) for measure, each in parts.items()}
            return np.asarray(value_of(bound.expression, values))

        return statistic, sorted({side for each in bound.measures for side in _SIDES[each.side]})

    def _linked(self) -> list[str]:
        return largest_group(sorted(self._pairs))

    def _rating(self, side: int) -> Statistic:
        return lambda change: self._ratings(change)[..., side]

    @functools.cached_property
    def _ratings(self) -> Statistic:
        scores = self.scores(_RESULT)
        games = 2 * sum(scores.seeds) * min(scores.members) ** 2

        def ratings(change: Change) -> Array:
            means = [groups.mean(scores.table(side, change)) for side in range(len(self.ids))]
            return groups.ratings(np.stack(means, axis=-1), self._met, games)

        return functools.cache(ratings)

    def _results(self, game: int, id: str, metric: str) -> Array:
        """By member, opponent and seed."""
        met = (self._all_ids[side] for side in self._met[self._all_ids.index(id)])
        opponents: list[int | None] = [place for other in met for place in self._places[other]]
        return np.array(
            [
                [_sample(self._meetings[game, own, it], id, metric) for it in opponents or [None]]
                for own in self._places[id]
            ]
        )

    @functools.cached_property
    def _shared(self) -> list[bool]:
        """For each side, whether the same members play several games."""
        members = (
            [part.sides[place].fingerprint for part in self._parts for place in self._places[id]]
            for id in self._all_ids
        )
        return [len(set(each)) < len(each) for each in members]

    def _scales(self, metric: str, normalised: bool) -> list[tuple[float, float]]:
        scaled = normalised and metric in ("score", ADJUSTED)
        return [(it.low, it.high - it.low) if scaled else (0.0, 1.0) for it in self._parts]

    def _widths(self, measure: Measure) -> list[float]:
        """How far one result could fall in each game."""
        widths, metric = [], measure.metric
        for game, (_, width) in enumerate(self._scales(metric, normalised=measure.game is None)):
            own = (each for each in self._outcomes.meetings if each.game == game)
            seen = (_sample(each, id, metric) for each in own for id in each.blocks)
            low, high = assumed_range(self._parts[game], metric, *seen).range
            widths.append((high - low) / abs(width))
        return widths


def _sample(meeting: MeetingOutcomes, id: str, metric: str) -> Array:
    """NaN for a metric of some other game, and for a side that is there only as an opponent."""
    if metric == _RESULT:
        own, other = (_sample(meeting, it, "score") for it in sorted(meeting.places, key=id.__ne__))
        return (1 + own - other) / 2
    if id in meeting.blocks and metric in meeting.blocks[id].metrics:
        return meeting.blocks[id][metric][meeting.counted]
    return np.full(meeting.counted.sum(), math.nan)


def _difference(one: Statistic, other: Statistic, change: Change) -> Array:
    return one(change) - other(change)


def _aggregate(measure: Measure) -> Callable[[Array], Array]:
    """Any other objective is taken of every member's mean in every game."""
    recipe = measure.recipe
    if recipe.bundled and (known := groups.AGGREGATES.get(recipe.name)):
        return functools.partial(known, **recipe.parameters) if recipe.parameters else known
    return lambda tables: np.apply_along_axis(measure, -1, groups.pooled(tables))
