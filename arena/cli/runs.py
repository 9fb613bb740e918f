import click

from arena.cli import options
from arena.cli.output import Output


@click.command("runs")
@click.option("--generations", is_flag=True, help="Also list the runs within each tuning run.")
@options.db
@options.server
@options.json
def command(generations: bool, db: str | None, server: str | None, as_json: bool) -> None:
    """List the runs in the store."""
    from arena.api.records import runs

    remote = options.remote(server, db)
    Output().report(remote.runs() if remote else runs(generations=generations, db=db), as_json)
