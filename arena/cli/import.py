from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("import")
@click.argument("file")
@options.of("import")
@options.json
def command(as_json: bool, **arguments: Any) -> None:
    """Bring in saved or published scores, as sides.

    FILE is CSV, with the columns side and score, and any of game, member, step and seed. A roster's
    suite says how to normalise its games. Then name its sides as you would any others.
    """
    Output().report(arena.import_scores(**arguments), as_json)
