from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("plan")
@click.argument("run", required=False)
@click.option(
    "--effect",
    metavar="N|N%",
    help="The gain to see: points or a share of the baseline's mean; Elo for a game of outcomes.",
)
@click.option(
    "--spread",
    type=float,
    metavar="SD",
    help="The standard deviation of the paired difference, in place of a pilot's.",
)
@click.option(
    "--power", type=float, default=0.8, show_default=True, help="The chance of seeing the effect."
)
@click.option(
    "--pairs",
    type=int,
    metavar="N",
    help="The size of cohort to ask about. [default: the pilot's, or 64]",
)
@options.of("plan")
@options.db
@options.json
def command(as_json: bool, **arguments: Any) -> None:
    """Work out how many games it takes to see an effect.

    RUN is a pilot: by default the last match.
    """
    Output().report(arena.plan(**arguments), as_json)
