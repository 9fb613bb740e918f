from pathlib import Path

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("show")
@click.argument("run", required=False)
@click.option(
    "--format",
    type=click.Choice(["table", "md", "json", "html"]),
    help="[default: by the suffix of -o]",
)
@options.output
@options.db
@options.json
def command(
    run: str | None, format: str | None, output: str | None, db: str | None, as_json: bool
) -> None:
    """Print the report of a run: the latest, or one named by the start of its hash."""
    from arena.report.files import SUFFIXES, refuse_foreign_suffix
    from arena.report.render import render

    refuse_foreign_suffix(None if format else output, ["txt", "md", "json", "html"])
    stdout = Output()
    result = arena.show(run, db=db)
    if output is not None:
        suffix = Path(output).suffix[1:].lower()
        arena.write_text(output, [render(result, format or SUFFIXES.get(suffix, suffix))])
        click.echo(f"Wrote {output}", err=True)
    if as_json or (output is None and format in (None, "table")):
        stdout.report(result, as_json)
    elif output is None and format:
        stdout.write([render(result, format)])
