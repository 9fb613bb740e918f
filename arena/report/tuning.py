"""The report of a tuning run."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from arena.experiments.tuning import TuningSummary
from arena.report.document import Block, Facts, Grid, Heading, Lead, Line, number
from arena.report.leads import finding
from arena.report.match import ADJUSTED_WORDS, bounded_text, failure_blocks, gates_grid, reused_text

_SHOWN_FAILURES = 3


def tuning_blocks(tuning: TuningSummary) -> Iterator[Block]:
    yield _lead(tuning)
    yield Heading(f"Tuning {tuning.start.label} for {tuning.objective}")
    yield Line(f"run {tuning.run}{reused_text(tuning.reused_games)}", "quiet")
    if tuning.generations:
        rows = [
            [
                str(count),
                number(each.best),
                number(each.mean),
                str(each.failure_count),
                ", ".join(map(number, each.multipliers)),
            ]
            for count, each in enumerate(tuning.generations, 1)
        ]
        yield Grid(
            [
                "generation",
                "best",
                "population",
                "failures",
                "multipliers" if tuning.constraints else "",
            ],
            rows,
            "rrrrl",
        )
    if tuning.parameters:
        yield Grid(
            ["parameter", "start", "tuned"],
            [[name, *map(number, pair)] for name, pair in tuning.parameters.items()],
            "lrr",
        )
    match = tuning.held_out
    yield from failure_blocks(
        [*tuning.failures[:_SHOWN_FAILURES], *(match.failures if match else [])]
    )
    if tuning.verdict == "invalid" or match is None:
        return
    deltas = {"Score": match.delta, ADJUSTED_WORDS.capitalize(): match.adjusted_delta}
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
                f"on {match.pairs:,} other tune seeds",
            ),
            *((name, bounded_text(delta)) for name, delta in deltas.items() if delta),
        ]
    )
    if tuning.constraints:
        yield gates_grid(tuning.constraints)
    if tuning.verdict != "fail":
        yield Line("This is exploratory. Confirm it with a match on --cohort validation:COUNT.")


def _lead(tuning: TuningSummary) -> Lead:
    if tuning.verdict == "invalid" or tuning.held_out is None:
        return Lead("invalid", "Too few candidates finished their games.")
    broken = ", but a constraint does not hold there" * (tuning.verdict == "fail")
    match = replace(tuning.held_out, baseline=replace(tuning.held_out.baseline, label="the start"))
    sentence = f"On seeds that were held out, {tuning.name} {finding(match)}{broken}."
    return Lead(tuning.verdict, sentence, "exploratory")
