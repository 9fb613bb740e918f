"""Tuning a spec's numbers."""

from __future__ import annotations

from collections.abc import Sequence

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments import tuning
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.terms import limits_for
from arena.experiments.tuning_space import choose_tunables
from arena.report.results import TuningResult
from arena.running.execution import Execution
from arena.running.formats import check_format
from arena.running.gate_syntax import parse_formula, parse_gate
from arena.running.naming import MAX_POLICIES
from arena.running.options import Options
from arena.running.workspace import PathLike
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
    score_range: tuple[float, float] | None = None,
    field: str | Sequence[str] = (),
    cohort: str = "tune",
    max_moves: int | None = None,
    work: int | None = None,
    time: float | None = None,
    clock: str | None = None,
    clock_margin: float | None = None,
    work_slack: float | None = None,
    on_fault: str | None = None,
    retries: int | None = None,
    trust_work: bool = False,
    luck: bool = False,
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
) -> TuningResult:
    """Search a spec's numeric parameters by the cross-entropy method, and freeze the result."""
    arguments = dict(locals())
    if min(generations, games) < 1 or not 4 <= population < MAX_POLICIES:
        raise InputError(
            "Tuning needs 1 or more generations and games, and a population of 4 to"
            f" {MAX_POLICIES - 1}."
        )
    with open_workspace(db, Execution.among(arguments)) as workspace:
        entrants = Entrants(workspace, Asked(Options.among(arguments)))
        [start] = sides = entrants.sides([spec], "baseline")
        participants = entrants.participants(sides)
        check_format(participants.with_sides([start, start]))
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
            limits=limits_for(participants, entrants.options),
            trust_work=trust_work,
        )
        return TuningResult._of(tuning.tune(workspace, task, name))
