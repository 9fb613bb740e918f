from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.head_start import head_start
from arena.cli.output import Output


@click.command("tournament")
@click.argument("policies", metavar="[POLICY]...", nargs=-1)
@options.roster
@click.option("--gauntlet", is_flag=True, help="Only the first policy meets the others.")
@click.option(
    "--games-each",
    type=int,
    metavar="N",
    help="Play a balanced sample of the pairings, with about so many games for each side.",
)
@click.option("--halving", is_flag=True, help="Pick the best in rounds, each of which drops half.")
@options.anchor
@click.option("-o", "--output", metavar="PATH", help="Keep a leaderboard current in this file.")
@click.option("--watch", is_flag=True, help="Stay on, and play whatever changes in the roster.")
@options.cohort
@options.field
@options.score_range
@options.budget
@options.odds
@options.luck
@options.execution
def command(policies: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Play many policies on one cohort, for the leaderboard.

    Each is SPEC or NAME=SPEC. Adding or changing one plays only the missing games. Exits with 3 if
    a policy failed, unless its faults forfeit.
    """
    with head_start(arguments["workers"]):
        return Output().report(arena.tournament(*policies, **arguments), as_json)
