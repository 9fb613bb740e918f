"""Verdicts, from the stored games and the registered gates and nothing else."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from arena.results.summary import (
    Delta,
    MatchSummary,
    Setting,
    Side,
    SprtResult,
    TournamentSummary,
    Verdict,
    failures_of,
)
from arena.running.gates import Gate, GateResult, finite
from arena.running.luck import widening_warning
from arena.running.registration import Run
from arena.running.tally import Sheet, Tally, may_repeat, sheets_of, tally_of
from arena.specs.entries import ADJUSTED, Entry
from arena.stats.bounds import Sample, skewed_left, skewness, spread, student_bound
from arena.stats.elo import elo_of
from arena.stats.power import pairs_needed
from arena.stats.sequential import SequentialTest
from arena.store.store import Store

TINY_COHORT = 16
SETTLING_POWER = 0.8


def judge_tournament(store: Store, run: Run) -> TournamentSummary:
    failures = failures_of(store, run)
    return TournamentSummary(
        run=run.row.name,
        verdict="complete" if all(failure.retried for failure in failures) else "invalid",
        evidence=run.details.evidence.label,
        evidence_reason=run.details.evidence.reason,
        games=run.games_stored(store),
        failures=failures,
        setting=Setting.of(run, run.seeds),
        registration=run.row.hash,
        registered=run.row.created,
    )


def judge_match(store: Store, run: Run, gates: Sequence[Gate]) -> MatchSummary:
    summary = _unjudged(store, run)
    if not all(failure.retried for failure in summary.failures):
        return summary
    used, tally = len(run.seeds), None
    if run.registration.sprt or may_repeat(store, run, run.lineups[0]):
        tally = tally_of(store, run, run.lineups, used, run.registration.sprt)
        used = len(tally.counted)
    metrics = sorted({measure.metric for gate in gates for measure in gate.measures})
    candidate, baseline = _sheets(store, run, used, metrics, tally)

    def sample_of(side: str, metric: str) -> Sample:
        if side == "delta":
            return candidate[metric] - baseline[metric]
        return (candidate if side == "candidate" else baseline)[metric]

    adjusted = run.details.luck_model is not None
    differences = sample_of("delta", ADJUSTED if adjusted else "score")
    test = tally.test if tally else None
    results = ([_sprt_gate(test)] if test else []) + [gate.judge(sample_of) for gate in gates]
    summary = replace(
        summary,
        verdict=_verdict(results),
        pairs=len(differences),
        gates=results,
        candidate=_side(run.details.policies[0], candidate),
        baseline=_side(run.details.policies[1], baseline),
        delta=_delta(sample_of("delta", "score")),
        adjusted_delta=_delta(differences) if adjusted else None,
        sprt=_sprt_result(test) if test else None,
        repeats=tally.counted.count(False) if tally else 0,
        setting=Setting.of(run, run.seeds.head(used)),
    )
    if run.details.game.seats == 2:
        counts = np.bincount(np.rint(4 * candidate["score"]).astype(int), minlength=5).tolist()
        summary = replace(summary, pentanomial=counts, elo=elo_of(counts))
    return replace(summary, warnings=[*summary.warnings, *_cautions(run, summary, differences)])


def _unjudged(store: Store, run: Run) -> MatchSummary:
    """An invalid match: a failure is never turned into a score."""
    details, registration = run.details, run.registration
    texts = ([str(registration.sprt)] if registration.sprt else []) + registration.gates
    candidate, baseline = (
        Side(p.label, p.fingerprint, p.traits.reads_hidden) for p in details.policies
    )
    return MatchSummary(
        run=run.row.name,
        verdict="invalid",
        evidence=details.evidence.label,
        evidence_reason=details.evidence.reason,
        pairs=0,
        gates=[GateResult(text, False, "invalid", None, None, True) for text in texts],
        candidate=candidate,
        baseline=baseline,
        delta=Delta(),
        failures=failures_of(store, run),
        warnings=list(warnings_before_play(details.policies)),
        setting=Setting.of(run, run.seeds),
        registration=run.row.hash,
        registered=run.row.created,
        trust_work=registration.trust_work,
        candidates_tried=details.candidates_tried,
        earlier_confirmations=details.earlier_confirmations,
    )


def warnings_before_play(policies: Sequence[Entry]) -> Iterator[str]:
    seen: dict[str, Entry] = {}
    for policy in policies:
        if policy.fingerprint in seen:
            yield (
                f"{seen[policy.fingerprint].label} and {policy.label} have the same fingerprint:"
                " they are one policy."
            )
        else:
            yield from (f"{policy.label}: {warning}" for warning in policy.traits.warnings)
        seen[policy.fingerprint] = policy


def _sheets(
    store: Store, run: Run, used: int, metrics: list[str], tally: Tally | None
) -> list[Sheet]:
    if run.details.game.seats == 2:
        sheets = sheets_of(store, run, run.lineups, used, metrics)
    else:
        sheets = [sheets_of(store, run, [lineup], used, metrics)[0] for lineup in run.lineups]
    kept = np.array(tally.counted, bool) if tally else sheets[0].played & sheets[1].played
    return [sheet.only(kept) for sheet in sheets]


def _verdict(results: list[GateResult]) -> Verdict:
    verdicts = {result.verdict for result in results}
    if "fail" in verdicts:
        return "fail"
    return "inconclusive" if "inconclusive" in verdicts else "pass" if results else "complete"


def _side(policy: Entry, sheet: Sheet) -> Side:
    side = Side(
        spec=policy.label,
        fingerprint=policy.fingerprint,
        reads_hidden=policy.traits.reads_hidden,
        metered=sheet.metered,
        mean_score=float(sheet["score"].mean()),
        median_score=float(np.median(sheet["score"])),
        sd_score=finite(spread(sheet["score"])),
        mean_moves=float(sheet["moves"].mean()),
        capped=sheet.count("capped"),
        time_losses=sheet.count("forfeited"),
        work_per_move=sheet.per_move("work") if sheet.metered else None,
        ms_per_move=1000 * sheet.per_move("seconds"),
    )
    if ADJUSTED not in sheet.columns:
        return side
    return replace(
        side,
        mean_adjusted_score=float(sheet[ADJUSTED].mean()),
        sd_adjusted_score=finite(spread(sheet[ADJUSTED])),
        luck_ms_per_move=1000 * sheet.per_move(":luck_seconds"),
    )


def _delta(differences: Sample) -> Delta:
    mean, deviation = float(differences.mean()), spread(differences)
    lower, upper = student_bound(differences, 0.05), student_bound(differences, 0.95)
    unsettled = lower <= 0 <= upper and not math.isclose(mean, 0, abs_tol=1e-9 * deviation)
    return Delta(
        mean=mean,
        lower=finite(lower),
        upper=finite(upper),
        sd=finite(deviation),
        wins=int((differences > 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences < 0).sum()),
        pairs_to_settle=pairs_needed(abs(mean), deviation, SETTLING_POWER) if unsettled else None,
    )


def _sprt_gate(test: SequentialTest) -> GateResult:
    passed, (_, high) = bool(test.decision), test.sprt.thresholds
    verdict = "inconclusive" if test.decision is None else "pass" if passed else "fail"
    return GateResult(str(test.sprt), passed, verdict, test.llr, high, True)  # type: ignore[arg-type]


def _sprt_result(test: SequentialTest) -> SprtResult:
    sprt = test.sprt
    return SprtResult(
        sprt.bounds,
        sprt.model,
        sprt.alpha,
        sprt.beta,
        test.llr,
        sprt.thresholds,
        accepted=None if test.decision is None else "H1" if test.decision else "H0",
    )


def _cautions(run: Run, summary: MatchSummary, differences: Sample) -> Iterator[str]:
    details = run.details
    if summary.repeats:
        yield (
            f"{summary.repeats:,} pairs repeated an earlier pair move for move, and are not counted"
            " as evidence. Give the game more openings."
        )
    ran_out = summary.sprt is None or summary.sprt.accepted is None
    if len(run.seeds) < details.seeds_asked and ran_out:
        yield (
            f"The game ran out of openings: it had {len(run.seeds):,} for {details.seeds_asked:,}"
            " seeds."
        )
    if summary.pairs < TINY_COHORT:
        yield (
            f"With fewer than {TINY_COHORT} pairs, the bounds lean hard on normality. Treat this as"
            " a pilot."
        )
    elif differences[0] and np.ptp(differences) == 0 and details.game.seats == 1:
        yield (
            "Every pair gave the same difference. If the seed does not change the game, this is one"
            " game repeated."
        )
    if details.game.seats == 1 and skewed_left(differences):
        yield (
            f"The differences are skewed to the left ({skewness(differences):.1f}): with rare large"
            " losses, a lower bound is too hopeful more often than 1 time in 20."
        )
    if details.luck_model and spread(differences) > (summary.delta.sd or math.inf):
        yield widening_warning(details.luck_model, "the difference")
    for policy in filter(None, [*details.policies, details.luck_model]):
        if details.evidence.label == "confirmatory" and not policy.traits.training_known:
            yield (
                f"The training seeds of {policy.label} are unknown, so the ledger cannot rule out"
                " an overlap."
            )
