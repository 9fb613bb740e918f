"""Studies, and the ladder, which is one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from arena.experiments import study
from arena.experiments import study_checks as enrolment
from arena.experiments import study_design as design
from arena.experiments.study_file import StageFile, StudyFile, read_study
from arena.report.results import StudyResult
from arena.report.terminal import progress_bar
from arena.running.workspace import Execution, PathLike, Workspace, tell
from arena.seeds.files import SeedsLike, parse_seeds
from arena.specs.syntax import one_or_many

_LADDER_MS = 10.0


def register_study(file: PathLike, *, db: PathLike | None = None) -> StudyResult:
    """Check a study file, freeze its policies and record it. No game is played."""
    path = Path(file)
    parsed = read_study(path)
    with Workspace.open(db) as workspace:
        workspace.base = path.resolve().parent
        draft = design.draft_study(workspace, parsed, path)
        registered = enrolment.register_study(workspace, draft, parsed.name or path.stem)
        return StudyResult._of(study.summarise(workspace, registered))


def run_study(
    file: PathLike,
    *,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> StudyResult:
    """Register a study if that is still to do, and carry on from where it stopped."""
    path = Path(file)
    parsed = read_study(path)
    with Workspace.open(
        db, Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    ) as workspace:
        workspace.base = path.resolve().parent
        registered = enrolment.study_to_run(workspace, parsed, path)
        if isinstance(registered, design.Draft):
            registered = enrolment.register_study(workspace, registered, parsed.name or path.stem)
        if not workspace.store.runs.children(registered.row.id):
            tell(f"Study {registered.row.name} is registered as {registered.row.hash}")
            for warning in registered.details.warnings:
                tell(f"Warning: {warning}")
        return StudyResult._of(study.run_study(workspace, registered))


def ladder(
    candidate: str,
    baseline: str,
    *,
    work: int | Sequence[int],
    time: float | Sequence[float] = (),
    game: str | None = None,
    cohort: str | None = None,
    seeds: SeedsLike | None = None,
    max_moves: int | None = None,
    trust_work: bool = False,
    luck: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> StudyResult:
    """Measure one pair at several work budgets, and at equal time: by default 10 ms a move."""
    cohort = "probe" if cohort is None and seeds is None else cohort
    budgets = [(f"work {each}", each, None) for each in sorted(set(one_or_many(work)))]
    timed = [
        (f"{each:g} ms", None, each) for each in sorted(set(one_or_many(time) or [_LADDER_MS]))
    ]
    listed = (
        seeds
        if seeds is None or isinstance(seeds, str)
        else parse_seeds(seeds, Path()).array().tolist()
    )
    stages = [
        StageFile(name, cohort, listed, max_moves, amount, ms, trust_work=trust_work)
        for name, amount, ms in (*budgets, *timed)
    ]
    file = StudyFile(
        "The difference between the two depends on their budget.",
        baseline,
        candidate,
        stages,
        game=game,
        luck=luck,
        luck_model=luck_model,
    )
    with Workspace.open(
        db, Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    ) as workspace:
        title = "Ladder of " + " against ".join(map(workspace.label, (candidate, baseline)))
        return StudyResult._of(
            study.run_study(
                workspace,
                enrolment.register_study(
                    workspace, design.draft_study(workspace, file, None), title
                ),
            )
        )
