"""The sequential test, on counts that were gathered elsewhere."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.errors import InputError
from arena.report.document import Block, Facts
from arena.report.match import elo_facts
from arena.report.results import Printable
from arena.stats.elo import Counts, Elo, Model, elo_of, llr_of
from arena.stats.sequential import ERROR_RATE, Sprt, decide

_MAX_COUNT = 10**12


class SprtFigures(Elo, Printable, frozen=True, kw_only=True):
    llr: float
    model: str
    bounds: tuple[float, float]
    thresholds: tuple[float, float]
    accepted: str | None

    def _blocks(self) -> Iterator[Block]:
        (low, high), outcome = (
            self.thresholds,
            f"{self.accepted} accepted" if self.accepted else "play on",
        )
        test = f"{self.bounds[0]:g} against {self.bounds[1]:g} {self.model} Elo"
        yield Facts(
            [
                ("Test", test),
                ("LLR", f"{self.llr:+.2f} ({low:.2f}, {high:.2f}): {outcome}"),
                *elo_facts(self),
            ]
        )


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
