"""Tuning a spec's numbers."""

from __future__ import annotations

from collections.abc import Sequence

from arena.api.opening import open_workspace
from arena.errors import InputError, suggest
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

_SIZES = {"cem": (12, 24, 64), "spsa": (100, 8, 8)}  # generations, population and games


def tune(
    spec: str,
    *,
    vary: str | Sequence[str] = (),
    objective: str = "mean",
    constraints: str | Sequence[str] = (),
    method: str = "cem",
    generations: int | None = None,
    population: int | None = None,
    games: int | None = None,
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
) -> TuningResult:
    """Search a spec's numbers by the cross-entropy method or SPSA, and freeze the result."""
    arguments = dict(locals())
    if method not in _SIZES:
        raise InputError(f"Unknown method {method!r}. {suggest(str(method), _SIZES)}")
    if method == "spsa" and constraints:
        raise InputError("SPSA holds no constraints. Leave them out, or use --method cem.")
    sizes = zip((generations, population, games), _SIZES[method], strict=True)
    generations, population, games = (usual if it is None else it for it, usual in sizes)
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
            tunables=choose_tunables(resolver, start, one_or_many(vary)),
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
            method="spsa" if method == "spsa" else "cem",
        )
        return TuningResult._of(tuning.tune(workspace, task, name))
