import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("freeze")
@click.argument("name")
@click.argument("spec")
@options.db
@options.json
def command(name: str, spec: str, db: str | None, as_json: bool) -> None:
    """Keep a policy or evaluator as it is now, under a name.

    Its files are copied beside the store, and the name plays those copies.
    """
    Output().report(arena.freeze(name, spec, db=db), as_json)
