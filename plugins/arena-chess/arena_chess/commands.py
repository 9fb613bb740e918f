"""`arena chess`."""

import itertools
import os
from collections.abc import Iterable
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

    games = (pgn_of(row).encode(errors="replace") for row in arena.export(run, db=db))
    if (first := next(games, None)) is None:
        raise arena.InputError("This run holds no games. `arena runs` lists the others.")
    every = itertools.chain([first], games)
    if output is None:
        for game in every:
            click.echo(game, nl=False)
        return
    try:
        _save(output, every)
    except OSError as error:
        raise arena.InputError(
            f"Cannot write {output}: {error.strerror}. Check the path."
        ) from None


def _save(path: Path, games: Iterable[bytes]) -> None:
    """An old file stays whole until the new one is complete."""
    if path.is_file():
        with path.open("rb") as old:
            if old.read(6) == b"SQLite":
                raise arena.InputError(f"{path} is a database. Write the PGN to another file.")
    elif path.exists():
        raise arena.InputError(f"{path} is not a file. Name one, or leave out -o for stdout.")
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines(games)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
