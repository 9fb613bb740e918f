"""From the table of outcomes to estimates, with bounds for all that it leaves to chance."""

from __future__ import annotations

import math
from typing import Protocol

from arena.gates.expressions import Measure
from arena.gates.gate import Gate, GateResult
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.seeds import BySeeds
from arena.judging.tally import METHOD
from arena.stats.level import Level
from arena.stats.ranking import Ranking


class Estimator(Protocol):
    ids: list[str]  # of the sides that it has results of

    def value(self, measure: Measure, id: str) -> float: ...

    def judge(self, gate: Gate) -> GateResult:
        """Its first side is the candidate, and its second the baseline."""

    def rank(self, by: Measure | None) -> tuple[list[str], Ranking | None]:
        """The sides that can be ranked together, and their figures. None is by rating."""


def estimator_of(outcomes: Outcomes, method: int = METHOD, level: Level | None = None) -> Estimator:
    """Its bounds are at the `level` of the last run, unless one is given."""
    kind = ByMembers if outcomes.design.pooled else BySeeds
    return kind(outcomes, method, level or outcomes.runs[-1].level)


def merits(outcomes: Outcomes, by: Measure | None, method: int = METHOD) -> dict[str, float]:
    """What selection goes by, for each side that has whole results. More is better."""
    estimator = estimator_of(outcomes.faultless(), method)
    if by is None:
        ids, ranking = estimator.rank(None) if estimator.ids else ([], None)
        return dict(zip(ids, ranking.values.tolist(), strict=True)) if ranking else {}
    sign = by.sign if method > 2 else 1
    values = {id: sign * estimator.value(by, id) for id in estimator.ids}
    return {id: -math.inf if math.isnan(value) else value for id, value in values.items()}
