"""The state of a game's cohorts."""

from __future__ import annotations

from arena.api.opening import open_loader
from arena.report.listings import CohortLine, CohortList, Use
from arena.seeds.files import parse_seeds
from arena.seeds.ledger import Cohort, Ledger, Role
from arena.textfile import PathLike


def cohorts(
    name: str | None, role: Role | None, seeds: str | None, game: str | None, db: PathLike | None
) -> CohortList:
    """All of a game's cohorts, or one. With a role and seeds, that one is defined first."""
    with open_loader(db) as loader:
        entry = loader.game_for(game)
        ledger = loader.ledger(entry)
        if name and role and seeds:
            ledger.define(name, role, parse_seeds(seeds, loader.base))
        shown = [ledger.cohort(name)] if name else ledger.cohorts()
        return CohortList(entry.label, [_line(ledger, cohort) for cohort in shown])


def _line(ledger: Ledger, cohort: Cohort) -> CohortLine:
    marks = ledger.marks(cohort.seeds)
    uses = [
        Use(run, purpose, ledger.describe(shared))
        for (run, purpose), theirs in ledger.uses().items()
        if (shared := marks & theirs)
    ]
    spent = len(marks & ledger.spent())
    return CohortLine(
        name=cohort.name,
        role=cohort.role,
        seeds=str(cohort.seeds),
        size=len(cohort.seeds),
        spent=spent,
        candidates_tried=len(ledger.candidates_tried(cohort.seeds)),
        uses=uses,
    )
