from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("tournament")
@click.argument("policies", metavar="POLICY...", nargs=-1, required=True)
@click.option("--gauntlet", is_flag=True, help="Only the first policy meets the others.")
@options.cohort
@options.field
@options.score_range
@options.budget
@options.odds
@options.luck
@options.execution
def command(policies: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Play many policies on one cohort, for the leaderboard.

    Each is SPEC or NAME=SPEC. Adding one plays only the missing games. Exits with 3 if a policy
    failed.
    """
    return Output().report(arena.tournament(*policies, **arguments), as_json)
