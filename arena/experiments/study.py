"""Registers a study, and plays it stage by stage."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from msgspec.structs import asdict, replace

from arena.errors import InputError
from arena.experiments.halving import play_rounds
from arena.experiments.lifecycle import register_parent, run_experiment
from arena.experiments.matches import against_baseline, play_part
from arena.experiments.study_checks import check_study
from arena.experiments.study_design import (
    Draft,
    Stage,
    Study,
    StudyDetails,
    draft_study,
    request_of,
)
from arena.experiments.study_file import StudyFile
from arena.experiments.study_summary import OPENS_THE_NEXT, judge_study, same_objectives, winner_of
from arena.experiments.terms import gates_for
from arena.running.events import Caution, Notice
from arena.running.freeze import frozen_copy, keep_copies
from arena.running.gate_syntax import parse_objective
from arena.running.gates import objectives_of
from arena.running.runs import Proposal
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.specs import frozen_files
from arena.store.runs import RunRow, VerdictRow


def study_to_run(workspace: Workspace, file: StudyFile, source: Path, title: str) -> RunRow | Draft:
    """What was registered from this text plays, even if the files that it names have changed."""
    runs = workspace.store.runs
    earlier = None if workspace.execution.fresh else runs.latest(request=request_of(file))
    try:
        draft = draft_study(workspace, file, source, title)
    except InputError:
        if earlier is None:
            raise
    else:
        if earlier is None or runs.latest(hash=draft.hash):
            return draft
    text = (
        f"files that {source} names have changed since it was registered as {earlier.name}. The"
        " registered seeds and frozen copies play. `arena study register` makes a new study."
    )
    workspace.emit(Caution(text))
    return earlier


def register_study(workspace: Workspace, draft: Draft) -> RunRow:
    """The study that is registered already; or else it is checked, frozen and registered now."""

    def details() -> StudyDetails:
        warnings, participants = check_study(workspace, draft), draft.participants
        for entry in participants.components:
            keep_copies(workspace, entry)
        frozen_files.keep(participants.game.recipe, workspace.store.frozen_folder)
        predecessor = _predecessor(workspace, draft)
        return StudyDetails(
            **asdict(participants), title=draft.title, predecessor=predecessor, warnings=warnings
        )

    return register_parent(workspace, "study", draft.design, details, request_of(draft.file))


def run_study(workspace: Workspace, study: RunRow | Draft) -> Study:
    return Study.load(run_experiment(workspace, _Stages(workspace, study)))


def _predecessor(workspace: Workspace, draft: Draft) -> str | None:
    """The last study of the same name and another design."""
    rows = (it for it in workspace.store.runs.all() if it.kind == "study" and it.hash != draft.hash)
    namesakes = [row.name for row in rows if Study.load(row).details.title == draft.title]
    return namesakes[-1] if namesakes else None


class _Stages:
    def __init__(self, workspace: Workspace, study: RunRow | Draft) -> None:
        self._workspace, self._study = workspace, study

    def register(self) -> RunRow:
        study = self._study
        return register_study(self._workspace, study) if isinstance(study, Draft) else study

    def play(self, row: RunRow) -> None:
        workspace, study = self._workspace, Study.load(row)
        if not workspace.store.runs.children(row.id):
            workspace.emit(Notice(f"Study {row.name} is registered as {row.hash}"))
            for warning in study.details.warnings:
                workspace.emit(Caution(warning))
        participants = self._frozen(study.details)
        for index, stage in enumerate(study.design.stages):
            tested = any(each.purpose == "test" for each in study.design.stages[:index])
            proposal = dataclasses.replace(self._proposal(stage, participants), final_stage=tested)
            if stage.halving:
                by = parse_objective(stage.select or "", workspace.resolver, participants.metrics)
                same_objectives(stage, [by.recipe.fingerprint])
                run = play_rounds(workspace, row, stage.name, proposal, by)
            else:
                run = play_part(workspace, row, stage.name, proposal)
            verdict = workspace.store.runs.verdict(run.row.id)
            if verdict is None or verdict.verdict not in OPENS_THE_NEXT:
                return
            if stage.select:
                chosen, _ = winner_of(workspace, study, stage, run)
                sides = participants.sides
                participants = participants.with_sides([sides[chosen], sides[-1]])

    def judge(self, row: RunRow) -> VerdictRow:
        return judge_study(self._workspace, Study.load(row))

    def _frozen(self, details: Participants) -> Participants:
        recipe = frozen_files.kept(details.game.recipe, self._workspace.store.frozen_folder)
        return details.with_components(
            replace(details.game, recipe=recipe), lambda entry: frozen_copy(self._workspace, entry)
        )

    def _proposal(self, stage: Stage, participants: Participants) -> Proposal:
        *menu, baseline = participants.sides
        if stage.select or len(menu) > 1:
            return against_baseline(
                participants,
                [baseline, *menu],
                seeds=stage.seeds,
                limits=stage.limits,
                trust_work=stage.trust_work,
            )
        gates = gates_for(stage.gates, self._workspace.resolver, participants, stage.limits)
        same_objectives(stage, objectives_of(gates))
        return Proposal(
            kind="match",
            participants=participants,
            seeds=stage.seeds,
            limits=stage.limits,
            gates=gates,
            sprt=stage.sprt,
            trust_work=stage.trust_work,
        )
