"""Boards as 64 characters from a1 to h8, with FEN's letters and a dot for an empty square."""

import re

import chess

EMPTY = "."

_BITS = [
    bytes(b"01"[chr(code) in letters] for code in range(256))
    for letters in ("Pp", "Nn", "Bb", "Rr", "Qq", "Kk", "pnbrqk", "PNBRQK")
]
_RANKS = re.compile(r"(?:[.PNBRQKpnbrqk]{8}/){7}[.PNBRQKpnbrqk]{8}")
_MISSPELT = re.compile(r"\.|[0-9][0-9]")
_GAPS = [(str(count), EMPTY * count) for count in range(8, 0, -1)]


def squares_of(placement: str) -> str:
    """From the first field of a FEN. Raises ValueError if that is malformed."""
    if not _MISSPELT.search(placement):
        for digit, gap in _GAPS:
            placement = placement.replace(digit, gap)
        if _RANKS.fullmatch(placement):
            return "".join(reversed(placement.split("/")))
    raise ValueError("its first field is not 8 ranks of 8 squares")


def placement_of(squares: str) -> str:
    placement = "/".join([squares[first : first + 8] for first in range(56, -1, -8)])
    for digit, gap in _GAPS:
        placement = placement.replace(gap, digit)
    return placement


def fill(board: chess.BaseBoard, squares: str) -> None:
    """Many times faster than `set_board_fen`."""
    backwards = squares[::-1].encode()
    *pieces, black, white = [int(backwards.translate(table), 2) for table in _BITS]
    board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = pieces
    board.occupied_co[chess.BLACK], board.occupied_co[chess.WHITE] = black, white
    board.occupied = black | white
