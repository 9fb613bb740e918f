"""The verdict of any design, from its stored games and its registered gates and nothing else."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from arena.design.model import Part
from arena.design.runs import Run
from arena.gates.expressions import finite
from arena.gates.gate import Gate, GateResult, GateVerdict
from arena.judging.blocks import Blocks
from arena.judging.cautions import cautions_before_play, match_cautions
from arena.judging.estimators import estimator_of
from arena.judging.outcomes import Outcomes
from arena.judging.scoring import scoring_of
from arena.judging.seeds import BySeeds
from arena.judging.stopping import first_stop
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
from arena.specs.resolve import Resolver
from arena.stats.bounds import Sample, spread
from arena.stats.elo import Elo, with_interval
from arena.stats.level import Level
from arena.stats.objectives import MeanBound
from arena.stats.power import Differences
from arena.stats.rare import Range, counted_bound, distinct, falling_root
from arena.stats.sequential import SequentialTest
from arena.stats.ties import commonest_count, is_mostly_tied
from arena.store.runs import VerdictRow

SETTLING_POWER = 0.8
_FEWEST_FOR_ELO = 10
_UNSEEN_RANGES = 3  # A bound gives up about so many ranges, over its blocks, for what it missed.


def judge(
    run: Run,
    gates: Sequence[Gate],
    resolver: Resolver,
    method: int = METHOD,
    used: int | None = None,
) -> VerdictRow:
    """`used` are the seeds of a part whose pooled run stopped early."""
    own = _Judge(run, gates, resolver, method, used)
    summary = own.summary()
    return verdict_row(summary.verdict, summary, own.used)


def verdict_row(verdict: str, document: object, seeds_used: int | None = None) -> VerdictRow:
    text = msgspec.json.encode(document).decode()
    return VerdictRow(verdict=verdict, seeds_used=seeds_used, document=text, method=METHOD)


def match_so_far(run: Run, resolver: Resolver) -> MatchSummary | None:
    """Its figures on the blocks that are whole, with no gate judged. None if there are none."""
    summary = _Judge(run, [], resolver, METHOD, None).summary(interim=True)
    return summary if isinstance(summary, MatchSummary) and summary.pairs else None


def verdict_of(results: Sequence[GateResult]) -> Verdict:
    verdicts = {result.verdict for result in results}
    if "fail" in verdicts:
        return "fail"
    return "inconclusive" if "inconclusive" in verdicts else "pass" if results else "complete"


class _Judge:
    def __init__(
        self, run: Run, gates: Sequence[Gate], resolver: Resolver, method: int, used: int | None
    ) -> None:
        self._run, self._design, self._gates, self._method = run, run.design, gates, method
        self._failures = failures_of(run)
        self._resolver, self.used = resolver, used
        self._test: SequentialTest | None = None
        self._stop: GateResult | None = None  # of a pooled design's sequential test

    def summary(self, interim: bool = False) -> AnySummary:
        run, design = self._run, self._design
        valid = interim or not any(map(self._spoils, self._failures))
        outcomes = self._outcomes() if valid and design.paired else None
        texts = [str(each) for each in filter(None, [design.sprt, *design.gates])]
        results = self._results(outcomes) if outcomes else [_result(it, "invalid") for it in texts]
        used = self.used
        if used is not None and not design.pooled and self._failures:  # Later games do not count.
            later = set(run.seeds.array()[used:].tolist())
            self._failures = [
                it for it in self._failures if not (it.forfeited and it.seed in later)
            ]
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
            "spent": run.spent(),
            "attempt": run.details.attempt,
            "chosen_from": run.chosen_from,
        }
        if design.pooled:
            sides, games = design.first.side_names, run.count_games(used)
            return ComparisonSummary(
                **common,
                games=games,
                about=design.about,
                sides=sides,
                gates=results,
                stopped_at=used,
            )
        setting = Setting.of(
            design, outcomes.seeds if outcomes else run.seeds.head(used or len(run.seeds))
        )
        if not design.paired:
            return TournamentSummary(**common, games=run.count_games(used), setting=setting)
        match = self._unmeasured(common, results, setting)
        return self._measured(match, outcomes, interim) if outcomes else match

    def _spoils(self, failure: Failure) -> bool:
        """Under `forfeit`, a side that fails a check is left out, and the rest are ranked."""
        design = self._design
        ranks_the_rest = not design.paired and (self._method > 2 or not design.pooled)
        barred = (
            failure.seed is None and failure.policy and design.first.limits.on_fault == "forfeit"
        )
        return failure.stands and not (barred and ranks_the_rest)

    def _outcomes(self) -> Outcomes | None:
        """The blocks that count, up to any sequential stop. None if there are none."""
        run, method = self._run, self._method
        metrics = sorted({measure.metric for gate in self._gates for measure in gate.measures})
        if self._design.pooled:
            if self._design.sprt:
                self.used, self._stop = first_stop(run, self._resolver)
            return Outcomes.of_run(run, metrics, self.used).without_repeats(method)
        if self._design.sprt:
            tally = sequential_tally(run, method)
            kept, self._test = np.array(tally.counted, bool), tally.test
            self.used = len(kept) or None
        else:
            kept = ~repeated_blocks(run, run.part.format.meetings, len(run.seeds), method)
        outcomes = Outcomes.of_run(run, metrics, len(kept)).counting(kept)
        return outcomes if outcomes.meetings[0].counted.any() else None

    def _results(self, outcomes: Outcomes) -> list[GateResult]:
        results = list(map(estimator_of(outcomes, self._method).judge, self._gates))
        if (test := self._test) is None:
            return [*filter(None, [self._stop]), *results]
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
        run, part, test = self._run, self._run.part, self._test
        level = Level(run.level.share, len(run.seeds)) if interim else run.level
        samples = BySeeds(outcomes, self._method, level if self._method > 2 else None)
        differences = samples.sample_of("delta", part.main_metric)
        candidate, baseline = outcomes.by_side().values()
        rating, raw = scoring_of(part.game.scoring).rating, samples.sample_of("delta", "score")
        pentanomial, elo = rating(raw, match.block_games)
        if elo and part.luck_model:  # nElo is by the spread of real games.
            shift = np.clip(differences.mean(), -1, 1) - raw.mean()
            elo = rating(raw + shift, match.block_games)[1]
        limits = samples.limits("delta", part.main_metric)
        first = outcomes.meetings[0]
        match = replace(
            match,
            pairs=len(differences),
            candidate=_with_figures(match.candidate, candidate),
            baseline=_with_figures(match.baseline, baseline),
            delta=_delta(samples, "score"),
            adjusted_delta=part.luck_model and _delta(samples, ADJUSTED),
            sprt=_sprt_result(test) if test else None,
            pentanomial=pentanomial,
            elo=elo and _with_interval(elo, differences, limits, samples.level, self._method),
            luck_may_help=_luck_may_help(part, differences, limits),
            repeats=0 if interim else int((first.played & ~first.counted).sum()),
        )
        cautions = () if interim else match_cautions(run, match)
        return replace(match, warnings=[*match.warnings, *cautions])


def _luck_may_help(part: Part, differences: Sample, limits: Range) -> bool:
    """Not where the result that was not seen would keep the question open by itself."""
    is_foreseen = any(each.traits.reads_hidden for each in part.policies)
    unseen = _UNSEEN_RANGES * limits[1] / len(differences)
    is_noisy = 2 * spread(differences) / math.sqrt(len(differences)) > unseen / 2
    return bool(part.has_luck and not (part.luck_model or is_foreseen) and is_noisy)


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
        sd_adjusted_score=finite(round(spread(blocks[ADJUSTED]), 9)),
        luck_ms_per_move=1000 * blocks.per_move("luck_seconds"),
    )


def _with_interval(elo: Elo, differences: Sample, limits: Range, level: Level, method: int) -> Elo:
    """In place of Fishtest's. Method 1 kept that, and so did method 2 if enough blocks differed."""
    few = len(differences) - commonest_count(differences) < _FEWEST_FOR_ELO
    if (
        elo.elo is None
        or method == 1
        or (method == 2 and not (few and is_mostly_tied(differences)))
    ):
        return elo
    scores = distinct((1 + differences) / 2)

    def bound(quantile: float) -> float:
        return counted_bound(
            *scores, level.quantile(quantile), ((1 + limits[0]) / 2, (1 + limits[1]) / 2)
        )

    def lead(log_tail: float) -> float:
        """Of the nearer bound over an even score."""
        return (
            0.5 - bound(math.exp(log_tail))
            if elo.score > 0.5
            else bound(1 - math.exp(log_tail)) - 0.5
        )

    wider = with_interval(elo, bound(0.025), bound(0.975))
    if method == 2:
        return wider
    doubt = math.exp(falling_root(lead, math.log(0.45), (-20, 0)))
    doubt = 0.5 if doubt > 0.449 else doubt
    nelo95 = (elo.nelo95 or 0) * (wider.elo95 or 0) / (elo.elo95 or math.inf)
    return replace(wider, los=1 - doubt if elo.score > 0.5 else doubt, nelo95=nelo95)


def _delta(samples: BySeeds, metric: str) -> Delta:
    differences, limits = samples.sample_of("delta", metric), samples.limits("delta", metric)
    mean, deviation = float(differences.mean()), spread(differences)
    bound = samples.mean_bound(MeanBound(0.05, "range"), differences, limits)
    lower, upper, by_range = (
        bound(differences),
        bound.other_end(differences),
        bound.method == "range",
    )
    needed = None
    if lower <= 0 <= upper and abs(mean) > 1e-9 * deviation > 0:
        law = Differences.like(math.copysign(1, mean) * differences, limits[1])
        tail = Level(samples.level.share).quantile(0.05)
        needed = max(law.pairs_needed(abs(mean), SETTLING_POWER, tail), len(differences) + 1)
    return Delta(
        mean=mean,
        lower=finite(lower),
        upper=finite(upper),
        sd=finite(deviation),
        wins=int((differences > 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences < 0).sum()),
        method="gaffke" if by_range else "student",
        assumed=samples.assumed(metric) if by_range else None,
        pairs_to_settle=needed,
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
