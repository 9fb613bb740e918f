from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("bisect")
@click.argument("range", metavar="SIDE@GOOD..BAD")
@options.of("bisect")
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Find the commit at which strength fell, and confirm it.

    It allows for noise, and skips commits that do not build. Exits with 0 if it confirms a step on
    fresh seeds, and with 4 if it finds none.
    """
    return Output().report(arena.bisect(**arguments), as_json)
