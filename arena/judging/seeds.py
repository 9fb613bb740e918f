"""Estimates for single policies in one game, where only the seeds could have come out otherwise."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from arena.design.model import ROUNDING
from arena.gates.expressions import Bound, Measure, Term, value_of
from arena.gates.gate import Assumed, Gate, GateResult
from arena.judging.bounding import bound_of
from arena.judging.meetings import rank_meetings
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.judging.ranges import assumed_range
from arena.judging.tally import METHOD
from arena.play.games import ADJUSTED
from arena.stats.bounds import Sample
from arena.stats.level import Level
from arena.stats.objectives import MeanBound
from arena.stats.ranking import Ranking
from arena.stats.rare import Range, difference_range, extremes, stand_in_range
from arena.stats.resampling import margin, resampled
from arena.stats.ties import is_mostly_tied
from arena.stats.unseen import reweighed


class BySeeds:
    def __init__(
        self, outcomes: Outcomes, method: int = METHOD, level: Level | None = None
    ) -> None:
        self._outcomes, self._part, self._method = outcomes, outcomes.design.first, method
        self.level = level or Level()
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

    def assumed(self, metric: str) -> Assumed:
        samples = [self.sample(id, metric) for id in self.ids]
        if metric == ADJUSTED and self._method < 3:
            return Assumed(*stand_in_range(*samples), "seen")
        return assumed_range(self._part, metric, *samples)

    def limits(self, side: str, metric: str) -> Range:
        if metric == ADJUSTED and self._part.luck_is_exact:
            low, high = extremes(self.sample_of(side, metric))
            return low - ROUNDING, high + ROUNDING
        limits = self.assumed(metric).range
        return difference_range(limits) if side == "delta" else limits

    def value(self, measure: Measure, id: str) -> float:
        sample = self.sample(id, measure.metric)
        return self._for_sample(measure, sample, None)(sample)

    def judge(self, gate: Gate) -> GateResult:
        inner = {
            it
            for term in gate.terms
            if isinstance(term, Bound) and term.by_range
            for it in term.measures
        }
        metrics = {it.metric for it in gate.measures if it.uses_range or it in inner}
        assumed = {metric: self.assumed(metric) for metric in sorted(metrics)}
        return msgspec.structs.replace(gate.decide(self._ends), assumed=assumed)

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        return rank_meetings(self._outcomes, by, self.level)

    def _for_sample(self, measure: Measure, sample: Sample, limits: Range | None) -> Measure:
        if isinstance(bound := measure.objective, MeanBound):
            measure = replace(measure, objective=self.mean_bound(bound, sample, limits))
        return measure.within(limits if self._method > 1 else None)

    def mean_bound(self, bound: MeanBound, sample: Sample, limits: Range | None) -> MeanBound:
        """Method 1 never rested one on the range, and method 2 only if most blocks tied."""
        if self._method == 2 and limits and is_mostly_tied(sample, limits):
            bound = replace(bound, method="range")
        elif self._method < 3 and bound.method == "range":
            bound = replace(bound, method="student")
        return replace(bound, level=self.level.quantile(bound.level), limits=limits)

    def _ends(self, term: Term) -> tuple[float, float]:
        """A gate's term: its value, and the other end of its interval if it is a bound."""
        if isinstance(term, Measure):
            sample = self.sample_of(term.side, term.metric)
            limits = self.limits(term.side, term.metric)
            measure = self._for_sample(term, sample, limits)
            return measure(sample), measure.other_end(sample)
        samples = {each: self.sample_of(each.side, each.metric) for each in term.measures}
        quantile = self.level.quantile(term.level)
        if not (term.by_range and self._method > 2):
            return self._student_ends(term, samples, quantile)
        limits_of = {each: self.limits(each.side, each.metric) for each in samples}
        if any(
            len(samples[it]) < 2 or np.isnan(samples[it]).any() or low == high
            for it, (low, high) in limits_of.items()
        ):
            return math.nan, math.nan
        replicas = {it: reweighed(samples[it], it.function, limits_of[it]) for it in samples}
        return bound_of(term.expression, replicas, quantile), bound_of(
            term.expression, replicas, 1 - quantile
        )

    def _student_ends(
        self, bound: Bound, samples: dict[Measure, Sample], quantile: float
    ) -> tuple[float, float]:
        """Whole blocks are resampled. Where they mostly tie, their spread shows nothing."""
        for measure, sample in samples.items():
            sides = {each.side for each in bound.measures if each.metric == measure.metric}
            if is_mostly_tied(
                self.sample_of("delta", measure.metric) if len(sides) > 1 else sample
            ):
                return math.nan, math.nan

        def statistic(blocks: Any) -> float:
            values = {measure: measure(sample[blocks]) for measure, sample in samples.items()}
            return float(value_of(bound.expression, values))

        count = len(samples[bound.measures[0]])
        value, step = statistic(slice(None)), margin([resampled(statistic, count)], quantile)
        return value + step, value - step
