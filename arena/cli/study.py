from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.group("study")
def command() -> None:
    """Register and run studies: select, lock, confirm."""


@command.command()
@click.argument("file")
@options.db
@options.json
def register(file: str, db: str | None, as_json: bool) -> None:
    """Check a study file, freeze its policies and print its hash."""
    Output().report(arena.register_study(file, db=db), as_json)


@command.command()
@click.argument("file")
@options.of("study run")
@options.json
def run(as_json: bool, **arguments: Any) -> int:
    """Register a study if needed, and carry on from where it stopped.

    Exits as `arena match` does, by the verdict of the stage that ended it.
    """
    return Output().report(arena.run_study(**arguments), as_json)
