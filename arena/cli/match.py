from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("match")
@click.argument("candidate")
@click.argument("baseline")
@options.of("match")
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Play a candidate against a baseline, and give a verdict.

    Each is SPEC or NAME=SPEC. Exits with 0 for pass, 1 for fail, 3 for invalid and 4 for
    inconclusive. Repeating the command resumes its run, or reprints it.
    """
    return Output().report(arena.match(**arguments), as_json)
