"""Castling rights, as FEN writes them and as bitboards of rooks.

Arena writes a Chess960 position with its rooks' files (`HAha`), and any other with `KQkq`. So a FEN
of Arena's says by itself how to castle in it.
"""

from functools import lru_cache

import chess

_ROOKS = {
    **dict(zip("KQkq", (chess.BB_H1, chess.BB_A1, chess.BB_H8, chess.BB_A8), strict=True)),
    **{name.upper(): chess.BB_SQUARES[file] for file, name in enumerate(chess.FILE_NAMES)},
    **{name: chess.BB_SQUARES[56 + file] for file, name in enumerate(chess.FILE_NAMES)},
}


def rights_of(castling: str) -> int:
    """From the third field of one of Arena's FENs."""
    return sum(_ROOKS.get(letter, 0) for letter in castling)


def names_files(castling: str) -> bool:
    return bool(castling.strip("KQkq-"))


def board_at(fen: str) -> chess.Board:
    """From one of Arena's FENs."""
    return chess.Board(fen, chess960=names_files(fen.split()[2]))


def respelt(castling: str, placement: str, chess960: bool) -> str | None:
    """A book's castling field in Arena's spelling, or None if the pieces do not bear it out."""
    white = _side(castling, placement[placement.rfind("/") + 1 :], chess.WHITE, chess960)
    black = _side(castling, placement[: placement.find("/")], chess.BLACK, chess960)
    return None if white is None or black is None else white + black or "-"


@lru_cache(maxsize=2**16)
def _side(castling: str, back_rank: str, white: bool, chess960: bool) -> str | None:
    """One colour's rights depend on its back rank alone, of which a book has few."""
    letters = [each for each in castling if each != "-" and each.isupper() == white]
    if not letters:
        return ""
    board, rights = chess.Board(None, chess960=chess960), 0
    board.set_board_fen(f"{'8/' * 7}{back_rank}" if white else f"{back_rank}{'/8' * 7}")
    for letter in letters:
        board.set_castling_fen(letter)
        rights |= board.castling_rights
    board.castling_rights = rights
    if rights != board.clean_castling_rights():
        return None
    return board.castling_shredder_fen() if chess960 else board.castling_xfen()
