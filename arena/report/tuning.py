"""The report of a tuning run."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from arena.procedures.tuning import TuningSummary
from arena.report.document import Block, Facts, Grid, Heading, Lead, Line, number
from arena.report.leads import finding, pooled_finding
from arena.report.match import ADJUSTED_WORDS, bounded_text, failure_blocks, games_text, gates_grid
from arena.report.suites import suite_grids

_SHOWN_FAILURES = 3
_SHOWN_PARAMETERS = 6


def tuning_blocks(tuning: TuningSummary) -> Iterator[Block]:
    yield _lead(tuning)
    yield Heading(f"Tuning {tuning.start.label} for {tuning.objective}")
    yield Line(f"run {tuning.run}{games_text(tuning)}", "quiet")
    if tuning.generations:
        yield _path(tuning)
    if tuning.parameters:
        yield Grid(
            ["parameter", "start", "tuned"],
            [[name, *map(number, pair)] for name, pair in tuning.parameters.items()],
            "lrr",
        )
    match, result = tuning.held_out, tuning.held_out or tuning.comparison
    yield from failure_blocks(
        [*tuning.failures[:_SHOWN_FAILURES], *(result.failures if result else [])]
    )
    if tuning.verdict == "invalid":
        return
    if tuning.standings and tuning.standings.suite:
        yield from suite_grids(tuning.standings, tuning.standings.suite)
    deltas = (
        {"Score": match.delta, ADJUSTED_WORDS.capitalize(): match.adjusted_delta} if match else {}
    )
    against = (
        "" if tuning.start_value is None else f", against {number(tuning.start_value)} at the start"
    )
    yield Facts(
        [
            ("Frozen as", tuning.name or ""),
            ("Spec", tuning.spec or ""),
            (
                "Held out",
                f"{tuning.objective} is {number(tuning.tuned_value)}{against}, "
                f"on {f'{match.pairs:,} ' if match else ''}other tune seeds",
            ),
            *((name, bounded_text(delta)) for name, delta in deltas.items() if delta),
        ]
    )
    if tuning.constraints:
        yield gates_grid(tuning.constraints)
    if tuning.verdict != "fail":
        yield Line("This is exploratory. Confirm it with a match on --cohort validation:COUNT.")


def _path(tuning: TuningSummary) -> Grid:
    """Where the numbers stood after each generation. The JSON has them all."""
    names = list(tuning.generations[0].parameters)[:_SHOWN_PARAMETERS]
    rows = [
        [
            str(count),
            *map(number, (each.best, each.mean, *map(each.parameters.__getitem__, names))),
            str(each.failure_count),
            ", ".join(map(number, each.multipliers)),
        ]
        for count, each in enumerate(tuning.generations, 1)
    ]
    columns = ["generation", "best", "population", *names, "failures"]
    return Grid(
        [*columns, "multipliers" if tuning.constraints else ""], rows, "r" * len(columns) + "l"
    )


def _lead(tuning: TuningSummary) -> Lead:
    if tuning.verdict != "invalid" and (match := tuning.held_out):
        found = finding(replace(match, baseline=replace(match.baseline, label="the start")))
    elif tuning.verdict != "invalid" and tuning.comparison and tuning.standings:
        found = pooled_finding(tuning.comparison, tuning.standings)
    else:
        return Lead("invalid", "Too few candidates finished their games.")
    broken = ", but a constraint does not hold there" * (tuning.verdict == "fail")
    return Lead(
        tuning.verdict,
        f"On seeds that were held out, {tuning.name} {found}{broken}.",
        "exploratory",
    )
