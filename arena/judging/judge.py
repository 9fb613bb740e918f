"""The verdict of any design, from its stored games and its registered gates and nothing else."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from arena.design.runs import Run
from arena.gates.expressions import finite
from arena.gates.gate import Assumed, Gate, GateResult, GateVerdict
from arena.judging.blocks import Blocks
from arena.judging.cautions import cautions_before_play, match_cautions
from arena.judging.estimators import BySeeds, estimator_of
from arena.judging.outcomes import Outcomes
from arena.judging.scoring import scoring_of
from arena.judging.summary import (
    AnySummary,
    ComparisonSummary,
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
from arena.judging.tally import METHOD, repeated_blocks, sequential_tally
from arena.play.games import ADJUSTED
from arena.stats.bounds import Sample, mean_bound, spread
from arena.stats.elo import Elo, with_interval
from arena.stats.power import pairs_needed
from arena.stats.rare import commonest_count, difference_range, is_mostly_tied, limit_bound
from arena.stats.sequential import SequentialTest
from arena.store.runs import VerdictRow

SETTLING_POWER = 0.8
_FEWEST_FOR_ELO = 10


def judge(run: Run, gates: Sequence[Gate], method: int = METHOD) -> VerdictRow:
    summary = _Judge(run, gates, method).summary()
    stopped = isinstance(summary, MatchSummary) and summary.sprt and summary.pairs + summary.repeats
    return verdict_row(summary.verdict, summary, stopped or None)


def verdict_row(verdict: str, document: object, seeds_used: int | None = None) -> VerdictRow:
    text = msgspec.json.encode(document).decode()
    return VerdictRow(verdict=verdict, seeds_used=seeds_used, document=text, method=METHOD)


def match_so_far(run: Run) -> MatchSummary | None:
    """Its figures on the blocks that are whole, with no gate judged. None if there are none."""
    summary = _Judge(run, [], METHOD).summary(interim=True)
    return summary if isinstance(summary, MatchSummary) and summary.pairs else None


def verdict_of(results: Sequence[GateResult]) -> Verdict:
    verdicts = {result.verdict for result in results}
    if "fail" in verdicts:
        return "fail"
    return "inconclusive" if "inconclusive" in verdicts else "pass" if results else "complete"


class _Judge:
    def __init__(self, run: Run, gates: Sequence[Gate], method: int) -> None:
        self._run, self._design, self._gates, self._method = run, run.design, gates, method
        self._failures = failures_of(run)
        self._test: SequentialTest | None = None

    def summary(self, interim: bool = False) -> AnySummary:
        run, design = self._run, self._design
        valid = interim or not any(map(self._spoils, self._failures))
        outcomes = self._outcomes() if valid and design.paired else None
        texts = [str(each) for each in filter(None, [design.sprt, *design.gates])]
        results = self._results(outcomes) if outcomes else [_result(it, "invalid") for it in texts]
        used = len(outcomes.seeds) if outcomes and design.sprt else None
        common: dict[str, Any] = {
            "run": run.row.name,
            "verdict": verdict_of(results) if valid else "invalid",
            "evidence": run.evidence.label,
            "evidence_reason": run.evidence.reason,
            "failures": self._failures,
            "registration": run.row.hash,
            "registered": run.row.created,
            "reused_games": run.count_games(used, reused=True),
            "practice_games": run.details.practice_games,
        }
        if design.pooled:
            sides, games = design.first.side_names, run.count_games()
            return ComparisonSummary(
                **common, games=games, about=design.about, sides=sides, gates=results
            )
        setting = Setting.of(design, outcomes.seeds if outcomes else run.seeds)
        if not design.paired:
            return TournamentSummary(**common, games=run.count_games(), setting=setting)
        match = self._unmeasured(common, results, setting)
        return self._measured(match, outcomes, interim) if outcomes else match

    def _spoils(self, failure: Failure) -> bool:
        """Under `forfeit`, a side that fails the audit is left out, and the rest are ranked."""
        design = self._design
        ranks_the_rest = not design.paired and (self._method > 2 or not design.pooled)
        barred = failure.seed is None and design.first.limits.forfeit is not None
        return failure.stands and not (barred and ranks_the_rest)

    def _outcomes(self) -> Outcomes | None:
        """The blocks that count, up to any sequential stop. None if there are none."""
        run, method = self._run, self._method
        metrics = sorted({measure.metric for gate in self._gates for measure in gate.measures})
        if self._design.pooled:
            return Outcomes.of_run(run, metrics).without_repeats(method)
        if self._design.sprt:
            tally = sequential_tally(run, method)
            kept, self._test = np.array(tally.counted, bool), tally.test
        else:
            kept = ~repeated_blocks(run, run.part.format.meetings, len(run.seeds), method)
        outcomes = Outcomes.of_run(run, metrics, len(kept)).counting(kept)
        return outcomes if outcomes.meetings[0].counted.any() else None

    def _results(self, outcomes: Outcomes) -> list[GateResult]:
        results = list(map(estimator_of(outcomes, self._method).judge, self._gates))
        if (test := self._test) is None:
            return results
        decided: GateVerdict = "pass" if test.decision else "fail"
        own = _result(str(test.sprt), "inconclusive" if test.decision is None else decided)
        return [replace(own, left=test.llr, right=test.thresholds[1]), *results]

    def _unmeasured(
        self, common: dict[str, Any], results: list[GateResult], setting: Setting
    ) -> MatchSummary:
        """All that an invalid match has: a failure is never turned into a score."""
        run = self._run
        retries = Counter(each.policy for each in run.failures() if each.retried)
        candidate, baseline = (
            SideResult(**asdict(it), reads_hidden=side.traits.reads_hidden, retries=retries[at])
            for at, (it, side) in enumerate(
                zip(identities_of(run.design), run.part.sides, strict=True)
            )
        )
        return MatchSummary(
            **common,
            pairs=0,
            block_games=len(run.lineups),
            gates=results,
            candidate=candidate,
            baseline=baseline,
            delta=Delta(),
            warnings=list(cautions_before_play(run.part.policies)),
            setting=setting,
            trust_work=run.design.trust_work,
            candidates_tried=run.details.candidates_tried,
            earlier_confirmations=run.details.earlier_confirmations,
        )

    def _measured(self, match: MatchSummary, outcomes: Outcomes, interim: bool) -> MatchSummary:
        part, samples, test = self._run.part, BySeeds(outcomes, self._method), self._test
        differences = samples.sample_of("delta", part.main_metric)
        candidate, baseline = outcomes.by_side().values()
        pentanomial, elo = scoring_of(part.game.scoring).rating(differences, match.block_games)
        first = outcomes.meetings[0]
        match = replace(
            match,
            pairs=len(differences),
            candidate=_with_figures(match.candidate, candidate),
            baseline=_with_figures(match.baseline, baseline),
            delta=_delta(samples.sample_of("delta", "score"), samples.assumed("score")),
            adjusted_delta=part.luck_model and _delta(differences, samples.assumed(ADJUSTED)),
            sprt=_sprt_result(test) if test else None,
            pentanomial=pentanomial,
            elo=_with_honest_interval(elo, differences) if elo and self._method > 1 else elo,
            repeats=0 if interim else int((first.played & ~first.counted).sum()),
        )
        cautions = () if interim else match_cautions(self._run, match, outcomes, differences)
        return replace(match, warnings=[*match.warnings, *cautions])


def _with_figures(side: SideResult, blocks: Blocks) -> SideResult:
    side = replace(
        side,
        **blocks.results(),
        **blocks.costs(),
        mean_score=float(blocks["score"].mean()),
        median_score=float(np.median(blocks["score"])),
        sd_score=finite(spread(blocks["score"])),
        mean_moves=float(blocks["moves"].mean()),
    )
    if ADJUSTED not in blocks.metrics:
        return side
    return replace(
        side,
        mean_adjusted_score=float(blocks[ADJUSTED].mean()),
        sd_adjusted_score=finite(spread(blocks[ADJUSTED])),
        luck_ms_per_move=1000 * blocks.per_move("luck_seconds"),
    )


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


def _result(gate: str, verdict: GateVerdict) -> GateResult:
    passed = verdict == "pass"
    return GateResult(
        gate=gate, passed=passed, verdict=verdict, left=None, right=None, error_control=True
    )


def _sprt_result(test: SequentialTest) -> SprtResult:
    return SprtResult(
        **asdict(test.sprt),
        llr=test.llr,
        method=test.method,
        thresholds=test.thresholds,
        accepted=None if test.decision is None else "H1" if test.decision else "H0",
    )
