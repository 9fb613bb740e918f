from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("ladder")
@click.argument("candidate")
@click.argument("baseline")
@click.option(
    "--work",
    type=int,
    multiple=True,
    metavar="N",
    help="A work budget. Repeat it for each rung.",
)
@click.option(
    "--time",
    type=float,
    multiple=True,
    metavar="MS",
    help="An equal time a move. Repeatable. [default: 10, unless there is a clock]",
)
@click.option("--clock", multiple=True, metavar="BASE+INC", help="An equal clock. Repeatable.")
@options.faults
@options.trust_work
@options.odds
@options.cohort
@options.field
@options.score_range
@options.luck
@options.execution
def command(as_json: bool, **arguments: Any) -> int:
    """Measure one pair at several work budgets and at equal time.

    A slower evaluator can win at equal work and lose on the clock.
    """
    return Output().report(arena.ladder(**arguments), as_json)
