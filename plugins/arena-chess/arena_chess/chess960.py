"""The start positions of Chess960, and of double Chess960, where each side has its own."""

from functools import cache

import chess

ARRAYS = 960
# It shares no factor with 960, so a run of seeds meets every position once. It is near the golden
# section of 960 and of 960 squared, so neighbouring seeds get unlike arrays.
_STRIDE = 569_873


def opening(index: int, double: bool) -> str:
    black, white = divmod(index * _STRIDE % ARRAYS**2, ARRAYS)
    (first, rights), (last, others) = _array(white), _array(black if double else white)
    placement = f"{last.lower()}/pppppppp/8/8/8/8/PPPPPPPP/{first}"
    return f"{placement} w {rights}{others.lower()} - 0 1"


@cache
def _array(number: int) -> tuple[str, str]:
    """White's back rank and castling rights, by Scharnagl's number."""
    board = chess.Board.from_chess960_pos(number)
    return board.board_fen()[-8:], board.castling_shredder_fen()[:2]
