"""Whether a comparison needs more training runs, or more games of those that it has."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np
from msgspec import Struct

from arena.errors import InputError
from arena.gates.expressions import Measure, finite
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.planner import Pilot, charges_a_block, check_power, next_error_rate
from arena.stats.elo import lead_of
from arena.stats.groups import pooled
from arena.stats.members import HALF_UNSEEN
from arena.stats.resampling import Array

_MOST_MEMBERS, _MOST_TIMES = 64, 1_000
_TRIALS, _FEWEST_TRIALS, _DRAWS, _CELLS = 400, 30, 400, 2**24


class GroupSizing(Struct, frozen=True, kw_only=True):
    """Effects are differences in the mean, which in a suite is of normalised scores."""

    pilot: str
    power: float
    error_rate: float  # of the test that it plans for
    members: int  # of the smaller group; 1 if there are no groups
    seeds: int
    smallest_effect: float | None  # that the pilot's own size can see; None with too few runs
    with_twice_the_members: float | None
    with_twice_the_seeds: float | None
    with_endless_seeds: float | None
    advice: Literal["members", "seeds"]  # which to double
    effect: float | None
    members_needed: int | None  # to see `effect` on as many seeds; None if no number would do
    seeds_needed: int | None  # the same, with as many members
    charges: dict[str, float]  # of a match of these members, on `seeds_needed` or else `seeds`


@dataclass(frozen=True)
class _Spreads:
    """Of the difference between two sides, at the pilot's size."""

    members: list[int]  # this and the next three are for each side
    between: list[float]  # the variance of a member's mean that no seeds would remove
    within: list[float]  # the rest of it
    shared: list[bool]  # whether the same members play every game
    seeds: float  # the variance that all members share
    lapse: float  # what one unseen seed in each game would take off
    games: int

    def smallest_effect(self, power: float, tail: float, members: float, seeds: float) -> float:
        """With so many times the members and the seeds, by simulating the default gate."""
        random, games = np.random.RandomState(0), self.games
        sizes = [round(each * members) if each > 1 else 1 for each in self.members]
        trials = max(_FEWEST_TRIALS, min(_TRIALS, _CELLS // (_DRAWS * games * math.prod(sizes))))
        unseen, sides = HALF_UNSEEN if min(sizes) > 1 else 1, []
        for size, between, within, shared in zip(
            sizes, self.between, self.within, self.shared, strict=True
        ):
            own = 1 if shared else games
            means = random.normal(0, math.sqrt(between + within / seeds), (trials, own, size)) * (
                size > 1
            )
            weights = random.standard_exponential((_DRAWS, own, size))
            extra = random.standard_gamma(unseen / math.sqrt(own), (_DRAWS, own, 1)) * (size > 1)
            sides.append((means, weights / (weights.sum(axis=-1, keepdims=True) + extra)))
        (one, own_weights), (other, other_weights) = sides
        leads = pooled(one[..., :, None] - other[..., None, :]).reshape(trials, -1)
        weights = (own_weights[..., :, None] * other_weights[..., None, :]).reshape(_DRAWS, -1)
        weights /= leads.shape[1] / math.prod(sizes)
        error = math.sqrt(self.seeds / seeds)
        lapses = (
            self.lapse
            / seeds
            * random.standard_gamma(1 / math.sqrt(games), (_DRAWS, games)).mean(axis=1)
        )
        doubts, needed = lapses + random.normal(0, error, _DRAWS), []
        for lead in leads:
            # The gain at which, under each weighting, more than half of all pairs are won.
            order = np.argsort(-lead)
            median = (weights[:, order].cumsum(axis=1) <= 0.5).sum(axis=1)
            gains = doubts - np.append(lead[order], -math.inf)[median]
            needed.append(np.quantile(gains, 1 - tail, method="higher") + random.normal(0, error))
        return float(np.quantile(needed, power, method="higher"))


def size_groups(
    outcomes: Outcomes, pair: Sequence[str], mean: Measure, effect: float | str | None, power: float
) -> GroupSizing:
    """For a match between these two sides."""
    check_power(power)
    tail = next_error_rate(outcomes.runs[0])
    members, name = ByMembers(outcomes), outcomes.runs[0].row.name
    sides, scores = [members.ids.index(id) for id in pair], members.scores(mean.metric)
    spreads = _spreads(members, sides, mean.metric, name)
    pilot = Pilot(spread=1, baseline_mean=float(scores.table(sides[1]).mean()))
    amount, seeds = None if effect is None else pilot.amount(effect), min(scores.seeds)

    if amount and amount > 1 and all(it.game.scoring == "outcome" for it in outcomes.design.parts):
        raise InputError(
            f"For groups, an effect is a difference in score, where a win is 1, and not {amount:g}"
            f" Elo. That would be --effect {lead_of(amount):.2g}."
        )

    def seen(members: float = 1, seeds: float = 1) -> float:
        return spreads.smallest_effect(power, tail, members, seeds)

    fewest = min((each for each in spreads.members if each > 1), default=1)
    grouped = fewest > 1
    needed = _needed(lambda it: seen(seeds=it), seeds, _MOST_TIMES * seeds, amount)
    blocks = len(outcomes.seeds) * (needed or seeds) / seeds
    return GroupSizing(
        pilot=name,
        power=power,
        charges={name: it * blocks for name, it in charges_a_block(outcomes, pair).items()},
        error_rate=tail,
        members=fewest,
        seeds=seeds,
        smallest_effect=finite(seen()),
        with_twice_the_members=finite(seen(members=2)) if grouped else None,
        with_twice_the_seeds=finite(seen(seeds=2)),
        with_endless_seeds=finite(seen(seeds=math.inf)),
        advice="members" if grouped and seen(members=2) <= seen(seeds=2) else "seeds",
        effect=amount,
        members_needed=_needed(lambda it: seen(members=it), fewest, _MOST_MEMBERS, amount)
        if grouped
        else None,
        seeds_needed=needed,
    )


def _spreads(results: ByMembers, sides: list[int], metric: str, run: str) -> _Spreads:
    scores = results.scores(metric)
    tables = [scores.by_seed[side] for side in sides]  # for each game: by member and seed

    def within(table: Array) -> float:
        rest = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
        return float(
            (rest**2).sum() / max(1, math.prod(it - 1 for it in table.shape)) / table.shape[1]
        )

    def between(table: Array) -> float:
        return (
            max(0.0, float(table.mean(axis=1).var(ddof=1)) - within(table))
            if len(table) > 1
            else 0.0
        )

    gaps = [one.mean(axis=0) - other.mean(axis=0) for one, other in zip(*tables, strict=True)]
    if min(scores.seeds) < 2 or not any(np.ptp(table) for each in tables for table in each):
        raise InputError(f"Run {run} shows no spread to plan from. Name another.")
    low, high = results.limits(metric, normalised=True)
    return _Spreads(
        members=[scores.members[side] for side in sides],
        between=[fmean(map(between, each)) for each in tables],
        within=[fmean(map(within, each)) for each in tables],
        shared=[results.shared[side] for side in sides],
        seeds=sum(float(each.var(ddof=1)) / len(each) for each in gaps) / len(gaps) ** 2,
        lapse=float(((high - low) / scores.seeds).mean()),
        games=len(gaps),
    )


def _needed(
    smallest: Callable[[float], float], now: int, most: int, effect: float | None
) -> int | None:
    if effect is None or smallest(most / now) > effect:
        return None
    counts = range(2, most + 1)
    return counts[
        bisect_left(counts, True, hi=len(counts) - 1, key=lambda it: smallest(it / now) <= effect)
    ]
