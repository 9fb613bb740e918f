"""Where a study stands: its stages, its winner and its verdict."""

from __future__ import annotations

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.design.model import Design
from arena.design.runs import Run
from arena.judging.leaderboard import View, standings_of
from arena.judging.rows import Standings
from arena.judging.summary import (
    ComparisonSummary,
    Failure,
    Identity,
    MatchSummary,
    failures_of,
    identities_of,
    summary_of,
)
from arena.procedures.selection import locked
from arena.procedures.study_draft import Stage, StudyTerms
from arena.specs.resolve import Resolver

OPENS_THE_NEXT = ("pass", "complete")


class StageSummary(Struct, frozen=True, kw_only=True):
    name: str
    purpose: str
    cohort: str
    max_moves: int
    budget: str
    select: str | None
    registered_gates: list[str]
    verdict: str = "unopened"  # or `unfinished`
    run: str | None = None
    evidence: str | None = None
    match: MatchSummary | None = None
    comparison: ComparisonSummary | None = None  # in place of `match`, for groups or a suite
    standings: Standings | None = None
    failures: list[Failure] = []


class Winner(Identity, frozen=True, kw_only=True):
    """Being chosen flatters the tuning score. The held-out one is from the next stage."""

    tuning_score: float
    held_out_score: float | None = None
    members: dict[str, list[str]]  # by game, where each run chose its own: RUN@STEP


class StudySummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: str  # or `unfinished`
    evidence: str
    name: str
    hypothesis: str
    registration: str
    registered: str
    predecessor: str | None
    game: str
    luck_model: str | None
    baseline: Identity
    candidates: list[Identity]
    winner: Winner | None
    stages: list[StageSummary]
    warnings: list[str]
    reused_games: int  # that earlier runs had played
    practice_games: int
    spent: dict[str, float]


def summarise(study: Run, resolver: Resolver) -> StudySummary:
    design, terms, steps = study.design, msgspec.convert(study.plan, StudyTerms), study.steps()
    *candidates, baseline = identities_of(design)
    stages, winner = [], None
    for stage in terms.stages:
        rounds = [each for each in steps.values() if stage.halving and each.design.round]
        runs = rounds or list(filter(None, [steps.get(stage.name)]))
        summary = _stage_summary(stage, runs, resolver)
        stages.append(_with_labels(summary, winner or candidates[0], baseline))
        if stage.select and summary.verdict == "complete":
            winner = _winner(candidates, stage, *locked(design, stage, runs[-1], resolver))
        elif winner and winner.held_out_score is None:
            winner = replace(winner, held_out_score=_score_of(winner, summary))
    tests = [it for it in stages if it.purpose == "test" and (it.match or it.comparison)]
    confirmed = any(stage.evidence == "confirmatory" for stage in tests)
    model = design.first.luck_model
    return StudySummary(
        run=study.row.name,
        verdict=_verdict(stages) or ("pass" if tests else "complete"),
        evidence="confirmatory" if confirmed else "exploratory",
        name=study.row.title,
        hypothesis=terms.hypothesis,
        registration=study.row.hash,
        registered=study.row.created,
        predecessor=study.details.predecessor,
        game=study.row.game,
        luck_model=model.label if model else None,
        baseline=baseline,
        candidates=candidates,
        winner=winner,
        stages=stages,
        warnings=study.details.warnings,
        reused_games=sum(map(_reused, steps.values())),
        practice_games=study.practice_games(),
        spent=study.spent(),
    )


def _winner(menu: list[Identity], stage: Stage, design: Design, score: float) -> Winner:
    """It keeps the label that tells it from the whole menu."""
    own = identities_of(design)[0]
    alike = (
        it
        for it in menu
        if (it.name, it.fingerprint, it.odds) == (own.name, own.fingerprint, own.odds)
    )
    members = {it.key: [it.sides[at].member or "" for at in it.members[0]] for it in design.parts}
    return Winner(
        **asdict(next(alike, own)), tuning_score=score, members=members if stage.per_member else {}
    )


def _reused(step: Run) -> int:
    return sum(it.count_games(len(it.seeds_used()), reused=True, new=True) for it in step.parts)


def _score_of(winner: Identity, stage: StageSummary) -> float | None:
    rows = stage.standings.policies if stage.standings else []
    scores = (row.mean_score for row in rows if row.fingerprint == winner.fingerprint)
    return stage.match.candidate.mean_score if stage.match else next(scores, None)


def _verdict(stages: list[StageSummary]) -> str | None:
    """That of the stage which stopped the study, if one did."""
    stopped = next((it.verdict for it in stages if it.verdict not in OPENS_THE_NEXT), None)
    return "unfinished" if stopped == "unopened" else stopped


def _with_labels(stage: StageSummary, candidate: Identity, baseline: Identity) -> StageSummary:
    """A side keeps the label that tells it from the whole menu, and not just from its opponent."""
    if (match := stage.match) is None:
        return stage
    match = replace(
        match,
        candidate=replace(match.candidate, label=candidate.label),
        baseline=replace(match.baseline, label=baseline.label),
    )
    return replace(stage, match=match)


def _stage_summary(stage: Stage, runs: list[Run], resolver: Resolver) -> StageSummary:
    """`runs` are its rounds, or its one run, or none."""
    summary = StageSummary(
        name=stage.name,
        purpose=stage.purpose,
        cohort=stage.seeds[0].label,
        max_moves=max(each.max_moves for each in stage.limits),
        budget=stage.limits[0].budget,
        select=stage.select,
        registered_gates=([str(stage.sprt)] if stage.sprt else []) + stage.gates,
    )
    if not runs:
        return summary
    last, failures = runs[-1], [failure for each in runs for failure in failures_of(each)]
    summary = replace(summary, run=last.row.name, evidence=last.evidence.label, failures=failures)
    if last.verdict() is None:
        return replace(summary, verdict="unfinished")
    results = list(map(summary_of, runs))
    result, is_invalid = results[-1], any(each.verdict == "invalid" for each in results)
    verdict = result.verdict if last.row.step == stage.name else "unfinished"
    summary = replace(summary, verdict="invalid" if is_invalid else verdict)
    if isinstance(result, MatchSummary):
        return replace(summary, match=result)
    if isinstance(result, ComparisonSummary) and last.design.paired:
        summary = replace(summary, comparison=result)
    return replace(summary, standings=standings_of(last, resolver, View(by=stage.select)))
