"""The report of a tuning run."""

from __future__ import annotations

from collections.abc import Iterator

from arena.experiments.tuning import TuningSummary
from arena.report.document import Block, Facts, Grid, Heading, Line, number
from arena.report.match import ADJUSTED_WORDS, bounded_text, failure_blocks, gates_grid, reused_text

_SHOWN_FAILURES = 3


def tuning_blocks(tuning: TuningSummary) -> Iterator[Block]:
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
        yield Line("Verdict: INVALID (too few candidates finished their games)", "invalid")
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
    if tuning.verdict == "fail":
        yield Line("Verdict: FAIL (a constraint does not hold on the held-out seeds)", "fail")
    else:
        yield Line("This is exploratory. Confirm it with a match on --cohort validation:COUNT.")
