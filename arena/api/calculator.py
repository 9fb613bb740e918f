"""The sequential test, on counts that were gathered elsewhere."""

from __future__ import annotations

from collections.abc import Sequence

from arena.errors import InputError
from arena.report.plans import SprtFigures
from arena.stats.elo import Counts, Model, elo_of, llr_of
from arena.stats.sequential import ERROR_RATE, Sprt, decide

_MAX_COUNT = 10**12


def sprt(
    counts: Sequence[int],
    bounds: tuple[float, float],
    model: Model,
    alpha: float | None,
    beta: float | None,
) -> SprtFigures:
    if min(counts) < 0 or sum(counts) > _MAX_COUNT:
        raise InputError(f"Counts cannot be negative, or add up to more than {_MAX_COUNT:,}.")
    test = Sprt(
        bounds, model, ERROR_RATE if alpha is None else alpha, ERROR_RATE if beta is None else beta
    )
    test.check()
    llr = llr_of(Counts.of(counts), bounds, model)
    accepted = {True: "H1", False: "H0", None: None}[decide(llr, test.thresholds)]
    return SprtFigures._of(
        elo_of(Counts.of(counts)),
        llr=llr,
        model=model,
        bounds=bounds,
        thresholds=test.thresholds,
        accepted=accepted,
    )
