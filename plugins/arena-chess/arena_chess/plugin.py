"""The entry point: names, parameters and help. python-chess loads only when a game is built."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

import arena
from arena_chess.adjudication import Adjudication, Method, Rules
from arena_chess.material import Material

if TYPE_CHECKING:
    import click

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]


@arena.revision(
    1,
    added={
        "variant": "standard",
        "syzygy": None,
        "syzygy_pieces": None,
        "adjudication": "exact",
        "imported": None,
    },
)
def chess(
    book: Path | None = None,
    plies: Count | None = None,
    resign_score: Positive | None = None,
    resign_moves: Positive = Adjudication.resign_moves,
    draw_score: Count | None = None,
    draw_moves: Positive = Adjudication.draw_moves,
    draw_after: Count = Adjudication.draw_after,
    variant: Literal["standard", "chess960", "double_chess960"] = "standard",
    syzygy: Path | None = None,
    syzygy_pieces: Annotated[int, Meta(ge=3, le=7)] | None = None,
    adjudication: Method = "exact",
    imported: Path | None = None,
) -> arena.Game:
    """Chess or Chess960. Seat 0 is White, and a seed is an opening.

    book: an EPD, FEN or PGN file, plain or compressed; without one, openings come from the seed.
    plies: half-moves to draw from the seed (8), or to take from each game of a PGN book (all).
    resign_score: end a game when both sides see one of them this many centipawns ahead.
    resign_moves: for how many moves in a row each side must see that.
    draw_score: draw a game when both sides see it within this many centipawns of level.
    draw_moves: for how many moves in a row each side must see that.
    draw_after: adjudicate no draw until this move number has been played.
    variant: in double_chess960, each side has a back rank of its own.
    syzygy: a folder of Syzygy tables, which end a game once they know its result.
    syzygy_pieces: use tables of up to this many pieces; alone, those in $SYZYGY_PATH.
    adjudication: fastchess counts moves as that tool does.
    imported: a PGN file of played pairs, whose openings the seeds count through.
    """
    from arena_chess.game import BookChess, Chess960, SeededChess
    from arena_chess.tablebase import Tablebase

    rules = Rules(
        resign_score=resign_score,
        resign_moves=resign_moves,
        draw_score=draw_score,
        draw_moves=draw_moves,
        draw_after=draw_after,
        method=adjudication,
        chess960=variant != "standard",
    )
    tables = Tablebase(syzygy, syzygy_pieces) if syzygy or syzygy_pieces else None
    if imported is not None:
        from arena_chess.pgn_import import ImportedChess

        if book or plies is not None:
            raise arena.InputError("imported gives the openings. Leave out book and plies.")
        return ImportedChess(rules, tables, imported)
    if book is not None:
        return BookChess(rules, tables, book, plies)
    if not rules.chess960:
        return SeededChess(rules, tables, plies)
    if plies:
        raise arena.InputError("In Chess960 a seed picks a start position. For plies, use a book.")
    return Chess960(rules, tables, double=variant == "double_chess960")


@arena.revision(1)
def uci(
    command: arena.Command,
    options: dict[str, bool | int | float | str] | None = None,
    nodes: Positive | None = None,
    depth: Positive | None = None,
    deterministic: bool = True,
) -> arena.Policy:
    """Chess: an engine that speaks UCI. Its work is nodes.

    command: the program and its arguments.
    options: UCI options, checked against those that the engine declares.
    nodes: this engine's own limit on nodes a move; the lower of it and --work holds.
    depth: this engine's own limit on depth.
    deterministic: false for an engine that is random for a reason that its options do not show.
    """
    from arena_chess.engine import Engine

    return Engine(command, options or {}, nodes, depth, deterministic)


@arena.revision(1)
def chess_material(
    pawn: float = 1.0,
    knight: float = 3.0,
    bishop: float = 3.0,
    rook: float = 5.0,
    queen: float = 9.0,
) -> arena.Evaluator:
    """Chess: the lead in material of the side to move. Each parameter is the worth of a piece."""
    return Material({"P": pawn, "N": knight, "B": bishop, "R": rook, "Q": queen})


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"chess_material": chess_material}


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"chess": chess}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"uci": uci}


@arena.hookimpl
def arena_commands() -> list[click.Command]:
    from arena_chess.commands import group

    return [group]
