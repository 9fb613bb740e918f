"""The procedure of each kind of run."""

from __future__ import annotations

from arena.design.runs import Run
from arena.procedures.bisection import BISECTION, Bisect
from arena.procedures.halving import HALVING, Halving
from arena.procedures.procedure import Procedure
from arena.procedures.study import Study
from arena.procedures.study_draft import STUDY
from arena.procedures.tuning import TUNING, Tuning
from arena.specs.resolve import Resolver

_STEPWISE: dict[str, type[Procedure]] = {
    HALVING: Halving,
    STUDY: Study,
    TUNING: Tuning,
    BISECTION: Bisect,
}


def procedure_for(kind: str) -> type[Procedure]:
    return _STEPWISE.get(kind, Procedure)


def procedure_of(run: Run, resolver: Resolver) -> Procedure:
    return procedure_for(run.row.kind)(run, resolver)
