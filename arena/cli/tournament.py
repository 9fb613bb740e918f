from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("tournament")
@click.argument("policies", metavar="[POLICY]...", nargs=-1)
@options.of("tournament")
@options.json
def command(policies: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Play many policies on one cohort, for the leaderboard.

    Each is SPEC or NAME=SPEC. Adding or changing one plays only the missing games. Exits with 3 if
    a policy failed, unless its faults forfeit.
    """
    return Output().report(arena.tournament(*policies, **arguments), as_json)
