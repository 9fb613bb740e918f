from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("ladder")
@click.argument("candidate")
@click.argument("baseline")
@options.of("ladder")
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Measure one pair at several work budgets and at equal time.

    A slower evaluator can win at equal work and lose on the clock.
    """
    return Output().report(arena.ladder(**arguments), as_json)
