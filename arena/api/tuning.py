"""Tuning a spec's numbers."""

from __future__ import annotations

from collections.abc import Sequence

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments import tuning
from arena.experiments.terms import limits_for
from arena.experiments.tuning_space import choose_tunables
from arena.report.results import TuningResult
from arena.running.formats import check_format
from arena.running.gates import parse_formula, parse_gate
from arena.running.luck import with_luck
from arena.running.naming import MAX_POLICIES, participants_of, sides_of
from arena.running.workspace import Execution, PathLike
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
    field: str | Sequence[str] = (),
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
    execution = Execution(
        workers=workers, cluster=cluster, timeout=timeout, memory=memory, fresh=fresh, retry=retry
    )
    with open_workspace(db, execution) as workspace:
        [start] = sides = sides_of(workspace, [spec], "baseline")
        participants = participants_of(workspace, sides, game=game, field=field)
        check_format(participants.with_sides([start, start]))
        participants = with_luck(workspace, participants, luck, luck_model)
        resolver, metrics = workspace.resolver, participants.metrics
        ledger = workspace.ledger(participants.game)
        task = tuning.Tuning(
            participants=participants,
            tunables=choose_tunables(resolver, start.spec, one_or_many(vary)),
            objective=parse_formula(objective, resolver, metrics),
            constraints=[
                parse_gate(text, resolver, metrics, sided=False)
                for text in one_or_many(constraints)
            ],
            seeds=tuning.tuning_seeds(ledger, cohort, games, generations),
            games=games,
            generations=generations,
            population=population,
            limits=limits_for(participants, max_moves=max_moves, work=work, time=time, clock=clock),
            trust_work=trust_work,
        )
        return TuningResult._of(tuning.tune(workspace, task, name))
