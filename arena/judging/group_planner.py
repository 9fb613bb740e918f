"""Whether a comparison needs more training runs, or more games of those that it has."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from arena.errors import InputError
from arena.gates.expressions import Measure
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.planner import Pilot, check_power
from arena.stats import lazy_scipy as scipy
from arena.stats.groups import Draw

_MOST_TIMES = 1_000


class GroupSizing(Struct, frozen=True, kw_only=True):
    """Effects are differences in the mean, which in a suite is of normalised scores."""

    pilot: str
    power: float
    members: int  # of the smaller group; 1 if there are no groups
    seeds: int
    smallest_effect: float  # that the pilot's own size can see
    with_twice_the_members: float | None
    with_twice_the_seeds: float
    with_endless_seeds: float
    advice: Literal["members", "seeds"]  # which to double
    effect: float | None
    members_needed: int | None  # to see `effect` on as many seeds; None if no number would do
    seeds_needed: int | None  # the same, with as many members


@dataclass(frozen=True)
class _Variance:
    """Of the difference in means, at the pilot's size."""

    of_members: float
    of_seeds: float
    of_both: float
    members: int
    groups: int  # the draws of members

    def smallest_effect(self, power: float, members: float = 1, seeds: float = 1) -> float:
        """With so many times the members and the seeds. Arena's bound counts `of_both` twice."""
        both = self.of_both / (members * seeds)
        by_members = self.of_members / members + both
        total = by_members + self.of_seeds / seeds + both
        freedom = self.groups * (members * self.members - 1)
        freedom = freedom * (total / by_members) ** 2 if by_members else 1e9
        quantiles = scipy.special.stdtrit(freedom, [0.95, power])
        return float(quantiles.sum()) * math.sqrt(total)


def size_groups(
    outcomes: Outcomes, pair: Sequence[str], mean: Measure, effect: float | str | None, power: float
) -> GroupSizing:
    """For a match between these two sides."""
    check_power(power)
    members, name = ByMembers(outcomes), outcomes.runs[0].row.name
    sides, scores = [members.ids.index(id) for id in pair], members.scores(mean.metric)
    variance = _variance(members, sides, mean, name)
    pilot = Pilot(spread=1, baseline_mean=float(scores.table(sides[1]).mean()))
    amount, seeds = None if effect is None else pilot.amount(effect), min(scores.seeds)

    def seen(members: float = 1, seeds: float = 1) -> float:
        return variance.smallest_effect(power, members, seeds)

    grouped = variance.members > 1
    return GroupSizing(
        pilot=name,
        power=power,
        members=variance.members,
        seeds=seeds,
        smallest_effect=seen(),
        with_twice_the_members=seen(members=2) if grouped else None,
        with_twice_the_seeds=seen(seeds=2),
        with_endless_seeds=seen(seeds=math.inf),
        advice="members" if grouped and seen(members=2) < seen(seeds=2) else "seeds",
        effect=amount,
        members_needed=_needed(lambda it: seen(members=it), variance.members, amount)
        if grouped
        else None,
        seeds_needed=_needed(lambda it: seen(seeds=it), seeds, amount),
    )


def _variance(results: ByMembers, sides: list[int], measure: Measure, run: str) -> _Variance:
    shares = results.shares(results.statistic(measure, sides), measure, sides)
    groups = [key for key in shares if isinstance(key, Draw) and key.side is not None]
    members = sum(shares[key].variance for key in groups)
    seeds = sum(each.variance for each in shares.values()) - members
    if not members + seeds > 0:
        raise InputError(f"Run {run} shows no spread to plan from. Name another.")
    both = min(sum(map(results.scores(measure.metric).residual, sides)), members, seeds)
    size = min((key.size for key in groups), default=1)
    return _Variance(members - both, seeds - both, both, size, len(groups))


def _needed(smallest: Callable[[float], float], now: int, effect: float | None) -> int | None:
    if effect is None or smallest(_MOST_TIMES) > effect:
        return None
    counts = range(2, _MOST_TIMES * now + 1)
    return counts[bisect_left(counts, True, key=lambda count: smallest(count / now) <= effect)]
