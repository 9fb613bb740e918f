"""`arena chess`."""

import itertools
from pathlib import Path

import click

import arena


@click.group("chess")
def group() -> None:
    """Export chess games."""


@group.command("pgn")
@click.argument("run", required=False)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="PATH", help="Write to this file."
)
@click.option("--db", metavar="FILE", help="The store. [default: $ARENA_DB, or ./arena.db]")
def pgn(run: str | None, output: Path | None, db: str | None) -> None:
    """Write a run's games as PGN: the latest run's, unless one is named."""
    from arena_chess.pgn import pgn_of

    games = (pgn_of(row).encode(errors="replace").decode() for row in arena.export(run, db=db))
    if (first := next(games, None)) is None:
        raise arena.InputError("This run holds no games. `arena runs` lists the others.")
    every = itertools.chain([first], games)
    if output is None:
        for game in every:
            click.echo(game, nl=False)
        return
    arena.write_text(output, every)
