from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import Output


@click.command("show")
@click.argument("run", required=False)
@click.option(
    "--format", type=click.Choice(["table", "md", "html"]), help="[default: by the suffix of -o]"
)
@options.output
@options.db
@options.json
def command(
    run: str | None, format: str | None, output: str | None, db: str | None, as_json: bool
) -> None:
    """Print the report of a run: the latest, or one named by the start of its hash."""
    from arena.library.records import show
    from arena.report.files import write_file
    from arena.report.results import render

    stdout = Output()
    result = show(run, db=db)
    if output is not None:
        write_file(output, [render(result, format or Path(output).suffix[1:].lower())])
        click.echo(f"Wrote {output}", err=True)
    if as_json or (output is None and format in (None, "table")):
        stdout.report(result, as_json)
    elif output is None and format:
        stdout.write([render(result, format)])
