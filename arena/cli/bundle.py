import click

import arena
from arena.cli import options


@click.command("bundle")
@click.argument("run", required=False)
@click.option("-o", "--output", metavar="PATH", required=True, help="The zip to write.")
@options.db
def command(run: str | None, output: str, db: str | None) -> None:
    """Write a run as one zip, for a reviewer to check.

    It holds a store of that run alone, the files of its policies and its game, the versions of its
    libraries, its page, and the command that verifies it.
    """
    arena.bundle(run, output=output, db=db)
    click.echo(f"Wrote {output}", err=True)
