"""Plays a study stage by stage: select, lock, confirm."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from arena.checks.freezing import keep_copies
from arena.coordinator.proposal import Plan, Proposal, Steps
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.request import Request
from arena.design.runs import Run
from arena.design.samples import with_meetings
from arena.errors import InputError
from arena.events import Caution, Notice
from arena.judging.judge import verdict_row
from arena.judging.summary import identities_of, summary_of
from arena.procedures.halving import rounds_of
from arena.procedures.procedure import Stepwise
from arena.procedures.selection import locked, objective_of
from arena.procedures.study_checks import check_study
from arena.procedures.study_draft import STUDY, Stage, StudyDraft, StudyTerms, draft_study
from arena.procedures.study_file import StudyFile
from arena.procedures.study_summary import (
    OPENS_THE_NEXT,
    StudySummary,
    summarise,
)
from arena.specs import frozen_files
from arena.specs.recipe import digest


class Study(Stepwise):
    is_frozen, is_one_table = True, False

    def steps_for(self, loader: Loader, design: Design, request: Request) -> Steps:
        return self.steps(_frozen(self.run))

    def steps(self, design: Design) -> Steps:
        stages = msgspec.convert(self.run.plan, StudyTerms).stages
        for index, stage in enumerate(stages):
            own = stage.of(design)
            if stage.halving:
                by = objective_of(stage, design, self.resolver)
                runs = yield from rounds_of(against_baseline(own), stage.name, by)
            else:
                tested = any(each.purpose == "test" for each in stages[:index])
                runs = [
                    (yield Proposal(_played_as(stage, own), step=stage.name, may_open_final=tested))
                ]
            if any(summary_of(each).verdict not in OPENS_THE_NEXT for each in runs):
                break
            if stage.select:
                design = locked(design, stage, runs[-1], self.resolver)[0]
        summary = self.summary()
        outcome = {
            "winner": summary.winner.fingerprint if summary.winner else None,
            "stages": [[stage.run, stage.verdict] for stage in summary.stages],
        }
        return verdict_row(summary.verdict, outcome)

    def summary(self) -> StudySummary:
        return summarise(self.run, self.resolver)


def against_baseline(design: Design) -> Design:
    """A tournament that measures the menu alike. The baseline, which was last, comes first."""
    *menu, baseline = ((it.name, it.fingerprint, it.odds) for it in identities_of(design))
    sides = [len(menu), *(side for side, key in enumerate(menu) if key != baseline)]
    return design.with_only(sides).with_parts(lambda part: replace(part, gauntlet=part.sides_meet))


def _played_as(stage: Stage, design: Design) -> Design:
    if stage.select or len(design.first.members) > 2:
        return with_meetings(against_baseline(design))
    return replace(
        design, paired=True, gates=stage.gates, objectives=stage.objectives, sprt=stage.sprt
    )


def propose_study(loader: Loader, draft: StudyDraft) -> Proposal:
    def prepare() -> dict[str, Any]:
        """Checks and freezes it. Its predecessor is the last of its name and of another design."""
        warnings = check_study(loader, draft)
        for part in draft.design.parts:
            for entry in part.components:
                keep_copies(loader, entry)
            frozen_files.keep(part.game.recipe, loader.store.frozen_folder)
        namesakes = (
            Run.load(loader.store, it) for it in loader.store.runs.titled(STUDY, draft.title)
        )
        others = [each.row.name for each in namesakes if not proposal.is_met_by(each)]
        return {"warnings": warnings, "predecessor": others[-1] if others else None}

    def steps(run: Run) -> Steps:
        if not run.children():
            loader.emit(Notice(f"Study {run.row.name} is registered as {run.row.hash}"))
            for warning in run.details.warnings:
                loader.emit(Caution(warning))
        return Study(run, loader.resolver).steps(_frozen(run))

    plan = Plan(
        STUDY, draft.terms, steps, draft.title, cohort="", alias=draft.alias, prepare=prepare
    )
    proposal = Proposal(draft.design, plan)
    return proposal


def propose_study_file(loader: Loader, file: StudyFile, source: Path, fresh: bool) -> Proposal:
    """What was registered from this text plays, even if the files that it names have changed.

    Not so in the queue, where to submit a study is to register it as it now is.
    """
    row = (
        None
        if fresh or loader.revisions.fetches
        else loader.store.runs.latest(request=file.identity())
    )
    earlier = Run.load(loader.store, row) if row else None
    try:
        proposal = propose_study(loader, draft_study(loader, file, source))
    except InputError:
        if earlier is None:
            raise
    else:
        is_registered = loader.store.runs.latest(hash=digest(proposal.registration(None)))
        if earlier is None or is_registered or proposal.is_met_by(earlier):
            return proposal
    text = (
        f"files that {source} names have changed since it was registered as {earlier.row.name}. The"
        " registered seeds and frozen copies play. `arena study register` makes a new study."
    )
    loader.emit(Caution(text))
    terms = msgspec.convert(earlier.plan, StudyTerms)
    draft = StudyDraft(design=_frozen(earlier), terms=terms, title=earlier.row.title, given=[])
    return propose_study(loader, draft)


def _frozen(study: Run) -> Design:
    """Its design, playing the copies that were made when it was registered."""
    folder = study.store.frozen_folder
    return study.design.with_parts(
        lambda it: it.with_recipes(lambda own: frozen_files.kept(own, folder))
    )
