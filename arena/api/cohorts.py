"""The state of a game's cohorts."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from arena.api.opening import open_workspace
from arena.report.document import Block, Grid, Heading, number
from arena.report.results import Printable
from arena.results.history import played_runs
from arena.running.registration import candidates_of
from arena.running.runs import Run
from arena.running.workspace import PathLike
from arena.seeds.files import parse_seeds
from arena.seeds.ledger import Cohort, Ledger, Role


class Use(Struct, frozen=True):
    run: str
    purpose: str  # `look`, or `training` of one of its policies
    seeds: str


class CohortLine(Struct, frozen=True):
    name: str
    role: str
    seeds: str
    size: int
    spent: int  # seeds, or openings if the game has only so many
    candidates_tried: int
    uses: list[Use]


class CohortList(Struct, Printable, frozen=True):
    game: str
    cohorts: list[CohortLine]

    def _blocks(self) -> Iterator[Block]:
        yield Heading(f"Cohorts of {self.game}")
        rows = [
            [
                each.name,
                each.role,
                each.seeds,
                number(each.spent),
                number(len({use.run for use in each.uses})),
                number(each.candidates_tried),
            ]
            for each in self.cohorts
        ]
        yield Grid(["cohort", "role", "seeds", "spent", "runs", "candidates tried"], rows, "lllrrr")
        listed = [
            each
            for each in self.cohorts
            if len(self.cohorts) == 1 or each.role in ("validation", "final")
        ]
        if uses := [
            [each.name, use.run, use.purpose, use.seeds] for each in listed for use in each.uses
        ]:
            yield Grid(["cohort", "spent by", "for", "seeds"], uses, "llll")


def cohorts(
    name: str | None, role: Role | None, seeds: str | None, game: str | None, db: PathLike | None
) -> CohortList:
    """All of a game's cohorts, or one. With a role and seeds, that one is defined first."""
    with open_workspace(db) as workspace:
        store, entry = workspace.store, workspace.game_for(game)
        ledger = workspace.ledger(entry)
        if name and role and seeds:
            ledger.define(name, role, parse_seeds(seeds, workspace.base))
        runs = played_runs(store, store.runs.of_family(entry.family))
        shown = [ledger.cohort(name)] if name else ledger.cohorts()
        return CohortList(entry.label, [_line(ledger, cohort, runs) for cohort in shown])


def _line(ledger: Ledger, cohort: Cohort, runs: list[Run]) -> CohortLine:
    marks = ledger.marks(cohort.seeds)
    uses = [
        Use(run, purpose, ledger.describe(shared))
        for (run, purpose), theirs in ledger.uses().items()
        if (shared := marks & theirs)
    ]
    lookers = {use.run for use in uses if use.purpose == "look"}
    tried = {each for run in runs if run.row.name in lookers for each in candidates_of(run.details)}
    spent = len(marks & ledger.spent())
    return CohortLine(
        name=cohort.name,
        role=cohort.role,
        seeds=str(cohort.seeds),
        size=len(cohort.seeds),
        spent=spent,
        candidates_tried=len(tried),
        uses=uses,
    )
