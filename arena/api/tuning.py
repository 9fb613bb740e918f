"""Tuning a spec's numbers."""

from __future__ import annotations

from collections.abc import Sequence

from arena.errors import InputError
from arena.experiments import tuning
from arena.experiments.terms import limits_for
from arena.report.results import TuningResult
from arena.report.terminal import progress_bar
from arena.running.gates import parse_formula, parse_gate
from arena.running.luck import luck_model_for
from arena.running.registration import MAX_POLICIES
from arena.running.workspace import Execution, PathLike, Workspace
from arena.specs.syntax import one_or_many


def tune(
    spec: str,
    *,
    vary: str | Sequence[str] = (),
    objective: str = "mean",
    constraints: str | Sequence[str] = (),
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
    luck: bool = False,
    luck_model: str | None = None,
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
        luck_entry = luck_model_for(workspace, entry, [start], luck, luck_model)
        metrics = entry.all_metrics(luck_entry)
        task = tuning.Tuning(
            start,
            entry,
            tuning.choose_tunables(workspace, spec, one_or_many(vary)),
            parse_formula(objective, resolver, metrics),
            [parse_gate(text, resolver, metrics, sided=False) for text in one_or_many(constraints)],
            tuning.tuning_seeds(workspace.ledger(entry), cohort, games, generations),
            games,
            generations,
            population,
            limits_for(entry, [start], max_moves, work, time, clock),
            trust_work,
            luck_entry,
        )
        return TuningResult._of(tuning.tune(workspace, task, name))
