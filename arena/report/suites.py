"""The report of a comparison of groups, or over a suite."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from arena.judging.rows import Estimate, Standing, Standings, Suite
from arena.judging.summary import ComparisonSummary
from arena.report.charges import charge_grids
from arena.report.document import Block, Facts, Grid, Heading, Line, number, span
from arena.report.glossary import TERMS
from arena.report.match import (
    ADJUSTED_WORDS,
    failure_blocks,
    games_text,
    gates_grid,
    legend_of,
    setting_text,
    strictness,
)

METHOD = (
    "Intervals are two-sided 95%, and cover the draw of members and of seeds, with one of each"
    " that was not seen. The range of ranks"
    " and the differences are corrected for comparing every pair (Bonferroni)."
)
AGGREGATE_NAMES = {
    "mean": "Mean",
    "median": "Median",
    "iqm": "IQM",
    "optimality_gap": "Optimality gap",
}
_MOST_SIDES_IN_PAIRS = 4


def comparison_blocks(
    summary: ComparisonSummary, table: Standings | None, level: int = 1
) -> Iterator[Block]:
    """Of a match. An invalid one has no table."""
    yield Heading(" against ".join(summary.sides), level)
    setting = f"{setting_text(table.setting)} · " if table else ""
    yield Line(f"{setting}run {summary.run}{games_text(summary)}", "quiet")
    if table and table.suite:
        yield from suite_grids(table, table.suite)
        yield from charge_grids((row.label, row.charges) for row in table.policies)
        facts = [
            *_difference(summary, table),
            *[("Normalised", normalised_text(table.suite))] * table.suite.normalised,
            *legend_of([row for row in table.policies if row.commit]),
            ("About", about_text(table)),
            ("Evidence", f"{summary.evidence}: {summary.evidence_reason}"),
            *strictness(summary),
        ]
        if any(
            it.lower is None for each in table.suite.aggregates.values() for it in each.values()
        ):
            facts.append(("Unbounded", TERMS["unbounded"]))
        facts += [(row.label, text) for row in table.policies if (text := _mishaps(row))]
        yield Facts([*facts, *(("Warning", each) for each in table.warnings)])
        yield gates_grid(summary.gates)
    yield from failure_blocks(summary.failures)


def _difference(summary: ComparisonSummary, table: Standings) -> Iterator[tuple[str, str]]:
    for pair in table.head_to_head:
        sign = 1 if pair.id == summary.sides[0] else -1
        ends = sorted(sign * each for each in (pair.lower, pair.upper) if each is not None)
        between = span(ends[0], ends[1], signed=True) if len(ends) == 2 else "unbounded"
        text = f"{number(sign * pair.difference, signed=True)} in {by_text(table)} (95%: {between})"
        yield "Difference", text


def by_text(table: Standings) -> str:
    """What its values are."""
    is_normalised = table.suite and table.suite.normalised
    return re.sub(r"\((\w*score)", r"(normalised \1", table.by) if is_normalised else table.by


def normalised_text(suite: Suite) -> str:
    ranges = "; ".join(f"{it.name} {number(it.low)} and {number(it.high)}" for it in suite.games)
    return f"Each game's scores are scaled so that two of them count as 0 and 1: {ranges}."


def _mishaps(row: Standing) -> str:
    counts = {"forfeits": row.forfeits, "retries": row.retries, "losses on time": row.time_losses}
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)


def about_text(table: Standings) -> str:
    rows = {
        (row.series or row.label) if table.history else row.label: row for row in table.policies
    }
    groups = [f"{row.members} runs of {name}" for name, row in rows.items() if row.members > 1]
    single = ", ".join(name for name, row in rows.items() if row.members == 1)
    if not groups:
        return "these policies, and not the methods that made them"
    methods = f"methods: the unit of evidence is the training run ({', '.join(groups)})"
    return f"{methods}; but {single} stands for itself alone" if single else methods


def suite_grids(table: Standings, suite: Suite) -> Iterator[Grid]:
    labels = {row.id: row.label + " (imported)" * bool(row.imported) for row in table.ranked}
    align = "l" + "r" * len(labels)

    def row(name: str, estimates: Mapping[str, Estimate]) -> list[str]:
        return [name, *(estimate_text(estimates[id]) for id in labels)]

    title = "normalised score (95%)" if suite.normalised else "score (95%)"
    rows = [row(AGGREGATE_NAMES[name], each) for name, each in suite.aggregates.items()]
    if table.setting.luck_model:
        rows[0][0] += f", {ADJUSTED_WORDS}"
    if len(suite.games) == 1 and all(each.members == 1 for each in table.ranked):
        rows = rows[:1]  # One mean is its own median.
    yield Grid([title, *labels.values()], rows, align)
    if suite.normalised:
        rows = [row(each.name, each.scores) for each in suite.games]
        yield Grid(["mean score (95%)", *labels.values()], rows, align)
    if suite.about != "policies" and 1 < len(labels) <= _MOST_SIDES_IN_PAIRS:
        rows = [
            [f"{labels[each.id]} over {labels[each.other_id]}", estimate_text(each.probability)]
            for each in suite.improvements
        ]
        yield Grid(["probability of improvement", ""], rows, "lr")


def estimate_text(estimate: Estimate) -> str:
    ends = "unbounded" if estimate.lower is None else span(estimate.lower, estimate.upper)
    return f"{number(estimate.value)} ({ends})"
