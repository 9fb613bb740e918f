"""From the table of outcomes to estimates, with bounds for all that it leaves to chance."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from arena.gates.expressions import Measure
from arena.gates.gate import Assumed, Gate, GateResult
from arena.judging.members import ByMembers
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.judging.ranges import assumed_range
from arena.judging.scoring import scoring_of
from arena.judging.tally import METHOD
from arena.stats.bounds import Sample
from arena.stats.ranking import Ranking
from arena.stats.rare import Range, difference_range, is_mostly_tied


class Estimator(Protocol):
    ids: list[str]  # of the sides that it has results of

    def value(self, measure: Measure, id: str) -> float: ...

    def judge(self, gate: Gate) -> GateResult:
        """Its first side is the candidate, and its second the baseline."""

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        """The sides that can be ranked together, and their figures. None is by rating."""


def estimator_of(outcomes: Outcomes, method: int = METHOD) -> Estimator:
    return ByMembers(outcomes) if outcomes.design.pooled else BySeeds(outcomes, method)


def merits(outcomes: Outcomes, by: Measure | None, method: int = METHOD) -> dict[str, float]:
    """What selection goes by, for each side that has whole results. More is better."""
    estimator = estimator_of(outcomes.faultless())
    if by is None:
        ids, ranking = estimator.rank(None) if estimator.ids else ([], None)
        return dict(zip(ids, ranking.values.tolist(), strict=True)) if ranking else {}
    sign = by.sign if method > 2 else 1
    values = {id: sign * estimator.value(by, id) for id in estimator.ids}
    return {id: -math.inf if math.isnan(value) else value for id, value in values.items()}


class BySeeds:
    """For single policies in one game, where only the seeds could have come out otherwise."""

    def __init__(self, outcomes: Outcomes, method: int = METHOD) -> None:
        self._outcomes, self._part, self._method = outcomes, outcomes.design.first, method
        self._own: dict[str, list[MeetingOutcomes]] = {id: [] for id in outcomes.sides}
        for each in outcomes.meetings:
            for id in each.blocks:
                self._own[id].append(each)
        self.ids = [id for id, own in self._own.items() if own]

    def sample(self, id: str, metric: str) -> Sample:
        """A side's outcome on a seed is its mean over its meetings."""
        own = self._own[id]
        counted = np.any([each.counted for each in own], axis=0)
        samples = [each.blocks[id][metric] for each in own]
        sample = np.mean(samples, axis=0) if samples[1:] else samples[0]
        return sample if counted.all() else sample[counted]

    def sample_of(self, side: str, metric: str) -> Sample:
        """As a gate names it."""
        if side == "delta":
            return self.sample_of("candidate", metric) - self.sample_of("baseline", metric)
        return self.sample(self.ids[side == "baseline"], metric)

    def assumed(self, metric: str) -> Assumed | None:
        samples = (self.sample(id, metric) for id in self.ids)
        return assumed_range(self._part, metric, *samples) if self._method > 1 else None

    def value(self, measure: Measure, id: str) -> float:
        return measure(self.sample(id, measure.metric))

    def judge(self, gate: Gate) -> GateResult:
        def range_of(side: str, metric: str) -> Range | None:
            if (limits := self.assumed(metric)) is None:
                return None
            return difference_range(limits.range) if side == "delta" else limits.range

        ranges = {
            each.metric: limits
            for each in gate.measures
            if each.uses_range and (limits := self.assumed(each.metric))
            if is_mostly_tied(self.sample_of(each.side, each.metric), limits.range)
        }
        return replace(gate.judge(self.sample_of, range_of), assumed=ranges)

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        metric = by.metric if by else "score"
        meetings = [
            {id: np.where(each.counted, it[metric], np.nan) for id, it in each.blocks.items()}
            for each in self._outcomes.meetings
        ]
        if not self._part.sides_meet:
            # Sides that played apart had the same seeds and company, as if they had met.
            meetings = [{id: sample for each in meetings for id, sample in each.items()}]
        samples = [sample for each in meetings for sample in each.values()]
        limits = assumed_range(self._part, metric, *samples).range
        ids, estimates = scoring_of(self._part.game.scoring).rank(meetings, by, limits)
        return ids, estimates.ranking() if ids else None
