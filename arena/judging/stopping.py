"""The sequential test of groups and suites, which looks at their bounds as the seeds double."""

from __future__ import annotations

from arena.design.runs import Run
from arena.gates.expressions import finite
from arena.gates.gate import GateResult, GateVerdict
from arena.gates.syntax import parse_objective
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.scoring import scoring_of
from arena.specs.resolve import Resolver

_FIRST_LOOK = 16


def looks_of(run: Run) -> list[int]:
    """How many seeds each game has played at each look."""
    most = max(len(each.seeds) for each in run.parts)
    doubled = (_FIRST_LOOK * 2**step for step in range(most.bit_length()))
    return [*(each for each in doubled if each < most), most]


def look_at(run: Run, resolver: Resolver, used: int) -> GateResult | None:
    """None to play on. Groups go by the median difference between a run of each side.

    More seeds do not shrink the spread between members, so it also stops once they would not help.
    """
    design, sprt = run.design, run.design.sprt
    assert sprt
    metric, scoring = (
        design.first.main_metric,
        scoring_of("points" if sprt.model == "points" else "outcome"),
    )
    text = f"mean({metric})" if design.about == "policies" else f"quantile({metric}, q=0.5)"
    by, (null, other) = (
        parse_objective(text, resolver, design.metrics),
        map(scoring.difference, sprt.bounds),
    )
    members = ByMembers(Outcomes.of_run(run, used=used).without_repeats(), level=run.level)
    lower, upper = (
        members.interval(by, [0, 1], sprt.alpha)[0],
        members.interval(by, [0, 1], sprt.beta)[1],
    )
    verdict: GateVerdict = "pass" if lower > null else "fail" if upper < other else "inconclusive"
    if verdict == "inconclusive" and used < looks_of(run)[-1]:
        # Even if all of the seeds' error lay the way that would decide it.
        low, high = (
            members.interval(by, [0, 1], sprt.alpha, 0)[0],
            members.interval(by, [0, 1], sprt.beta, 0)[1],
        )
        if 2 * low - lower >= null or 2 * high - upper <= other:
            return None
    measured, against = (upper, other) if verdict == "fail" else (lower, null)
    return GateResult(
        gate=str(sprt),
        passed=verdict == "pass",
        verdict=verdict,
        left=finite(measured),
        right=against,
        error_control=True,
    )


def first_stop(run: Run, resolver: Resolver) -> tuple[int, GateResult]:
    results = ((used, look_at(run, resolver, used)) for used in looks_of(run))
    return next((used, result) for used, result in results if result)
