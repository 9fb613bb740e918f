"""What makes a position fit to start a game from, whatever kind of book it came in."""

from functools import cache

import chess

# The position without its move counters, by which repeats are found; and the whole FEN.
Opening = tuple[str, str]

_ROOKS = {"K": chess.BB_H1, "Q": chess.BB_A1, "k": chess.BB_H8, "q": chess.BB_A8}


class BadOpening(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def check_legal(board: chess.Board, line: int) -> None:
    if status := board.status():
        faults = ", ".join(str(flag.name).lower().replace("_", " ") for flag in status)
        raise BadOpening(line, f"not a position of standard chess ({faults}). Fix or remove it.")


def opening_of(board: chess.Board, placement: str, line: int) -> Opening:
    """`placement` is the first field of the board's FEN."""
    if (
        not any(board.generate_legal_moves())
        or board.halfmove_clock >= 100
        or (not board.pawns and board.is_insufficient_material())
    ):
        raise BadOpening(line, "the game is already over in this opening. Remove or shorten it.")
    rights = "".join(letter for letter, rook in _ROOKS.items() if board.castling_rights & rook)
    common = f"{placement} {'w' if board.turn else 'b'} {rights or '-'}"
    passant = "-" if board.ep_square is None else chess.SQUARE_NAMES[board.ep_square]
    return (
        f"{common} {passant if passant != '-' and board.has_legal_en_passant() else '-'}",
        f"{common} {passant} {board.halfmove_clock} {board.fullmove_number}",
    )


@cache
def rights_of(castling: str) -> int:
    """The rooks that a FEN's third field names, as a bitboard."""
    return sum(rook for letter, rook in _ROOKS.items() if letter in castling)
