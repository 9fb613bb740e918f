import shlex
from pathlib import Path

import click


@click.command("new-bot")
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Write a starter bot for any game. The suffix gives its language: .py, .c or .js."""
    from arena.api.scaffold import new_bot

    new_bot(file)
    click.echo(
        f"Wrote {shlex.quote(str(file))}, which plays at random. Put your strategy in choose()."
    )
