import click

from arena.cli import options
from arena.cli.output import Output


@click.command("runs")
@options.db
@options.json
def command(db: str | None, as_json: bool) -> None:
    """List the runs in the store."""
    from arena.api.records import runs

    Output().report(runs(db=db), as_json)
