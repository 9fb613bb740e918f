"""Studies, ladders, tuning and planning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.evidence import design, planning, study, tuning
from arena.evidence.gates import parse_formula, parse_gate
from arena.evidence.history import played_runs
from arena.evidence.registration import MAX_POLICIES, limits_for
from arena.evidence.studyfile import StageFile, StudyFile, read_study
from arena.evidence.workspace import Execution, PathLike, Workspace, open_store, tell
from arena.play.pool import usable_cores
from arena.report.document import Block, Facts, number
from arena.report.results import Printable, StudyResult, TuningResult
from arena.report.terminal import progress_bar

_LADDER_MS = 10.0


def register_study(file: PathLike, *, db: PathLike | None = None) -> StudyResult:
    """Check a study file, freeze its policies and record it. No game is played."""
    path = Path(file)
    parsed = read_study(path)
    with Workspace.open(db) as workspace:
        workspace.base = path.resolve().parent
        draft = design.draft_study(workspace, parsed, path)
        registered = design.register_study(workspace, draft, parsed.name or path.stem)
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
        registered = design.study_to_run(workspace, parsed, path)
        if isinstance(registered, design.Draft):
            registered = design.register_study(workspace, registered, parsed.name or path.stem)
        if not workspace.store.runs.children(registered.row.id):
            tell(f"Study {registered.row.name} is registered as {registered.row.hash}")
            for warning in registered.details.warnings:
                tell(f"Warning: {warning}")
        return StudyResult._of(study.run_study(workspace, registered))


def ladder(
    candidate: str,
    baseline: str,
    *,
    work: Sequence[int],
    time: Sequence[float] = (),
    game: str | None = None,
    cohort: str | None = None,
    seeds: str | None = None,
    max_moves: int | None = None,
    trust_work: bool = False,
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
    budgets = [(f"work {each}", each, None) for each in sorted(set(work))]
    timed = [(f"{each:g} ms", None, each) for each in sorted(set(time or [_LADDER_MS]))]
    stages = [
        StageFile(name, cohort, seeds, max_moves, amount, ms, trust_work=trust_work)
        for name, amount, ms in (*budgets, *timed)
    ]
    file = StudyFile(
        "The difference between the two depends on their budget.",
        baseline,
        candidate,
        stages,
        game=game,
    )
    with Workspace.open(
        db, Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    ) as workspace:
        title = "Ladder of " + " against ".join(map(workspace.label, (candidate, baseline)))
        return StudyResult._of(
            study.run_study(
                workspace,
                design.register_study(workspace, design.draft_study(workspace, file, None), title),
            )
        )


def tune(
    spec: str,
    *,
    vary: Sequence[str] = (),
    objective: str = "mean(score)",
    constraints: Sequence[str] = (),
    generations: int = 12,
    population: int = 24,
    games: int = 64,
    name: str | None = None,
    game: str | None = None,
    cohort: str = "tune",
    max_moves: int | None = None,
    work: int | None = None,
    time: float | None = None,
    clock: str | None = None,
    trust_work: bool = False,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> TuningResult:
    """Search a spec's numeric parameters by the cross-entropy method, and freeze the result."""
    if min(generations, games) < 1 or not 4 <= population < MAX_POLICIES:
        raise InputError(
            "Tuning needs 1 or more generations and games, and a population of 4 to"
            f" {MAX_POLICIES - 1}."
        )
    with Workspace.open(
        db, Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    ) as workspace:
        [start] = workspace.entries([spec])
        entry, resolver = workspace.game_for(game, [start]), workspace.resolver
        task = tuning.Tuning(
            start,
            entry,
            tuning.choose_knobs(workspace, spec, vary),
            parse_formula(objective, resolver, entry.all_metrics),
            [parse_gate(text, resolver, entry.all_metrics, sided=False) for text in constraints],
            tuning.tuning_seeds(workspace.ledger(entry), cohort, games, generations),
            games,
            generations,
            population,
            limits_for(entry, [start], max_moves, work, time, clock),
            trust_work,
        )
        return TuningResult._of(tuning.tune(workspace, task, name))


class PlanResult(planning.Sizing, Printable, frozen=True):
    def _blocks(self) -> Iterator[Block]:
        source = f"from run {self.pilot}" if self.pilot else "as given"
        facts = [("Spread", f"{number(self.spread)} for the paired difference in score, {source}")]
        if self.pairs:
            facts.append(
                (
                    "Needed",
                    (
                        f"{self.pairs:,} pairs ({self.games:,} games), to see {number(self.effect)}"
                        f" {self.unit} with power {self.power:.0%}"
                    ),
                )
            )
        if self.seconds and self.cpu_seconds:
            facts.append(
                (
                    "Time",
                    (
                        f"about {_duration(self.seconds)} of thinking on {self.workers} workers"
                        f" ({_duration(self.cpu_seconds)} of CPU)"
                    ),
                )
            )
        seen = (
            f"{self.cohort_pairs:,} pairs can see {number(self.smallest_effect)} {self.unit} or"
            f" more with power {self.power:.0%}"
        )
        facts.append(("Cohort", seen))
        if self.cohort_power is not None:
            facts.append(
                ("", f"and have a {self.cohort_power:.0%} chance of seeing {number(self.effect)}")
            )
        yield Facts([*facts, *(("Warning", each) for each in self.warnings)])


def _duration(seconds: float) -> str:
    size, unit = next(
        (
            each
            for each in ((86_400, "days"), (3_600, "hours"), (60, "minutes"))
            if seconds >= 2 * each[0]
        ),
        (1, "seconds"),
    )
    return f"{float(f'{seconds / size:.2g}'):,g} {unit}"


def plan(
    run: str | None = None,
    *,
    effect: float | str | None = None,
    spread: float | None = None,
    power: float = 0.8,
    pairs: int | None = None,
    workers: int | None = None,
    db: PathLike | None = None,
) -> PlanResult:
    """The pairs needed to see `effect` with the default gate, and the least that `pairs` can see.

    The spread of the paired difference is `spread`, or that of a pilot match: by default the last.
    """
    Execution(workers)
    if spread is not None and run is None:
        pilot = planning.Pilot(spread)
    else:
        with open_store(db) as store:
            runs = played_runs(store, [store.runs.find(run)] if run else store.runs.all())
            matches = [
                each
                for each in runs
                if each.row.kind == "match" and store.runs.verdict(each.row.id)
            ]
            if not matches:
                raise InputError(
                    "Planning needs a finished match as its pilot. Run `arena match`, or give"
                    " --spread."
                )
            pilot = planning.Pilot.of(store, matches[-1])
        pilot = pilot if spread is None else replace(pilot, spread=spread)
    return PlanResult._of(planning.size(pilot, effect, power, pairs, workers or usable_cores()))
