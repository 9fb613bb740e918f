"""`arena chess`."""

import itertools
import json
from pathlib import Path

import click

import arena

_db = click.option("--db", metavar="FILE", help="The store. [default: $ARENA_DB, or ./arena.db]")


@click.group("chess")
def group() -> None:
    """Export and import chess games."""


@group.command("pgn")
@click.argument("run", required=False)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="PATH", help="Write to this file."
)
@_db
def pgn(run: str | None, output: Path | None, db: str | None) -> None:
    """Write a run's games as PGN: the latest run's, unless one is named."""
    from arena_chess.pgn import games_of

    games = (game.encode(errors="replace").decode() for game in games_of(run, db))
    if (first := next(games, None)) is None:
        raise arena.InputError("This run holds no games. `arena runs` lists the others.")
    every = itertools.chain([first], games)
    if output is None:
        for game in every:
            click.echo(game, nl=False)
        return
    arena.write_text(output, every)


@group.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@_db
def import_pgn(file: Path, as_json: bool, db: str | None) -> None:
    """Store and rate the games of a PGN file, such as fastchess or Cute Chess writes.

    The games are marked as imported, and never confirm anything.
    """
    from arena_chess.adjudication import Rules
    from arena_chess.pgn_import import ImportedChess

    click.echo(f"Reading {file}.", err=True)
    source = ImportedChess(Rules(), None, file)
    games = list(source.games())
    for count, why in (
        (source.unfinished, "no result"),
        (source.unpaired, "no partner from the same opening with the colours reversed"),
    ):
        if count:
            click.echo(f"Left out {count:,} game{'s' * (count > 1)} with {why}.", err=True)
    game = f"chess(imported={json.dumps(str(file), ensure_ascii=False)})"
    result = arena.import_games(games, game=game, source=file.name, db=db)
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else str(result))
