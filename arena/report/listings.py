"""The reports of what a store holds: its runs, its cohorts, and whether it is whole."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from arena.events import Interim
from arena.judging.summary import Setting
from arena.procedures.choosing import RunLine
from arena.procedures.verifying import Verification
from arena.report.document import Block, Facts, Grid, Heading, Lead, Line, counted, number
from arena.report.interim import CAVEAT, interim_facts
from arena.report.results import Printable

_SHOWN_PROBLEMS = 50


class RunList(Struct, Printable, frozen=True):
    runs: list[RunLine]

    def _blocks(self) -> Iterator[Block]:
        if not self.runs:
            yield Line("No runs yet. Play one: arena match CANDIDATE BASELINE")
            return
        rows = [
            [
                each.run,
                "stage" if each.parent else each.kind,
                each.registered,
                each.game,
                each.cohort,
                each.verdict,
                str(each.failure_count),
                each.title if len(each.title) <= 80 else f"{each.title[:77]}...",
            ]
            for each in self.runs
        ]
        yield Grid(
            ["run", "kind", "registered", "game", "cohort", "verdict", "failures", ""],
            rows,
            "llllllrl",
            spare=("registered", "game", "cohort", "failures"),
        )


class Unfinished(RunLine, Printable, frozen=True):
    """`interim` and `setting` are of the part in play. No gate is judged."""

    registered_gates: list[str]
    games: int
    setting: Setting | None = None
    interim: Interim | None = None

    def _blocks(self) -> Iterator[Block]:
        yield Lead("unfinished", "No gate is judged yet: repeat the run's command to carry it on.")
        yield Heading(self.title)
        facts = [
            ("Run", self.run),
            ("Registered", self.registered),
            ("Setting", f"{self.game} · {self.cohort}"),
        ]
        yield Facts(
            [
                *facts,
                *(("Gate", gate) for gate in self.registered_gates),
                ("Games", f"{self.games:,} so far"),
            ]
        )
        if self.interim:
            yield Facts(interim_facts(self.interim))
            yield Line(CAVEAT, "quiet")


class VerifyResult(Verification, Printable, frozen=True):
    def _blocks(self) -> Iterator[Block]:
        again = f", {self.played_again:,} of them played again" if self.played_again else ""
        scope = f"{counted(self.runs, 'run')} and {counted(self.games, 'game')}{again}"
        if self.passed:
            yield Lead("pass", f"Verified {scope}: nothing has been altered.")
        else:
            yield Lead("fail", f"Found {counted(len(self.problems), 'problem')} in {scope}.")
        if self.problems:
            rows = [
                [each.table, each.row, each.problem] for each in self.problems[:_SHOWN_PROBLEMS]
            ]
            yield Grid(["table", "row", "problem"], rows, "lll")
        if self.skipped:
            yield Facts([("Not checked", each) for each in self.skipped])
        if self.outdated:
            yield Facts([("Outdated", each) for each in self.outdated])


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
            [each.name, use.run, use.purpose.replace("look", "play"), use.seeds]
            for each in listed
            for use in each.uses
        ]:
            yield Grid(["cohort", "spent by", "for", "seeds"], uses, "llll")
