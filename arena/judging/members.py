"""Estimates for groups and suites, in which the member is the unit of evidence."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from arena.gates.expressions import Bound, Measure, Term, value_of
from arena.gates.gate import Assumed, Gate, GateResult
from arena.judging.bounding import bound_of
from arena.judging.meetings import largest_group
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.judging.ranges import assumed_range
from arena.judging.tally import METHOD
from arena.play.games import ADJUSTED
from arena.stats import groups
from arena.stats.groups import Change, GroupScores
from arena.stats.level import Level
from arena.stats.members import HALF_UNSEEN, Reweighing
from arena.stats.ranking import Ranking, tails_for
from arena.stats.resampling import Array, margin
from arena.stats.unseen import draws_for, tail_of, weighted

Statistic = Callable[[Change], Array]

_RESULT = "result of a meeting"  # from 0 to 1, as a rating takes it
_BY_RANK = ("improvement", "quantile", "median")
_SIDES = {"": [0], "candidate": [0], "baseline": [1], "delta": [0, 1]}


class ByMembers:
    """Its outcomes must be whole. Sides go by their places in `ids`, and games by the design's."""

    def __init__(
        self, outcomes: Outcomes, method: int = METHOD, level: Level | None = None
    ) -> None:
        self._method, self._level = method, level or Level()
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
        self._replicas: dict[object, tuple[Array, Array]] = {}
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

    @functools.cached_property
    def _unpaired(self) -> list[bool]:
        ids = {id for each in self._outcomes.meetings if each.unpaired for id in each.places}
        return [id in ids for id in self._all_ids]

    def value(self, measure: Measure, id: str) -> float:
        return float(self.statistic(measure, [self.ids.index(id)])(None))

    def judge(self, gate: Gate) -> GateResult:
        bounded = {
            it.metric for term in gate.terms if isinstance(term, Bound) for it in term.measures
        }
        ranges = ((metric, it) for metric in sorted(bounded) for it in self._assumed(metric))
        return replace(
            gate.decide(self._ends),
            assumed=dict(sorted(ranges, key=lambda it: it[1].source == "seen")),
        )

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        if by is None and set(linked := self._linked()) != set(self.ids):
            rest = self._outcomes.among(linked)
            return ByMembers(rest, level=self._level).rank(None) if linked else ([], None)
        sides = range(len(self.ids))
        if by is None:
            values, ends = self._ratings()
        else:
            values = np.array([self.value(by, id) for id in self.ids])
            ends = [sorted(self.replicas(by, [side]), key=np.mean) for side in sides]
        own, each = tails_for(len(sides), Level(self._level.share))
        lower, upper = np.array(
            [(tail_of(low, own), tail_of(high, 1 - own)) for low, high in ends]
        ).T
        below = np.array([[tail_of(low - high, each) for _, high in ends] for low, _ in ends])
        np.fill_diagonal(below, 0)
        return self.ids, Ranking(
            values, lower, upper, np.subtract.outer(values, values), below, -below.T
        )

    def interval(
        self, measure: Measure, sides: Sequence[int], tail: float, stretch: float | None = None
    ) -> tuple[float, float]:
        replicas = {measure: self.replicas(measure, sides, stretch)}
        lower, upper = (bound_of(measure, replicas, self._quantile(it)) for it in (tail, 1 - tail))
        return lower, upper

    def replicas(
        self, measure: Measure, sides: Sequence[int], stretch: float | None = None
    ) -> tuple[Array, Array]:
        """Under random weights, with the unseen results against the first side, and then for it."""
        if (key := (measure, measure.game, *sides, stretch)) not in self._replicas:
            self._replicas[key] = (
                self._reweighed(measure, sides, 0, stretch),
                self._reweighed(measure, sides, 1, stretch),
            )
        return self._replicas[key]

    def scores(self, metric: str, normalised: bool = True) -> GroupScores:
        if (metric, normalised) not in self._scores:
            results = [
                [(self._results(game, id, metric) - low) / width for id in self._all_ids]
                for game, (low, width) in enumerate(self._scales(metric, normalised))
            ]
            self._scores[metric, normalised] = GroupScores(results, self._met, self._unpaired)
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

    def _ends(self, term: Term) -> tuple[float, float]:
        """A gate's term: its value, and the other end of its interval if it is a bound."""
        if isinstance(term, Measure):
            value = float(self.statistic(term, _SIDES[term.side])(None))
            return value, value
        quantile = self._quantile(term.level)
        if not (term.by_range and self._method > 2):
            return self._student_ends(term, self._level.quantile(term.level))
        replicas = {each: self.replicas(each, _SIDES[each.side]) for each in term.measures}
        return bound_of(term.expression, replicas, quantile), bound_of(
            term.expression, replicas, 1 - quantile
        )

    def _quantile(self, nominal: float) -> float:
        """Watching gives no further looks at the members, so it widens only the seeds' error."""
        return Level(self._level.share).quantile(nominal)

    def _student_ends(self, bound: Bound, quantile: float) -> tuple[float, float]:
        parts = {each: self.statistic(each, _SIDES[each.side]) for each in bound.measures}

        def statistic(change: Change) -> Array:
            values = {measure: each(change) for measure, each in parts.items()}
            return np.asarray(value_of(bound.expression, values))

        first, sides = bound.measures[0], sorted({it for each in parts for it in _SIDES[each.side]})
        scores = self.scores(first.metric, normalised=first.game is None)
        widths = np.abs(np.subtract(*self.limits(first.metric, first.game is None))).tolist()
        met = {*sides, *(other for side in sides for other in self._met[side])}
        draws = [it for it in scores.draws(self.shared) if it.side is None or it.side in met]
        shares = groups.shares_of(statistic, [*draws, *scores.lapses(sides, widths)])
        value, step = float(statistic(None)), margin(list(shares.values()), quantile)
        return value + step, value - step

    def _reweighed(
        self, measure: Measure, sides: Sequence[int], end: int, stretch: float | None
    ) -> Array:
        name, normalised = measure.recipe.name, measure.game is None
        scores, limits = (
            self.scores(measure.metric, normalised),
            self.limits(measure.metric, normalised),
        )
        by_rank = name in _BY_RANK and sum(scores.members[each] > 1 for each in sides) == 2
        rows = [[it.key for it in self._parts].index(measure.game)] if measure.game else slice(None)
        (values, weights), *other = (
            tuple(
                it[:, rows]
                for it in self._reweighing(stretch).of(
                    scores, side, limits[end ^ at], HALF_UNSEEN if by_rank else 1
                )
            )
            for at, side in enumerate(sides)
        )
        if (
            min(min(scores.seeds_of(side)) for side in sides) < 2
            or (limits[0] == limits[1])[rows].all()
        ):
            return np.full(len(values), math.nan)
        if name == "mean" or (name == "median" and values.shape[1] > 1):
            means = (values * weights).sum(axis=-1) - sum(
                (it * own).sum(axis=-1) for it, own in other
            )
            return np.asarray((np.mean if name == "mean" else np.median)(means, axis=-1))
        for theirs, own in other:
            values = groups.differences(values, theirs)
            weights = (weights[..., :, None] * own[..., None, :]).reshape(values.shape)
        values, weights = groups.pooled(values), groups.pooled(weights) / values.shape[1]
        result = weighted(measure.function)(values, weights)
        return np.where(np.isnan(values).any(axis=-1), math.nan, result)

    def _reweighing(self, stretch: float | None = None) -> Reweighing:
        design, order = self._outcomes.design, list(self._outcomes.sides)
        streams = [int(design.fingerprint_of(order.index(id))[:7], 16) + 2 for id in self._all_ids]
        cells = len(self._parts) * (1 + max(map(len, self._places.values()))) ** 2
        return Reweighing(
            streams,
            self.shared,
            draws_for(4 * cells),
            self._level.stretch if stretch is None else stretch,
        )

    def _linked(self) -> list[str]:
        return largest_group(sorted(self._pairs))

    def _ratings(self) -> tuple[Array, list[list[Array]]]:
        """With each one's replicas: where what is unseen goes against that side, and for it."""
        scores, sides = self.scores(_RESULT), range(len(self.ids))
        games, reweighing = 2 * sum(scores.seeds) * min(scores.members) ** 2, self._reweighing()

        def results(limit: int) -> Array:
            own = (reweighing.of(scores, it, np.full(len(self._parts), limit), 1) for it in sides)
            return np.stack(
                [(values * weights).sum(axis=-1).mean(axis=-1) for values, weights in own], axis=-1
            )

        def rating(side: int, own: Array, others: Array) -> Array:
            return groups.ratings(np.where(np.equal(sides, side), own, others), self._met, games)[
                :, side
            ]

        low, high, means = (
            results(0),
            results(1),
            np.array([scores.table(it).mean() for it in sides]),
        )
        ends = [[rating(side, low, high), rating(side, high, low)] for side in sides]
        return groups.ratings(means, self._met, games), ends

    def _results(self, game: int, id: str, metric: str) -> Array:
        """By member, opponent and seed."""
        met = (self._all_ids[side] for side in self._met[self._all_ids.index(id)])
        opponents: list[int | None] = [place for other in met for place in self._places[other]]
        samples = [
            [_sample(self._meetings[game, own, it], id, metric) for it in opponents or [None]]
            for own in self._places[id]
        ]
        if samples[1:] and self._unpaired[self._all_ids.index(id)]:
            # Each member had seeds of its own, so their chance is part of how the members differ.
            return np.array([np.mean(each) for each in samples])[:, None, None]
        return np.array(samples)

    @functools.cached_property
    def shared(self) -> list[bool]:
        """For each side, whether the same members play several games."""
        members = (
            [part.sides[place].fingerprint for part in self._parts for place in self._places[id]]
            for id in self._all_ids
        )
        return [len(set(each)) < len(each) for each in members]

    def _scales(self, metric: str, normalised: bool) -> list[tuple[float, float]]:
        scaled = normalised and metric in ("score", ADJUSTED)
        return [(it.low, it.high - it.low) if scaled else (0.0, 1.0) for it in self._parts]

    def _assumed(self, metric: str) -> list[Assumed]:
        """The range of one result in each game, in its own units."""
        found = []
        for game, part in enumerate(self._parts):
            own = (each for each in self._outcomes.meetings if each.game == game)
            seen = (_sample(each, id, metric) for each in own for id in each.blocks)
            found.append(assumed_range(part, metric, *seen))
        return found

    def limits(self, metric: str, normalised: bool) -> Array:
        """The lowest of each game, and then the highest."""
        lows, widths = np.array(self._scales(metric, normalised)).T
        return np.asarray(
            (np.array([each.range for each in self._assumed(metric)]).T - lows) / widths
        )


def _sample(meeting: MeetingOutcomes, id: str, metric: str) -> Array:
    """NaN for a metric of some other game, and for a side that is there only as an opponent."""
    if metric == _RESULT:
        own, other = (_sample(meeting, it, "score") for it in sorted(meeting.places, key=id.__ne__))
        return (1 + own - other) / 2
    if id in meeting.blocks and metric in meeting.blocks[id].metrics:
        return meeting.blocks[id][metric][meeting.counted]
    return np.full(meeting.counted.sum(), math.nan)


def _aggregate(measure: Measure) -> Callable[[Array], Array]:
    """Any other objective is taken of every member's mean in every game."""
    recipe = measure.recipe
    if recipe.bundled and (known := groups.AGGREGATES.get(recipe.name)):
        return functools.partial(known, **recipe.parameters) if recipe.parameters else known
    return lambda tables: np.apply_along_axis(measure, -1, groups.pooled(tables))
