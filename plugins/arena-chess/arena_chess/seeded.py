"""Openings drawn from a seed: a few developing moves, with no piece left hanging."""

from random import Random

import chess

from arena_chess.shortcut import after, square_at
from arena_chess.squares import EMPTY, fill, placement_of, squares_of

PLIES = 8
MAX_PLIES = 16

# No king or rook moves, so both sides may still castle.
_WHITE = (
    "a2a3 a2a4 b2b3 c2c3 c2c4 d2d3 d2d4 e2e3 e2e4 f2f4 g2g3 h2h3 c3c4 d3d4 e3e4 "
    "b1c3 b1d2 b1a3 g1f3 g1e2 c1b2 c1d2 c1e3 c1f4 c1g5 f1g2 f1e2 f1d3 f1c4 f1b5 "
    "d1c2 d1d2 d1e2 d1b3"
)
_BLACK = _WHITE.translate(str.maketrans("12345678", "87654321"))
_MOVES = (_WHITE.split(), _BLACK.split())
_START = squares_of(chess.STARTING_BOARD_FEN)
_DRAWS_A_PLY = 20


def opening(seed: int, plies: int) -> str:
    """A FEN with no trace of the order of moves, so that transpositions are one opening."""
    random = Random(seed)
    while not ((squares := _develop(random, plies)) and _is_quiet(squares)):
        pass
    return f"{placement_of(squares)} {'wb'[plies % 2]} KQkq - 0 {plies // 2 + 1}"


def _develop(random: Random, plies: int) -> str | None:
    """None at a dead end, as when a check leaves no developing move."""
    squares = _START
    for ply in range(plies):
        moves = _MOVES[ply % 2]
        for _ in range(_DRAWS_A_PLY):
            # Of Random's methods, only random() is promised to be the same in every Python.
            move = moves[int(random.random() * len(moves))]
            following = after(squares, move, ply % 2 == 0)
            if following and squares[square_at(move, 2)] == EMPTY:
                squares = following
                break
        else:
            return None
    return squares


def _is_quiet(squares: str) -> bool:
    """Whether there is no check, and nothing developed is attacked by a pawn or outnumbered."""
    board = chess.BaseBoard(None)
    fill(board, squares)
    for square, (piece, first) in enumerate(zip(squares, _START, strict=True)):
        exposed = piece in "Kk" or piece not in (EMPTY, first)
        if exposed and (attackers := board.attackers_mask(piece.islower(), square)):
            if piece in "KkQq" or (piece not in "Pp" and attackers & board.pawns):
                return False
            if attackers.bit_count() > board.attackers_mask(piece.isupper(), square).bit_count():
                return False
    return True
