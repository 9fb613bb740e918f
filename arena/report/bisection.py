"""The report of a bisection."""

from __future__ import annotations

from collections.abc import Iterator

from arena.procedures.bisection import BisectSummary
from arena.report.document import Block, Facts, Grid, Heading, Lead, Line, counted, number
from arena.report.leads import finding, invalid_lead
from arena.report.match import failure_blocks, legend_of, match_blocks


def bisection_blocks(summary: BisectSummary) -> Iterator[Block]:
    invalid = summary.verdict == "invalid"
    yield (
        invalid_lead(summary.failures)
        if invalid
        else Lead(summary.verdict, _finding(summary), summary.evidence)
    )
    yield Heading(f"Bisection of {summary.good.label}..{summary.bad.label.rpartition('@')[2]}")
    size = f"{counted(summary.versions, 'version')} · {counted(summary.games, 'game')}"
    yield Line(f"{size} · run {summary.run}", "quiet")
    yield Facts(legend_of([summary.good, summary.bad]) or [("Good", summary.good.label)])
    rows = [
        [
            it.side.label,
            number(it.pairs),
            number(it.difference, signed=True),
            number(it.error),
            it.side.subject or "",
        ]
        for it in summary.probes
    ]
    if rows:
        yield Grid(
            ["tested", "seeds", "score less the good one's", "standard error", "subject"],
            rows,
            "lrrrl",
        )
    if summary.skipped:
        yield Heading("Skipped", 2)
        yield Facts([(it.name, " ".join(it.error.split())[:200]) for it in summary.skipped])
    if summary.confirmation:
        yield Heading("Confirmation", 2)
        yield from match_blocks(summary.confirmation, 3)
    else:
        yield from failure_blocks(summary.failures)


def _finding(summary: BisectSummary) -> str:
    more = "A smaller loss needs more seeds: give --cohort tune:COUNT."
    if (match := summary.confirmation) is None:
        if all(each.pairs == 1 for each in summary.probes):
            return (
                "No step was found: every seed gave the same games. Give the game varied openings."
            )
        return (
            f"No step was found: {summary.bad.label} differs from {summary.good.label} by"
            f" {number(-(summary.loss or 0), signed=True)}, with a standard error of"
            f" {number(summary.loss_error)}, which shows no loss. {more}"
        )
    result = f"On fresh seeds, the version before it {finding(match)}"
    if summary.side is None:
        return (
            f"No step was found. The likeliest was {match.baseline.label}. {result}, which does not"
            f" confirm it. The loss may have come in several steps: see `arena history`. {more}"
        )
    subject = f" ({summary.subject})" if summary.subject else ""
    others = ", ".join(summary.suspects[:-1])
    doubt = f", or at one just before it that could not play ({others})" * bool(others)
    return f"Strength fell at {summary.side}{subject}{doubt}. {result}."
