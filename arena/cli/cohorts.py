from typing import Any

import click

from arena.cli import options
from arena.cli.output import Output


@click.command("cohorts")
@click.argument("name", required=False)
@click.option(
    "--role",
    type=click.Choice(["train", "tune", "probe", "validation", "final"]),
    help="Define NAME, with this role.",
)
@click.option("--seeds", metavar="START:COUNT|FILE", help="Define NAME, with these seeds.")
@options.of("cohorts")
@options.db
@options.json
def command(
    name: str | None, role: Any, seeds: str | None, game: str | None, db: str | None, as_json: bool
) -> None:
    """List cohorts and what is spent, or define one.

    With NAME alone, shows every run that has used that cohort's seeds.
    """
    from arena.api.cohorts import cohorts

    if (role or seeds) and not (name and role and seeds):
        raise click.UsageError("To define a cohort, give NAME, --role and --seeds.")
    Output().report(cohorts(name, role, seeds, game, db), as_json)
