from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("freeze")
@click.argument("name")
@click.argument("spec")
@options.kind("policy", "evaluator")
@options.db
@options.json
def command(as_json: bool, **arguments: Any) -> None:
    """Keep a policy or evaluator as it is now, under a name.

    Its files are copied beside the store, and the name plays those copies.
    """
    Output().report(arena.freeze(**arguments), as_json)
