from typing import Any

import click

from arena.cli import options
from arena.cli.output import Output


@click.command("sprt")
@click.option(
    "--counts",
    required=True,
    type=options.Numbers(int, (3, 5), "40,90,60"),
    metavar="A,B,C[,D,E]",
    help="Worst first: losses, draws and wins; or pairs worth 0, 0.5, 1, 1.5 and 2 points.",
)
@click.option("--bounds", required=True, type=options.BOUNDS, metavar="H0,H1", help="In Elo.")
@click.option(
    "--model",
    type=click.Choice(["logistic", "normalized"]),
    default="normalized",
    show_default=True,
    help="The Elo model.",
)
@options.of("sprt")
@options.json
def command(as_json: bool, **arguments: Any) -> None:
    """Work out the LLR and Elo from counts of results."""
    from arena.api.calculator import sprt

    Output().report(sprt(**arguments), as_json)
