"""Runs a registered study stage by stage, and says where it stands."""

from __future__ import annotations

import dataclasses
import math

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError
from arena.experiments.lifecycle import conduct_part, holding, match_summary
from arena.experiments.study_design import Stage, Study
from arena.experiments.terms import gates_for
from arena.results.leaderboard import tables_of
from arena.results.standings import Standings
from arena.results.summary import Failure, Identity, MatchSummary, failures_of
from arena.running.freeze import frozen_copy
from arena.running.gates import parse_objective
from arena.running.registration import Proposal, Run, objectives_of
from arena.running.tally import field_sheets
from arena.running.workspace import Workspace
from arena.specs import frozen_files
from arena.specs.entries import Entry
from arena.store.runs import VerdictRow

_OPENS_THE_NEXT = ("pass", "complete")


class StageSummary(Struct, frozen=True):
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


class Winner(Struct, frozen=True):
    """Being chosen flatters the tuning score. The held-out one is from the next stage."""

    spec: str
    fingerprint: str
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


def run_study(workspace: Workspace, study: Study) -> StudySummary:
    store, details = workspace.store, study.details
    with holding(workspace, study.row):
        if store.runs.verdict(study.row.id) is not None:
            return summarise(workspace, study)
        *menu, baseline = (frozen_copy(workspace, policy) for policy in details.policies)
        for index, stage in enumerate(study.design.stages):
            proposal = _proposal(workspace, study, stage, menu, baseline)
            tested = any(each.purpose == "test" for each in study.design.stages[:index])
            run = conduct_part(
                workspace, study.row, stage.name, dataclasses.replace(proposal, final_stage=tested)
            )
            verdict = store.runs.verdict(run.row.id)
            if verdict is None or verdict.verdict not in _OPENS_THE_NEXT:
                break
            if stage.select:
                chosen = _winner(workspace, study, stage, run).fingerprint
                menu = [policy for policy in menu if policy.fingerprint == chosen]
        summary = summarise(workspace, study)
        with store.writing():
            store.runs.add_verdict(study.row.id, verdict_row(summary))
        return summary


def verdict_row(summary: StudySummary) -> VerdictRow:
    outcome = {
        "winner": summary.winner.fingerprint if summary.winner else None,
        "stages": [[stage.run, stage.verdict] for stage in summary.stages],
    }
    return VerdictRow(summary.verdict, None, msgspec.json.encode(outcome).decode())


def _proposal(
    workspace: Workspace, study: Study, stage: Stage, menu: list[Entry], baseline: Entry
) -> Proposal:
    game = replace(
        study.details.game,
        recipe=frozen_files.kept(study.details.game.recipe, workspace.store.frozen_folder),
    )
    luck_model = study.details.luck_model and frozen_copy(workspace, study.details.luck_model)
    if stage.select or len(menu) > 1:
        field = list({each.fingerprint: each for each in (baseline, *menu)}.values())
        return Proposal(
            "tournament",
            game,
            field,
            stage.draw,
            stage.limits,
            gauntlet=game.seats == 2,
            trust_work=stage.trust_work,
            luck_model=luck_model,
        )
    gates = gates_for(stage.gates, workspace.resolver, game, stage.limits, luck_model)
    _same_objectives(stage, objectives_of(gates))
    return Proposal(
        "match",
        game,
        [*menu, baseline],
        stage.draw,
        stage.limits,
        gates,
        stage.sprt,
        trust_work=stage.trust_work,
        luck_model=luck_model,
    )


def _same_objectives(stage: Stage, fingerprints: list[str]) -> None:
    if fingerprints != stage.objectives:
        raise InputError(
            f"An objective of the stage {stage.name!r} has changed since the study was registered. "
            "Restore its plugin, or register the study again."
        )


def _winner(workspace: Workspace, study: Study, stage: Stage, run: Run) -> Winner:
    """The best of the menu; among equals, the first."""
    measure = parse_objective(stage.select or "", workspace.resolver, run.metrics)
    _same_objectives(stage, [measure.recipe.fingerprint])
    sheets = field_sheets(workspace.store, run, [measure.metric])

    def merit(policy: Entry) -> float:
        value = measure(sheets[policy.fingerprint][measure.metric])
        return -math.inf if math.isnan(value) else value

    best = max(study.details.policies[:-1], key=merit)
    return Winner(best.label, best.fingerprint, float(sheets[best.fingerprint]["score"].mean()))


def summarise(workspace: Workspace, study: Study) -> StudySummary:
    store, details = workspace.store, study.details
    children = (Run.load(store, row) for row in store.runs.children(study.row.id))
    runs = {run.registration.stage[1]: run for run in children if run.registration.stage}
    stages, winner = [], None
    for stage in study.design.stages:
        stages.append(summary := _stage_summary(workspace, stage, runs.get(stage.name)))
        if stage.select and summary.verdict == "complete":
            winner = _winner(workspace, study, stage, runs[stage.name])
        elif winner and winner.held_out_score is None and summary.match:
            winner = replace(winner, held_out_score=summary.match.candidate.mean_score)
    tests = [stage for stage in stages if stage.purpose == "test" and stage.match]
    stopped = next(
        (stage.verdict for stage in stages if stage.verdict not in _OPENS_THE_NEXT), None
    )
    return StudySummary(
        run=study.row.name,
        verdict="unfinished"
        if stopped == "unopened"
        else stopped or ("pass" if tests else "complete"),
        evidence="confirmatory"
        if any(stage.evidence == "confirmatory" for stage in tests)
        else "exploratory",
        name=details.title,
        hypothesis=study.design.hypothesis,
        registration=study.row.hash,
        registered=study.row.created,
        predecessor=details.predecessor,
        game=details.game.label,
        luck_model=details.luck_model.label if details.luck_model else None,
        baseline=Identity.of(details.policies[-1]),
        candidates=[Identity.of(policy) for policy in details.policies[:-1]],
        winner=winner,
        stages=stages,
        warnings=details.warnings,
    )


def _stage_summary(workspace: Workspace, stage: Stage, run: Run | None) -> StageSummary:
    gates = ([str(stage.sprt)] if stage.sprt else []) + stage.gates
    summary = StageSummary(
        stage.name,
        stage.purpose,
        stage.draw.label,
        stage.limits.max_moves,
        stage.limits.budget,
        stage.select,
        gates,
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
    [(standings, _)] = tables_of(
        workspace, [run], by=stage.select if run.details.game.seats == 1 else None
    )
    return replace(summary, standings=standings)
