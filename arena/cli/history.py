from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("history")
@click.argument("series", metavar="SERIES...", nargs=-1, required=True)
@options.of("history")
@options.json
def command(series: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Measure strength by commit, or by training step.

    A SERIES is a range of a roster's side, such as engine@v1..main; a side whose members have
    {step}; or NAME@STEP=SPEC, once for each version. Any other side is measured beside them.
    Running it again plays only what is new.
    """
    return Output().report(arena.history(*series, **arguments), as_json)
