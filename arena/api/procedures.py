"""Studies, ladders and tuning."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.api.keywords import takes_options, with_roster
from arena.api.opening import open_coordinator
from arena.design.drafting import Drafter
from arena.design.naming import text_of
from arena.design.request import Request
from arena.procedures.study import propose_study, propose_study_file
from arena.procedures.study_draft import draft_ladder, draft_study
from arena.procedures.study_file import read_study
from arena.procedures.tuning_draft import freeze_result, propose_tuning
from arena.report.results import StudyResult, TuningResult
from arena.report.run_result import result_of
from arena.textfile import PathLike


def register_study(file: PathLike, *, db: PathLike | None = None) -> StudyResult:
    """Check a study file, freeze its policies and record it. None of its seeds is played."""
    path, request = Path(file), replace(Request.of("study run", db=db), subjects=(str(file),))
    parsed = read_study(path)
    with open_coordinator(request) as (loader, coordinator):
        loader = loader.at(path.resolve().parent)
        proposal = propose_study(loader, draft_study(loader, parsed, path))
        result: StudyResult = result_of(
            coordinator.registrar(loader, request).run_for(proposal), loader.resolver
        )
        return result


@takes_options("study run")
def run_study(file: PathLike, **options: Any) -> StudyResult:
    """Register a study if that is still to do, and carry on from where it stopped."""
    path, request = Path(file), replace(Request.of("study run", **options), subjects=(str(file),))
    parsed = read_study(path)
    with open_coordinator(request) as (loader, coordinator):
        loader = loader.at(path.resolve().parent)
        job = coordinator.start(
            loader, request, propose_study_file(loader, parsed, path, request.fresh)
        )
        result: StudyResult = result_of(coordinator.finish(job), loader.resolver)
        return result


@takes_options("ladder")
def ladder(candidate: Any, baseline: Any, **options: Any) -> StudyResult:
    """Measure one pair at several budgets. With no time or clock, one is 10 ms a move."""
    request, roster = with_roster(flags := Request.of("ladder", **options))
    with open_coordinator(request) as (loader, coordinator):
        request = replace(
            request, subjects=tuple(text_of(it, loader.save) for it in (candidate, baseline))
        )
        draft = draft_ladder(
            Drafter(loader, flags, "ladder", roster), replace(flags, subjects=request.subjects)
        )
        job = coordinator.start(loader, request, propose_study(loader, draft))
        result: StudyResult = result_of(coordinator.finish(job), loader.resolver)
        return result


@takes_options("tune")
def tune(spec: str, **options: Any) -> TuningResult:
    """Search a spec's numbers by the cross-entropy method or SPSA, and freeze the result."""
    request, roster = with_roster(flags := replace(Request.of("tune", **options), subjects=(spec,)))
    with open_coordinator(request) as (loader, coordinator):
        proposal = propose_tuning(Drafter(loader, flags, "tune", roster), request)
        run = coordinator.finish(coordinator.start(loader, request, proposal))
        name = freeze_result(loader, run, proposal.design.first.sides[0], request.name)
        result: TuningResult = replace(result_of(run, loader.resolver), name=name)
        return result
