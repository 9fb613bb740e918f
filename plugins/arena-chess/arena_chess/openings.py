"""What makes a position fit to start a game from, whatever kind of book it came in."""

import chess

# The position without its move counters, by which repeats are found; the whole FEN; and the route
# to it in a PGN book: the FEN that the book's game began from, a bar, and its moves.
Opening = tuple[str, str, str]


class BadLine(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def check_legal(board: chess.Board, line: int) -> None:
    if status := board.status():
        faults = ", ".join(str(flag.name).lower().replace("_", " ") for flag in status)
        raise BadLine(line, f"not a legal position ({faults}). Fix or remove it.")


def opening_of(board: chess.Board, placement: str, line: int, route: str = "") -> Opening:
    """`placement` is the first field of the board's FEN."""
    if (
        not any(board.generate_legal_moves())
        or board.halfmove_clock >= 100
        or (not board.pawns and board.is_insufficient_material())
    ):
        raise BadLine(line, "the game is already over in this opening. Remove or shorten it.")
    rights = board.castling_shredder_fen() if board.chess960 else board.castling_xfen()
    common = f"{placement} {'w' if board.turn else 'b'} {rights}"
    passant = "-" if board.ep_square is None else chess.SQUARE_NAMES[board.ep_square]
    return (
        f"{common} {passant if passant != '-' and board.has_legal_en_passant() else '-'}",
        f"{common} {passant} {board.halfmove_clock} {board.fullmove_number}",
        route,
    )
