"""Studies, and the ladder, which is one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments import study
from arena.experiments.study_design import Study, draft_study
from arena.experiments.study_file import StageFile, StudyFile, read_study
from arena.experiments.study_summary import summarise
from arena.report.results import StudyResult
from arena.running.execution import Execution
from arena.running.sides import Odds, parse_odds
from arena.running.workspace import PathLike
from arena.seeds.files import SeedsLike, parse_seeds
from arena.specs.syntax import one_or_many

_LADDER_MS = 10.0


def register_study(file: PathLike, *, db: PathLike | None = None) -> StudyResult:
    """Check a study file, freeze its policies and record it. No game is played."""
    path = Path(file)
    parsed = read_study(path)
    with open_workspace(db) as workspace:
        workspace.base = path.resolve().parent
        row = study.register_study(
            workspace, draft_study(workspace, parsed, path, parsed.name or path.stem)
        )
        return StudyResult._of(summarise(workspace, Study.load(row)))


def run_study(
    file: PathLike,
    *,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    affinity: bool = False,
    progress: float | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> StudyResult:
    """Register a study if that is still to do, and carry on from where it stopped."""
    execution = Execution.among(locals())
    path = Path(file)
    parsed = read_study(path)
    with open_workspace(db, execution) as workspace:
        workspace.base = path.resolve().parent
        chosen = study.study_to_run(workspace, parsed, path, parsed.name or path.stem)
        return StudyResult._of(summarise(workspace, study.run_study(workspace, chosen)))


def ladder(
    candidate: str,
    baseline: str,
    *,
    work: int | Sequence[int] = (),
    time: float | Sequence[float] = (),
    clock: str | Sequence[str] = (),
    on_fault: str | None = None,
    retries: int | None = None,
    game: str | None = None,
    field: str | Sequence[str] = (),
    odds: Odds = (),
    score_range: tuple[float, float] | None = None,
    cohort: str | None = None,
    seeds: SeedsLike | None = None,
    max_moves: int | None = None,
    trust_work: bool = False,
    luck: bool = False,
    luck_fit: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    affinity: bool = False,
    progress: float | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> StudyResult:
    """Measure one pair at several budgets. With no time or clock, one is 10 ms a move."""
    execution = Execution.among(locals())
    if not any(map(one_or_many, (work, time, clock))):
        raise InputError("Give the rungs of the ladder: --work, --time or --clock, once for each.")
    cohort = "probe" if cohort is None and seeds is None else cohort
    listed = (
        seeds
        if seeds is None or isinstance(seeds, str)
        else parse_seeds(seeds, Path()).array().tolist()
    )
    rung = StageFile(cohort=cohort, seeds=listed, max_moves=max_moves, trust_work=trust_work)
    stages = [replace(rung, name=f"work {it}", work=it) for it in sorted(set(one_or_many(work)))]
    times = sorted(set(one_or_many(time) or ([] if clock else [_LADDER_MS])))
    stages += [replace(rung, name=f"{each:g} ms", time=each) for each in times]
    stages += [
        replace(rung, name=f"clock {it}", clock=it) for it in dict.fromkeys(one_or_many(clock))
    ]
    file = StudyFile(
        hypothesis="The difference between the two depends on their budget.",
        baseline=baseline,
        candidates=candidate,
        stages=stages,
        on_fault=on_fault,
        retries=retries,
        game=game,
        field=one_or_many(field),
        odds=parse_odds(odds),
        score_range=score_range,
        luck=luck,
        luck_fit=luck_fit,
        luck_model=luck_model,
    )
    with open_workspace(db, execution) as workspace:
        draft = draft_study(workspace, file, source=None, title=None)
        return StudyResult._of(summarise(workspace, study.run_study(workspace, draft)))
