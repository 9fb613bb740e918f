from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("verify")
@click.argument("run", required=False)
@click.option(
    "--sample",
    type=int,
    default=0,
    metavar="N",
    help="Have each policy play this many of its games again.",
)
@options.of("verify")
@options.db
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Check that nothing in the store has been altered.

    Recomputes hashes and verdicts, and replays stored moves. Exits with 1 if it finds a problem.
    """
    stdout = Output()
    result = arena.verify(**arguments)
    stdout.report(result, as_json)
    return 0 if result.passed else 1
