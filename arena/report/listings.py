"""The reports of what a store holds: its runs, its cohorts, and whether it is whole."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta

from msgspec import Struct

from arena.events import Interim
from arena.judging.summary import Setting
from arena.procedures.lines import RunLine
from arena.procedures.verifying import Verification
from arena.report.charges import charges_text
from arena.report.document import (
    Block,
    Facts,
    Grid,
    Heading,
    Lead,
    Line,
    counted,
    interval,
    number,
)
from arena.report.interim import CAVEAT, interim_facts
from arena.report.results import Printable

_SHOWN_PROBLEMS = 50
_REPEAT = "repeat the run's command to carry it on"
_NEXT = {
    "running": "it is being played",
    "watching": "it is being played",
    "queued": "it is waiting in the queue",
    "paused": "it is paused, until `arena queue resume`",
    "cancelled": "it was cancelled, and `arena queue resume` would carry it on",
    "failed": "it could not be played. Put that right, and then `arena queue resume` it",
}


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
                outcome_of(each),
                str(each.failure_count),
                _title(each, 80),
            ]
            for each in self.runs
        ]
        yield Grid(
            ["run", "kind", "registered", "game", "cohort", "verdict", "failures", ""],
            rows,
            "llllllrl",
            spare=("registered", "game", "cohort", "failures"),
        )


class QueueList(Struct, Printable, frozen=True):
    """In the order in which they are played. `served` says whether a server is playing them."""

    queue: list[RunLine]
    served: bool

    def _blocks(self) -> Iterator[Block]:
        rows = [
            [
                each.run,
                each.state,
                str(each.priority),
                each.owner or "",
                progress_text(each),
                estimate_text(each),
                llr_text(each),
                _title(each, 60),
            ]
            for each in self.queue
        ]
        columns = ["run", "state", "priority", "owner", "games", "estimate", "LLR", ""]
        if rows:
            yield Grid(columns, rows, "llrlllll")
        else:
            yield Line("The queue is empty. Add to it: arena submit match CANDIDATE BASELINE")
        if errors := [(each.run, each.error) for each in self.queue if each.error]:
            yield Facts([(run, " ".join(error.split())) for run, error in errors])
        if not self.served:
            yield Line("No server is playing this queue. Start one: arena serve", "warning")


def _title(line: RunLine, width: int) -> str:
    """With the commits of a match's sides."""
    title = line.title if len(line.title) <= width else f"{line.title[: width - 3]}..."
    commits = [it.commit[:10] for it in line.commits if it.commit[:7] not in title]
    return title + f" ({', '.join(commits)})" * (0 < len(commits) <= len(line.commits) <= 2)


def outcome_of(line: RunLine) -> str:
    return line.verdict if line.state == "finished" else line.state


def progress_text(line: RunLine) -> str:
    if (progress := line.progress) is None:
        return ""
    text = f"{progress.step}: " * bool(progress.step) + f"{progress.games:,}"
    if line.verdict != "unfinished":
        return text
    most = "at most " * (progress.llr is not None)
    text += f" of {most}{progress.planned:,}"
    if line.state == "running" and progress.seconds_left is not None and not most:
        text += f", {timedelta(seconds=min(progress.seconds_left, 1e9))} left"
    return text


def estimate_text(line: RunLine) -> str:
    if (estimate := line.estimate) is None:
        return ""
    signed = estimate.leader is None
    ends = interval(estimate.value, estimate.lower, estimate.upper, signed)
    text = f"{number(estimate.value, signed)}{' Elo' * (estimate.unit == 'Elo')} ({ends})"
    return text if signed else f"{estimate.leader} leads: {text}"


def llr_text(line: RunLine) -> str:
    progress = line.progress
    if not (progress and progress.thresholds) or progress.llr is None:
        return ""
    return f"{progress.llr:+.2f} ({progress.thresholds[0]:.2f}, {progress.thresholds[1]:.2f})"


class Unfinished(RunLine, Printable, frozen=True, kw_only=True):
    """`interim` and `setting` are of the part in play. No gate is judged."""

    registered_gates: list[str]
    games: int
    spent: dict[str, float]
    setting: Setting | None = None
    interim: Interim | None = None

    def _blocks(self) -> Iterator[Block]:
        yield Lead("unfinished", f"No gate is judged yet: {_NEXT.get(self.state, _REPEAT)}.")
        yield Heading(self.title)
        facts = [
            ("Run", self.run),
            ("Registered", self.registered),
            ("Setting", " · ".join(filter(None, (self.game, self.cohort)))),
        ]
        yield Facts(
            [
                *facts,
                *((it.side, f"{it.commit[:10]} {it.subject}") for it in self.commits),
                *(("Gate", gate) for gate in self.registered_gates),
                ("Games", f"{self.games:,} so far"),
                *[("Spent", charges_text(self.spent))] * bool(self.spent),
            ]
        )
        if self.error:
            yield Facts([("Error", " ".join(self.error.split()))])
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
