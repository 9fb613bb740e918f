"""Ranks single policies by who met whom: in points or by rating, at tables of any size."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from arena.design.model import Part
from arena.gates.expressions import Measure
from arena.judging.outcomes import Outcomes
from arena.judging.ranges import assumed_range
from arena.play.games import ADJUSTED
from arena.stats.bounds import Sample
from arena.stats.level import Level
from arena.stats.opponents import against_everyone
from arena.stats.ranking import Error, Ranking, rank_samples
from arena.stats.ratings import rank_by_rating

Meeting = dict[str, Sample]  # by side, with NaN for a seed that is left out


def rank_meetings(
    outcomes: Outcomes, by: Measure | None, level: Level
) -> tuple[list[str], Ranking | None]:
    """The most sides that games link, and their figures. Twins count as one side."""
    part, metric = outcomes.design.first, by.metric if by else outcomes.design.first.main_metric
    played = [
        {id: np.where(each.counted, it[metric], np.nan) for id, it in each.blocks.items()}
        for each in outcomes.meetings
    ]
    limits = assumed_range(
        part, metric, *(sample for each in played for sample in each.values())
    ).range
    twin = _first_twins(outcomes, sorted({id for each in played for id in each}))
    do_meet = part.sides_meet and all(len(it.blocks) == len(it.places) for it in outcomes.meetings)
    if do_meet and len(set(twin.values())) < 2:
        twin = {id: id for id in twin}
    meetings = _merged(played, twin, do_meet)
    sides = largest_group(meetings)
    if len(sides) < (1 if by else 2):
        return [], None
    place = {id: at for at, id in enumerate(sides)}
    linked = [{place[id]: it for id, it in each.items()} for each in meetings if min(each) in place]
    possible = math.comb(len(sides), max(map(len, linked)))
    # A gauntlet's opponent was chosen, and not drawn, so values are of results against it.
    unmet = 0.0 if part.gauntlet else max(0.0, 1 - len(linked) / possible)
    is_fitted = len(linked) < possible and can_be_fitted(part, metric)
    if by is None:
        ranking = rank_by_rating(len(sides), _pairings(linked), level, unmet)
    else:
        samples, error = _samples(len(sides), linked, is_fitted, unmet)
        for id in _always_forfeiting(outcomes) & place.keys() if metric == "score" else ():
            samples[place[id]] = part.limits.forfeit  # which is a rule, whoever it had met
        ranking = rank_samples(
            samples, None if by.recipe.name == "mean" else by.function, limits, level, error
        )
    ids = [id for id, first in twin.items() if first in place]
    return ids, ranking.take([place[twin[id]] for id in ids])


def _always_forfeiting(outcomes: Outcomes) -> set[str]:
    if (worst := outcomes.design.first.limits.forfeit) is None:
        return set()
    sides = ((id, it.only(it.played)) for id, it in outcomes.by_side().items())
    return {id for id, it in sides if (it["score"] == worst).all() and it.totals["forfeit"].all()}


def can_be_fitted(part: Part, metric: str) -> bool:
    """A gauntlet does not show what each side concedes. Only for a score can that be assumed."""
    return not part.gauntlet or metric in ("score", ADJUSTED)


def largest_group(meetings: Iterable[Iterable[str]]) -> list[str]:
    """The most sides that games link to one another."""
    groups: dict[str, set[str]] = {}
    for meeting in meetings:
        one, *others = (groups.setdefault(side, {side}) for side in meeting)
        for other in (each for each in others if each is not one):
            one |= other
            groups |= dict.fromkeys(other, one)
    return sorted(max(groups.values(), key=len, default=()))


def _first_twins(outcomes: Outcomes, ids: list[str]) -> dict[str, str]:
    firsts: dict[object, str] = {}
    return {id: firsts.setdefault(outcomes.sides[id][0].player, id) for id in ids}


def _merged(meetings: Sequence[Meeting], twin: dict[str, str], do_meet: bool) -> list[Meeting]:
    """One for each set of different sides. Those that played apart had the same company."""
    if do_meet:  # A side that sat with its own twin is left out, unless that is all that links it.
        apart = [each for each in meetings if len({twin[id] for id in each}) == len(each)]
        links = (
            largest_group({twin[id] for id in each} for each in it) for it in (apart, meetings)
        )
        meetings = apart if len(next(links)) == len(next(links)) else meetings
    merged: dict[object, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for meeting in meetings:
        key = do_meet and frozenset(twin[id] for id in meeting)
        for id, sample in meeting.items():
            merged[key][twin[id]].append(sample)
    whole = (each for each in merged.values() if len(each) > 1 or not do_meet)
    return [{id: _mean_where_known(own) for id, own in each.items()} for each in whole]


def _pairings(meetings: Sequence[dict[int, Sample]]) -> dict[tuple[int, int], Sample]:
    """One side's result against another is half of (1 + its own score - the other's)."""
    results: dict[tuple[int, int], list[Sample]] = defaultdict(list)
    for meeting in meetings:
        for one, other in itertools.combinations(sorted(meeting), 2):
            results[one, other].append((1 + meeting[one] - meeting[other]) / 2)
    return {pair: _possible(_mean_where_known(samples)) for pair, samples in results.items()}


def _possible(results: Sample) -> Sample:
    """With luck taken out, a mean may pass 0 or 1, which no rating could give."""
    mean = np.nansum(results) / max(np.isfinite(results).sum(), 1)
    return results if 0 <= mean <= 1 else results + (np.clip(mean, 0, 1) - mean)


def _samples(
    size: int, meetings: list[dict[int, Sample]], is_partial: bool, unmet: float
) -> tuple[Sample, Error | None]:
    """Each side's score against all the others on each seed."""
    whole = np.all([np.isfinite(it) for each in meetings for it in each.values()], axis=0)
    meetings = (
        [{side: it[whole] for side, it in each.items()} for each in meetings]
        if not whole.all()
        else meetings
    )
    counts = Counter(side for each in meetings for side in each)
    met = np.array([counts[side] for side in range(size)])
    if is_partial:
        return against_everyone(size, meetings, unmet)
    totals = np.zeros((size, whole.sum()))
    for side, sample in (item for each in meetings for item in each.items()):
        totals[side] += sample
    return totals / met[:, None], None


def _mean_where_known(samples: list[Sample]) -> Sample:
    if len(samples) == 1:
        return samples[0]
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(samples, axis=0) / np.isfinite(samples).sum(axis=0))
