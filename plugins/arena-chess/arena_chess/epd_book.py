"""Books with one EPD or FEN position a line."""

import re
from collections.abc import Iterator

import chess

from arena_chess.castling import names_files, respelt, rights_of
from arena_chess.openings import BadLine, Opening, check_legal, opening_of
from arena_chess.squares import fill, squares_of

_LINE = re.compile(
    r"(?P<placement>\S+)\s+(?P<turn>[wb])\s+(?P<castling>-|[KQA-Hkqa-h]{1,4})"
    r"\s+(?P<passant>-|[a-h][36])"
    r"(?:\s+(?P<hmvc>[0-9]{1,4})(?:\s+(?P<fmvn>[0-9]{1,4}))?)?"
    r"(?P<operations>\s*;.*|\s+[A-Za-z]\w*(?:[\s;].*)?)?"
)
_COUNTER = re.compile(r'"[^"]*"|\b(hmvc|fmvn)\s+([^\s;]*)')
FOR_CHESS960 = 'For Chess960, give variant="chess960"'


def epd_openings(text: str, chess960: bool) -> Iterator[Opening]:
    board = chess.Board(chess960=chess960)
    for number, line in enumerate(text.split("\n"), 1):
        yield from opening_in(board, line, number)


def opening_in(board: chess.Board, line: str, number: int) -> Iterator[Opening]:
    """Nothing, for a blank line or a comment."""
    if (line := line.strip()) and line[0] not in "#%;":
        yield opening_of(board, set_up(board, line, number), number)


def set_up(board: chess.Board, text: str, line: int) -> str:
    """Put a legal position on a board that has no moves on its stack. Returns the placement."""
    try:
        if not (fields := _LINE.fullmatch(text)):
            raise ValueError(
                "it needs the pieces, w or b, castling rights (KQkq or -) "
                "and an en passant square (or -), then only move counters or EPD operations"
            )
        placement, turn, castling, passant, halfmoves, number, operations = fields.groups()
        fill(board, squares_of(placement))
        if operations:
            counters = dict(_COUNTER.findall(operations))
            halfmoves, number = counters.get("hmvc", halfmoves), counters.get("fmvn", number)
        board.halfmove_clock = _count(halfmoves)
        board.fullmove_number = max(_count(number), 1)
    except ValueError as error:
        raise BadLine(line, f"{text[:100]!r} is not a FEN or EPD position: {error}.") from None
    board.turn = turn == "w"
    board.castling_rights = _rights(castling, placement, board.chess960, line)
    board.ep_square = None if passant == "-" else chess.parse_square(passant)
    check_legal(board, line)
    return placement


def _rights(castling: str, placement: str, chess960: bool, line: int) -> int:
    rights = respelt(castling, placement, chess960)
    if rights is not None and (chess960 or not names_files(castling)):
        return rights_of(rights)
    if not chess960 and respelt(castling, placement, True):
        raise BadLine(
            line, f"the castling rights {castling} are not standard here. {FOR_CHESS960}."
        )
    raise BadLine(line, f"the kings and rooks do not fit the castling rights {castling}. Fix them.")


def _count(text: str | None) -> int:
    if text is not None and not text.isdecimal():
        raise ValueError(f"the move counter {text!r} is not a whole number")
    return int(text or 0)
