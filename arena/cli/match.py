from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.head_start import head_start
from arena.cli.output import Output


@click.command("match")
@click.argument("candidate")
@click.argument("baseline")
@click.option(
    "--gate",
    "gates",
    multiple=True,
    metavar="EXPR",
    help="A condition to pass. Repeatable. [default: lower(delta.score) > 0]",
)
@click.option(
    "--sprt",
    type=options.BOUNDS,
    metavar="H0,H1",
    help="Stop as soon as a sequential test decides: in the game's points, or in Elo.",
)
@click.option("--model", type=options.MODELS, help="The Elo model of --sprt. [default: normalized]")
@options.rates
@click.option("-o", "--output", metavar="PATH", help="Also write the report: .html, .md or .json.")
@options.roster
@options.cohort
@options.field
@options.score_range
@options.budget
@options.odds
@options.luck
@options.execution
def command(as_json: bool, **arguments: Any) -> int:
    """Play a candidate against a baseline, and give a verdict.

    Each is SPEC or NAME=SPEC. Exits with 0 for pass, 1 for fail, 3 for invalid and 4 for
    inconclusive. Repeating the command resumes its run, or reprints it.
    """
    with head_start(arguments["workers"]):
        return Output().report(arena.match(**arguments), as_json)
