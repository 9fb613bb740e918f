import itertools

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("export")
@click.argument("run", required=False)
@click.option(
    "--format", type=click.Choice(["jsonl", "csv"]), help="[default: csv if -o ends so, else jsonl]"
)
@options.output
@options.db
def command(run: str | None, format: str | None, output: str | None, db: str | None) -> None:
    """Write one row for each game of a run: the latest, unless one is named."""
    from arena.report.files import csv_lines, jsonl_lines, refuse_foreign_suffix

    refuse_foreign_suffix(None if format else output, ["jsonl", "csv"])
    stdout = Output()
    rows = arena.export(run, db=db)
    first = list(itertools.islice(rows, 1))
    if not first:
        click.echo("This run holds no games.", err=True)
    if format == "csv" or (format is None and str(output).lower().endswith(".csv")):
        lines = csv_lines(list(first[0]) if first else [], itertools.chain(first, rows))
    else:
        lines = jsonl_lines(itertools.chain(first, rows))
    if output is None:
        stdout.write(lines)
    else:
        arena.write_text(output, lines)
