"""Where a study stands: its stages, its winner and its verdict."""

from __future__ import annotations

import math

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InputError
from arena.experiments.study_design import Stage, Study
from arena.results.judge import verdict_row
from arena.results.leaderboard import View, standings_of_run
from arena.results.outcomes import own_outcomes
from arena.results.rows import Standings
from arena.results.summary import (
    Failure,
    Identity,
    MatchSummary,
    failures_of,
    identities_of,
    match_summary,
)
from arena.running.gate_syntax import parse_objective
from arena.running.runs import Run
from arena.running.workspace import Workspace
from arena.store.runs import VerdictRow
from arena.store.store import Store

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
    standings: Standings | None = None
    failures: list[Failure] = []


class Winner(Identity, frozen=True, kw_only=True):
    """Being chosen flatters the tuning score. The held-out one is from the next stage."""

    tuning_score: float
    held_out_score: float | None = None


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


def judge_study(workspace: Workspace, study: Study) -> VerdictRow:
    summary = summarise(workspace, study)
    outcome = {
        "winner": summary.winner.fingerprint if summary.winner else None,
        "stages": [[stage.run, stage.verdict] for stage in summary.stages],
    }
    return verdict_row(summary.verdict, outcome)


def same_objectives(stage: Stage, fingerprints: list[str]) -> None:
    if fingerprints != stage.objectives:
        raise InputError(
            f"An objective of the stage {stage.name!r} has changed since the study was registered. "
            "Restore its plugin, or register the study again."
        )


def winner_of(workspace: Workspace, study: Study, stage: Stage, run: Run) -> tuple[int, float]:
    """The place on the menu of the best, or of the first among equals; and its mean score."""
    measure = parse_objective(stage.select or "", workspace.resolver, run.details.metrics)
    same_objectives(stage, [measure.recipe.fingerprint])
    outcomes = own_outcomes(workspace.store, run, [measure.metric])
    sides = enumerate(study.details.sides[:-1])
    menu = {at: outcomes[side.key] for at, side in sides if side.key in outcomes}  # if not dropped
    merits = {at: measure(each[measure.metric]) for at, each in menu.items()}
    best = max(menu, key=lambda at: -math.inf if math.isnan(merits[at]) else merits[at])
    return best, float(menu[best]["score"].mean())


def summarise(workspace: Workspace, study: Study) -> StudySummary:
    store, details = workspace.store, study.details
    children = (Run.load(store, row) for row in store.runs.children(study.row.id))
    runs = {run.registration.stage[1]: run for run in children if run.registration.stage}
    *candidates, baseline = identities_of(details.sides)
    stages, winner = [], None
    for stage in study.design.stages:
        summary = _stage_summary(
            workspace, stage, runs.get(stage.name) or _failed_round(store, stage, runs)
        )
        stages.append(_with_labels(summary, winner or candidates[0], baseline))
        if stage.select and summary.verdict == "complete":
            chosen, score = winner_of(workspace, study, stage, runs[stage.name])
            winner = Winner(**asdict(candidates[chosen]), tuning_score=score)
        elif winner and winner.held_out_score is None and summary.match:
            winner = replace(winner, held_out_score=summary.match.candidate.mean_score)
    tests = [stage for stage in stages if stage.purpose == "test" and stage.match]
    confirmed = any(stage.evidence == "confirmatory" for stage in tests)
    return StudySummary(
        run=study.row.name,
        verdict=_verdict(stages) or ("pass" if tests else "complete"),
        evidence="confirmatory" if confirmed else "exploratory",
        name=details.title,
        hypothesis=study.design.hypothesis,
        registration=study.row.hash,
        registered=study.row.created,
        predecessor=details.predecessor,
        game=details.game.label,
        luck_model=details.adjuster.label if details.adjuster else None,
        baseline=baseline,
        candidates=candidates,
        winner=winner,
        stages=stages,
        warnings=details.warnings,
        reused_games=sum(it.games_reused(store, len(it.seeds_used(store))) for it in runs.values()),
    )


def _failed_round(store: Store, stage: Stage, runs: dict[str, Run]) -> Run | None:
    """A halving that is stopped by a failure never reaches the round that has its stage's name."""
    for run in (each for each in runs.values() if stage.halving and each.registration.round):
        if (verdict := store.runs.verdict(run.row.id)) and verdict.verdict == "invalid":
            return run
    return None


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


def _stage_summary(workspace: Workspace, stage: Stage, run: Run | None) -> StageSummary:
    summary = StageSummary(
        name=stage.name,
        purpose=stage.purpose,
        cohort=stage.seeds.label,
        max_moves=stage.limits.max_moves,
        budget=stage.limits.budget,
        select=stage.select,
        registered_gates=([str(stage.sprt)] if stage.sprt else []) + stage.gates,
    )
    if run is None:
        return summary
    verdict = workspace.store.runs.verdict(run.row.id)
    summary = replace(
        summary,
        verdict=verdict.verdict if verdict else "unfinished",
        run=run.row.name,
        evidence=run.details.evidence.label,
        failures=failures_of(workspace.store, run),
    )
    if verdict is None:
        return summary
    if run.row.kind == "match":
        return replace(summary, match=match_summary(workspace.store, run))
    return replace(summary, standings=standings_of_run(workspace, run, View(by=stage.select)))
