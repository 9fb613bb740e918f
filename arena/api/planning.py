"""Planning: how many games it takes to see an effect."""

from __future__ import annotations

from typing import Any

from arena.api.opening import open_loader
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import InputError
from arena.gates.syntax import parse_objective
from arena.judging.estimators import merits
from arena.judging.group_planner import size_groups
from arena.judging.outcomes import Outcomes
from arena.judging.planner import Pilot, size
from arena.procedures.choosing import pilots
from arena.report.plans import GroupPlan, PlanResult
from arena.textfile import PathLike
from arena.workers.process import usable_cores


def plan(
    run: str | None = None,
    *,
    effect: float | str | None = None,
    spread: float | None = None,
    power: float = 0.8,
    pairs: int | None = None,
    workers: int | None = None,
    db: PathLike | None = None,
) -> Any:
    """The pairs needed to see `effect` with the default gate, and the least that `pairs` can see.

    The spread of the paired difference is `spread`, or that of a pilot run: by default the last.
    If the pilot is of groups or a suite, it says whether more members or more seeds would help.
    """
    workers = Request.of("plan", workers=workers).workers or usable_cores()
    if spread is not None and run is None:
        return PlanResult._of(
            size(Pilot(spread=spread), effect=effect, power=power, pairs=pairs, workers=workers)
        )
    with open_loader(db) as loader, loader.store.reading():
        for each in pilots(loader.store, loader.resolver, run):
            mean = parse_objective("mean", loader.resolver, each.design.metrics)
            outcomes = _outcomes(each)
            values = merits(outcomes, mean)
            # A tournament is a pilot for a match between its best two.
            pair = (
                list(values)
                if each.design.paired
                else sorted(values, key=values.__getitem__)[:-3:-1]
            )
            if len(pair) < 2:
                continue
            if each.design.pooled:
                if (spread, pairs) != (None, None):
                    raise InputError("--spread and --pairs are not for groups. Leave them out.")
                return GroupPlan._of(size_groups(outcomes, pair, mean, effect, power))
            pilot = Pilot.of(outcomes, pair, spread)
            return PlanResult._of(
                size(pilot, effect=effect, power=power, pairs=pairs, workers=workers)
            )
    raise InputError(
        "Planning needs a finished match or tournament as its pilot. Run `arena match`, or give"
        " --spread."
    )


def _outcomes(run: Run) -> Outcomes:
    used = None if run.design.pooled else len(run.seeds_used())
    return Outcomes.of_run(run, used=used).without_repeats().faultless()
