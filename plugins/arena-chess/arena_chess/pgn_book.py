"""PGN books. The opening is where each game's main line ends."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from arena_chess.epd_book import set_up
from arena_chess.openings import BadLine, Opening, opening_of
from arena_chess.pgn_reader import Game, games_in, push


class _Line(NamedTuple):
    """What is kept of a game while the whole book is sorted."""

    fen: str
    moves: list[str]
    fen_line: int
    lines: list[int]


def pgn_openings(text: str, plies: int | None, chess960: bool) -> Iterator[Opening]:
    """Games are sorted, so that those which begin alike share the work of their first moves."""
    board, previous = chess.Board(chess960=chess960), _Line("", [], 0, [])
    for game in sorted(_line_of(each, plies, chess960) for each in games_in(text)):
        if game.fen != previous.fen:
            board.clear_stack()
            set_up(board, game.fen, game.fen_line)
        while game.moves[: len(board.move_stack)] != previous.moves[: len(board.move_stack)]:
            board.pop()
        for index in range(len(board.move_stack), len(game.moves)):
            push(board, game.moves[index], game.lines[index])
        route = f"{' '.join(game.fen.split())}|{' '.join(game.moves)}" if game.moves else ""
        yield opening_of(board, board.board_fen(), (game.lines or [game.fen_line])[-1], route)
        previous = game


def _line_of(game: Game, plies: int | None, chess960: bool) -> _Line:
    game.check_variant(chess960)
    if not (game.moves or game.fen):
        raise BadLine(game.line, "this game has neither moves nor a FEN tag. Remove it.")
    fen_line = game.tag_lines.get("fen", game.line)
    return _Line(game.fen, game.moves[:plies], fen_line, game.lines[:plies])


def route_of(route: str, chess960: bool) -> chess.Board:
    """An opening's board, with the book's moves on its stack."""
    fen, _, moves = route.rpartition("|")
    board = chess.Board(chess960=chess960)
    if fen:
        set_up(board, fen, 0)
    for san in moves.split():
        board.push_san(san)
    return board
