from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("tune")
@click.argument("spec")
@options.of("tune")
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Tune a spec's numbers, and freeze the result.

    Plays on tune seeds. Exits with 1 if a constraint does not hold.
    """
    return Output().report(arena.tune(**arguments), as_json)
