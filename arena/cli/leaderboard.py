from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("leaderboard")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--roster", metavar="FILE", help="Only this roster's present sides.")
@options.of("leaderboard")
@click.option("--game", metavar="SPEC", help="Only this game.")
@click.option("--cohort", metavar="NAME[:COUNT]", help="Only this cohort.")
@click.option(
    "--policy", "policies", multiple=True, metavar="POLICY", help="Only these. Repeatable."
)
@click.option(
    "--by", metavar="OBJECTIVE", help="Such as 'cvar(moves, tail=0.1)'. [default: mean(score)]"
)
@click.option(
    "--format",
    metavar="table|md|csv|json|html|tex|svg",
    help="An exporter. [default: by the suffix of -o]",
)
@click.option("-o", "--output", metavar="PATH", help="Write to this file; or a site, to FOLDER/.")
@options.db
@options.json
def command(
    runs: tuple[str, ...], format: str | None, output: str | None, as_json: bool, **arguments: Any
) -> None:
    """Rank policies, with intervals, and export the ranking.

    Shows tournaments and studies unless runs are named, and matches if there is nothing else.
    """
    if as_json and format not in (None, "json") and output is None:
        raise click.UsageError("--json and --format both want stdout. Give one, or add -o.")
    stdout = Output()
    board = arena.leaderboard(*runs, format=format, output=output, **arguments)
    if output is not None:
        click.echo(f"Wrote {output}", err=True)
    if as_json or (output is None and format in (None, "table")):
        stdout.report(board, as_json)
    elif output is None:
        stdout.write([board.text])
