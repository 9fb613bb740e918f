"""From a request to the registration of a tuning run, and from its result to a frozen name."""

from __future__ import annotations

from msgspec.structs import replace

from arena.checks.freezing import freeze, name_is_free, with_late_files
from arena.coordinator.proposal import Plan, Proposal
from arena.design.drafting import Drafter
from arena.design.loader import Loader
from arena.design.model import Part
from arena.design.naming import MAX_POLICIES
from arena.design.refusals import Refusal, Refused
from arena.design.request import Request
from arena.design.runs import Run
from arena.design.sides import Side
from arena.errors import InputError, suggest
from arena.gates.expressions import finite
from arena.procedures.tuning import (
    HELD_OUT,
    HELD_OUT_GENERATIONS,
    TUNING,
    Tuning,
    TuningTerms,
    objective_and_constraints,
)
from arena.procedures.tuning_space import choose_tunables, first_spread, variant_of
from arena.seeds.ledger import Ledger, SeedRequest
from arena.specs.syntax import one_or_many

_SIZES = {"cem": (12, 24, 64), "spsa": (100, 8, 8)}  # generations, population and games


def propose_tuning(drafter: Drafter, request: Request) -> Proposal:
    loader, (generations, population, games) = drafter.loader, _sizes(request)
    cast = drafter.cast(drafter.sides(request.subjects, "baseline"))
    if len({side.fingerprint for each in cast for side in each.sides}) > 1:
        raise Refused(Refusal.TUNING_SEVERAL, request.subjects[0])
    start = replace(with_late_files(loader, cast[0].sides[0], cast[0].game), group=None)

    def on_tune_seeds(part: Part) -> Part:
        needed = games * (generations + HELD_OUT_GENERATIONS)
        seeds = _seeds(loader.ledger(part.game), request.tune_cohort, needed)
        return replace(part.with_sides([start]), seeds=seeds)

    design = drafter.design(cast).with_parts(on_tune_seeds)
    objective, constraints, fingerprints = objective_and_constraints(
        request.objective, one_or_many(request.constraints), design, loader.resolver
    )
    tunables = choose_tunables(loader.resolver, start, one_or_many(request.vary))
    terms = TuningTerms(
        objective=objective.text,
        constraints=[gate.text for gate in constraints],
        objectives=fingerprints,
        games=games,
        generations=generations,
        population=population,
        ranges=[(it.name, finite(it.low), finite(it.high), first_spread(it)) for it in tunables],
        method="spsa" if request.method == "spsa" else "cem",
    )

    def prepare() -> dict[str, object]:
        if request.name is not None:
            name_is_free(loader, request.name)
        return {}

    plan = Plan(
        TUNING,
        terms,
        lambda run: Tuning(run, loader.resolver).steps(design, request.name),
        prepare=prepare,
    )
    return Proposal(design, plan)


def freeze_result(loader: Loader, run: Run, start: Side, name: str | None) -> str | None:
    """Returns the name. A finished run may be asked for again, to freeze it under another."""
    if (held_out := run.steps().get(HELD_OUT)) is None:
        return None
    played = held_out.part.sides[0]
    name = (played.label if name is None else name).strip()
    freeze(loader, name, variant_of(loader.resolver, start, played.spec))
    return name


def _sizes(request: Request) -> tuple[int, int, int]:
    if request.method not in _SIZES:
        raise InputError(
            f"Unknown method {request.method!r}. {suggest(str(request.method), _SIZES)}"
        )
    if request.method == "spsa" and request.constraints:
        raise Refused(Refusal.CONSTRAINED_SPSA)
    given = zip(
        (request.generations, request.population, request.games),
        _SIZES[request.method],
        strict=True,
    )
    generations, population, games = (usual if it is None else it for it, usual in given)
    if min(generations, games) < 1 or not 4 <= population < MAX_POLICIES:
        raise InputError(
            "Tuning needs 1 or more generations and games, and a population of 4 to"
            f" {MAX_POLICIES - 1}."
        )
    return generations, population, games


def _seeds(ledger: Ledger, name: str, needed: int) -> SeedRequest:
    cohort = ledger.cohort(name)
    if cohort.role != "tune":
        raise InputError(f"Tuning uses tune seeds, and the role of {cohort.name} is {cohort.role}.")
    if len(cohort.seeds) < needed:
        raise InputError(
            f"This needs {needed:,} seeds, and {cohort.name} has {len(cohort.seeds):,}."
        )
    seeds = cohort.seeds.head(needed)
    return SeedRequest(str(seeds), seeds, needed, open=False)
