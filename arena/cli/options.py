"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


class Numbers(click.ParamType[tuple[Any, ...]]):
    """Comma-separated numbers, in one of the allowed counts."""

    name = "numbers"

    def __init__(
        self, parse: Callable[[str], object], counts: tuple[int, ...], example: str
    ) -> None:
        self._parse, self._counts, self._example = parse, counts, example

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[Any, ...]:
        try:
            numbers = tuple(map(self._parse, value.strip("[] ").split(",")))
        except ValueError:
            numbers = ()
        if len(numbers) not in self._counts:
            counts = " or ".join(map(str, self._counts))
            self.fail(
                f"{value!r} is not {counts} numbers with commas between, such as {self._example}",
                param,
                ctx,
            )
        return numbers


BOUNDS = Numbers(float, (2,), "0,5")
MODELS = click.Choice(["logistic", "normalized"])

db = click.option("--db", metavar="FILE", help="The store. [default: $ARENA_DB, or ./arena.db]")
json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."
)
output = click.option("-o", "--output", metavar="PATH", help="Write to this file.")
game = click.option(
    "--game", metavar="SPEC", help="The game. [default: the policies' own, or drop7]"
)
work = click.option("--work", type=int, metavar="N", help="Work allowed a move, such as nodes.")
max_moves = click.option(
    "--max-moves", type=int, metavar="N", help="Stop a game after this many moves."
)
workers = click.option(
    "--workers",
    type=int,
    metavar="N",
    help="Worker processes. [default: cores / a policy's threads]",
)


def kind(*kinds: str) -> Callable[[Function], Function]:
    return click.option(
        "--kind",
        type=click.Choice(kinds),
        help="What the spec is, where it could be either, as a Python function can.",
    )


rates = together(
    click.option("--alpha", type=float, help="The test's rate of false passes. [default: 0.05]"),
    click.option("--beta", type=float, help="The test's rate of false failures. [default: 0.05]"),
)
cohort = together(
    game,
    click.option(
        "--cohort", metavar="NAME[:COUNT]", help="The seeds, by name. [default: probe:64]"
    ),
    click.option("--seeds", metavar="START:COUNT|FILE", help="The seeds, by number."),
    max_moves,
)
field = click.option(
    "--field",
    multiple=True,
    metavar="SPEC|self",
    help="Each side plays among these others, in place of meeting its rivals. Repeatable.",
)
odds = click.option(
    "--odds", multiple=True, metavar="SIDE=FACTOR", help="Multiply one side's budget. Repeatable."
)
score_range = click.option(
    "--score-range",
    type=Numbers(float, (2,), "0,500"),
    metavar="LOW,HIGH",
    help="The limits of a score, which bounds rest on when most pairs tie. [default: the game's]",
)
trust_work = click.option(
    "--trust-work", is_flag=True, help="Skip the budget audit's timing check. This goes on record."
)
faults = together(
    click.option(
        "--on-fault",
        type=click.Choice(["invalid", "forfeit"]),
        help="forfeit gives a seat at fault the worst score, and plays on. [default: invalid]",
    ),
    click.option("--retries", type=int, metavar="N", help="First play a failed game again."),
)
roster = click.option(
    "--roster", metavar="FILE", help="A TOML file of sides and options. Flags override it."
)
anchor = click.option("--anchor", metavar="NAME=ELO", help="Give this side this rating.")
budget = together(
    work,
    click.option("--time", type=float, metavar="MS", help="Milliseconds allowed a move."),
    click.option(
        "--clock",
        metavar="[MOVES/]BASE+INC",
        help="Seconds a game or a period, and added each move: 8+0.08, or 40/60+0.6.",
    ),
    click.option(
        "--clock-margin", type=float, metavar="MS", help="How far a clock may be overdrawn."
    ),
    click.option(
        "--work-slack",
        type=float,
        metavar="PERCENT",
        help="How far work may be overrun. This goes on record. [default: 2]",
    ),
    trust_work,
    faults,
)
luck = together(
    click.option(
        "--luck", is_flag=True, help="Judge means by adjusted_score: the score less its luck."
    ),
    click.option(
        "--luck-fit",
        is_flag=True,
        help="Fit each policy's luck coefficient on its earlier games. Implies --luck.",
    ),
    click.option(
        "--luck-model",
        metavar="SPEC",
        help="The evaluator that measures luck. Implies --luck. [default: the game's own]",
    ),
)
watch = together(
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="Call a move hung after this long. [default: 60, plus its budget]",
    ),
    click.option(
        "--memory", type=int, metavar="MB", help="Memory allowed a worker and its programs."
    ),
)
execution = together(
    watch,
    workers,
    click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers."),
    click.option("--affinity", is_flag=True, help="Keep each worker to cores of its own."),
    click.option(
        "--progress",
        type=float,
        metavar="SECONDS",
        help="How often a log gets the results so far. [default: 30]",
    ),
    click.option("--fresh", is_flag=True, help="Start a new attempt that reuses nothing."),
    click.option("--retry", is_flag=True, help="Play failed games again."),
    db,
    json,
)
