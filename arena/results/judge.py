"""Verdicts, from the stored games and the registered gates and nothing else."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from arena.play.games import ADJUSTED
from arena.results.cautions import cautions_before_play, match_cautions
from arena.results.outcomes import Outcomes, outcomes_of
from arena.results.ranges import assumed_range
from arena.results.scoring import scoring_of
from arena.results.summary import (
    Delta,
    Failure,
    MatchSummary,
    Setting,
    SideResult,
    SprtResult,
    TournamentSummary,
    Verdict,
    failures_of,
    identities_of,
)
from arena.running.expressions import finite
from arena.running.gates import Assumed, Gate, GateResult, GateVerdict
from arena.running.runs import Run
from arena.running.tally import METHOD, Tally, may_repeat, tally_of
from arena.stats.bounds import Sample, mean_bound, median, spread
from arena.stats.elo import Elo, with_interval
from arena.stats.power import pairs_needed
from arena.stats.rare import Range, commonest_count, difference_range, is_mostly_tied, limit_bound
from arena.stats.sequential import SequentialTest
from arena.store.runs import VerdictRow
from arena.store.store import Store

SETTLING_POWER = 0.8
_FEWEST_FOR_ELO = 10


def judge(store: Store, run: Run, gates: Sequence[Gate], method: int = METHOD) -> VerdictRow:
    summary: MatchSummary | TournamentSummary
    if run.row.kind == "tournament":
        summary, used = _judge_tournament(store, run), None
    else:
        summary = _judge_match(store, run, gates, method)
        used = summary.pairs + summary.repeats if summary.sprt else None
    return verdict_row(summary.verdict, summary, used)


def verdict_row(verdict: str, document: object, seeds_used: int | None = None) -> VerdictRow:
    text = msgspec.json.encode(document).decode()
    return VerdictRow(verdict=verdict, seeds_used=seeds_used, document=text, method=METHOD)


def _judge_tournament(store: Store, run: Run) -> TournamentSummary:
    def spoils(failure: Failure) -> bool:
        """Under `forfeit`, a side that fails the audit is left out, and the rest are ranked."""
        barred = failure.seed is None and run.registration.limits.forfeit is not None
        return failure.stands and not barred

    failures = failures_of(store, run)
    return TournamentSummary(
        run=run.row.name,
        verdict="invalid" if any(map(spoils, failures)) else "complete",
        evidence=run.details.evidence.label,
        evidence_reason=run.details.evidence.reason,
        games=run.games_stored(store),
        reused_games=run.games_reused(store),
        failures=failures,
        setting=Setting.of(run, run.seeds),
        registration=run.row.hash,
        registered=run.row.created,
    )


def _judge_match(store: Store, run: Run, gates: Sequence[Gate], method: int) -> MatchSummary:
    summary = _unjudged(store, run)
    if any(failure.stands for failure in summary.failures):
        return summary
    summary, differences = _measured(store, run, summary, gates, method)
    cautions = match_cautions(store, run, summary, differences)
    return replace(summary, warnings=[*summary.warnings, *cautions])


def match_so_far(store: Store, run: Run) -> MatchSummary | None:
    """Its figures on the blocks that are whole, with no gate judged. None if there are none."""
    summary, differences = _measured(store, run, _unjudged(store, run), [], METHOD)
    return summary if len(differences) else None


def _measured(
    store: Store, run: Run, summary: MatchSummary, gates: Sequence[Gate], method: int
) -> tuple[MatchSummary, Sample]:
    """With the differences that it rests on."""
    used, tally, meetings = len(run.seeds), None, run.format.meetings
    if run.registration.sprt or may_repeat(store, run, meetings[0]):
        tally = tally_of(store, run, meetings, used, run.registration.sprt, method)
        used = len(tally.counted)
    metrics = sorted({measure.metric for gate in gates for measure in gate.measures})
    candidate, baseline = _counted_outcomes(store, run, used, metrics, tally)

    def sample_of(side: str, metric: str) -> Sample:
        if side == "delta":
            return candidate[metric] - baseline[metric]
        return (candidate if side == "candidate" else baseline)[metric]

    def assumed(metric: str) -> Assumed | None:
        samples = candidate[metric], baseline[metric]
        return assumed_range(run, metric, *samples) if method > 1 else None

    def range_of(side: str, metric: str) -> Range | None:
        if (limits := assumed(metric)) is None:
            return None
        return difference_range(limits.range) if side == "delta" else limits.range

    differences = sample_of("delta", run.details.main_metric)
    if not len(differences):
        return summary, differences
    test = tally.test if tally else None
    results = ([_sprt_gate(test)] if test else []) + [
        _with_assumptions(gate.judge(sample_of, range_of), gate, sample_of, assumed)
        for gate in gates
    ]
    pentanomial, elo = scoring_of(run.details.game.scoring).rating(differences, summary.block_games)
    summary = replace(
        summary,
        verdict=verdict_of(results),
        pairs=len(differences),
        gates=results,
        candidate=_with_figures(summary.candidate, candidate, run),
        baseline=_with_figures(summary.baseline, baseline, run),
        delta=_delta(sample_of("delta", "score"), assumed("score")),
        adjusted_delta=_delta(differences, assumed(ADJUSTED)) if run.details.adjuster else None,
        sprt=_sprt_result(test) if test else None,
        pentanomial=pentanomial,
        elo=_with_honest_interval(elo, differences) if elo and method > 1 else elo,
        reused_games=run.games_reused(store, used),
        repeats=tally.counted.count(False) if tally else 0,
        setting=Setting.of(run, run.seeds.head(used)),
    )
    return summary, differences


def _unjudged(store: Store, run: Run) -> MatchSummary:
    """An invalid match: a failure is never turned into a score."""
    details, registration = run.details, run.registration
    texts = ([str(registration.sprt)] if registration.sprt else []) + registration.gates
    retries = Counter(each.policy for each in store.runs.failures(run.row.id) if each.retried)
    identities = identities_of(details.sides)
    candidate, baseline = (
        SideResult(**asdict(identity), reads_hidden=side.traits.reads_hidden, retries=retries[at])
        for at, (identity, side) in enumerate(zip(identities, details.sides, strict=True))
    )
    return MatchSummary(
        run=run.row.name,
        verdict="invalid",
        evidence=details.evidence.label,
        evidence_reason=details.evidence.reason,
        pairs=0,
        block_games=len(run.lineups),
        gates=[_result_of(text, "invalid") for text in texts],
        candidate=candidate,
        baseline=baseline,
        delta=Delta(),
        failures=failures_of(store, run),
        warnings=list(cautions_before_play(details.policies)),
        setting=Setting.of(run, run.seeds),
        registration=run.row.hash,
        registered=run.row.created,
        trust_work=registration.trust_work,
        candidates_tried=details.candidates_tried,
        earlier_confirmations=details.earlier_confirmations,
    )


def _counted_outcomes(
    store: Store, run: Run, used: int, metrics: list[str], tally: Tally | None
) -> list[Outcomes]:
    """The candidate's and the baseline's."""
    both = [
        outcomes
        for meeting in run.format.meetings
        for outcomes in outcomes_of(store, run, meeting, used, metrics).values()
    ]
    kept = np.array(tally.counted, bool) if tally else both[0].played & both[1].played
    return [each.only(kept) for each in both]


def verdict_of(results: list[GateResult]) -> Verdict:
    verdicts = {result.verdict for result in results}
    if "fail" in verdicts:
        return "fail"
    return "inconclusive" if "inconclusive" in verdicts else "pass" if results else "complete"


def _with_figures(side: SideResult, outcomes: Outcomes, run: Run) -> SideResult:
    side = replace(
        side,
        **outcomes.results(run.details.game.scoring),
        forfeits=outcomes.count("forfeited"),
        metered=outcomes.metered,
        mean_score=float(outcomes["score"].mean()),
        median_score=median(outcomes["score"]),
        sd_score=finite(spread(outcomes["score"])),
        mean_moves=float(outcomes["moves"].mean()),
        capped=outcomes.count("capped"),
        time_losses=outcomes.count("lost_on_time"),
        work_per_move=outcomes.per_move("work") if outcomes.metered else None,
        ms_per_move=1000 * outcomes.per_move("seconds"),
    )
    if ADJUSTED not in outcomes.metrics:
        return side
    return replace(
        side,
        mean_adjusted_score=float(outcomes[ADJUSTED].mean()),
        sd_adjusted_score=finite(spread(outcomes[ADJUSTED])),
        luck_ms_per_move=1000 * outcomes.per_move("adjustment_seconds"),
    )


def _with_assumptions(
    result: GateResult,
    gate: Gate,
    sample_of: Callable[[str, str], Sample],
    assumed: Callable[[str], Assumed | None],
) -> GateResult:
    """Notes the range of each metric that one of the gate's bounds rested on."""
    ranges = {
        each.metric: limits
        for each in gate.measures
        if each.uses_range and (limits := assumed(each.metric))
        if is_mostly_tied(sample_of(each.side, each.metric), limits.range)
    }
    return replace(result, assumed=ranges)


def _with_honest_interval(elo: Elo, differences: Sample) -> Elo:
    """Fishtest's interval is kept wherever enough blocks differ for it to hold."""
    few = len(differences) - commonest_count(differences) < _FEWEST_FOR_ELO
    if elo.elo is None or not (few and is_mostly_tied(differences)):
        return elo
    scores = (1 + differences) / 2
    return with_interval(elo, *(limit_bound(scores, end, (0, 1)) for end in (0.025, 0.975)))


def _delta(differences: Sample, assumed: Assumed | None) -> Delta:
    mean, deviation = float(differences.mean()), spread(differences)
    limits = difference_range(assumed.range) if assumed else None
    lower, upper = (mean_bound(differences, end, limits) for end in (0.05, 0.95))
    rare = limits is not None and is_mostly_tied(differences, limits)
    unsettled = lower <= 0 <= upper and not (
        rare or math.isclose(mean, 0, abs_tol=1e-9 * deviation)
    )
    return Delta(
        mean=mean,
        lower=finite(lower),
        upper=finite(upper),
        sd=finite(deviation),
        wins=int((differences > 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences < 0).sum()),
        method="gaffke" if rare else "student",
        assumed=assumed if rare else None,
        pairs_to_settle=pairs_needed(abs(mean), deviation, SETTLING_POWER) if unsettled else None,
    )


def _result_of(gate: str, verdict: GateVerdict) -> GateResult:
    passed = verdict == "pass"
    return GateResult(
        gate=gate, passed=passed, verdict=verdict, left=None, right=None, error_control=True
    )


def _sprt_gate(test: SequentialTest) -> GateResult:
    decided: GateVerdict = "pass" if test.decision else "fail"
    result = _result_of(str(test.sprt), "inconclusive" if test.decision is None else decided)
    return replace(result, left=test.llr, right=test.thresholds[1])


def _sprt_result(test: SequentialTest) -> SprtResult:
    return SprtResult(
        **asdict(test.sprt),
        llr=test.llr,
        method=test.method,
        thresholds=test.thresholds,
        accepted=None if test.decision is None else "H1" if test.decision else "H0",
    )
