"""Studies, ladders, tuning, histories and bisections."""

from __future__ import annotations

import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.api.commands import play
from arena.api.keywords import takes_options
from arena.api.opening import open_coordinator
from arena.design.request import Request
from arena.errors import InputError
from arena.procedures.study import propose_study
from arena.procedures.study_draft import draft_study
from arena.procedures.study_file import read_study
from arena.report.results import BisectResult, StudyResult, TuningResult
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
    result: StudyResult = play(Request.of("study run", **options), [os.fspath(file)])
    return result


@takes_options("ladder")
def ladder(candidate: Any, baseline: Any, **options: Any) -> StudyResult:
    """Measure one pair at several budgets. With no time or clock, one is 10 ms a move."""
    result: StudyResult = play(Request.of("ladder", **options), [candidate, baseline])
    return result


@takes_options("tune")
def tune(spec: str, **options: Any) -> TuningResult:
    """Search a spec's numbers by the cross-entropy method or SPSA, and freeze the result."""
    result: TuningResult = play(Request.of("tune", **options), [spec])
    return result


@takes_options("history")
def history(*series: Any, **options: Any) -> Any:
    """Measure the versions of each series. The arguments are those of `arena history`.

    A series from memory is a name and a mapping from steps to policies. Returns a
    `TournamentResult` or a `ComparisonResult`, whose `standings.history` is in order.
    """
    sides = []
    for each in series:
        has_steps = isinstance(each, tuple) and len(each) == 2 and isinstance(each[1], Mapping)
        sides += (
            [(f"{each[0]}@{_whole(step)}", it) for step, it in each[1].items()]
            if has_steps
            else [each]
        )
    return play(Request.of("history", **options), sides)


def _whole(step: Any) -> int:
    if not (isinstance(step, Real) and float(step) >= 0 and float(step).is_integer()):
        raise InputError(f"A step is a whole number from 0, not {step!r}.")
    return int(float(step))


@takes_options("bisect")
def bisect(range: str, **options: Any) -> BisectResult:
    """Find the version of `SIDE@GOOD..BAD` at which strength fell, and confirm that step."""
    result: BisectResult = play(Request.of("bisect", **options), [range])
    return result
