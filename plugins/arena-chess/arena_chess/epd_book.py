"""Books with one EPD or FEN position a line.

`Board.set_fen` would take most of the time of a large book, so this fills in the bitboards itself.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import chess

from arena_chess.openings import ROOKS, BadOpening, Opening, check_legal, opening_of

_LINE = re.compile(
    r"(?P<placement>\S+)\s+(?P<turn>[wb])\s+(?P<castling>-|[KQkq]{1,4})\s+(?P<passant>-|[a-h][36])"
    r"(?:\s+(?P<hmvc>[0-9]{1,4})(?:\s+(?P<fmvn>[0-9]{1,4}))?)?"
    r"(?P<operations>\s*;.*|\s+[A-Za-z]\w*(?:[\s;].*)?)?"
)
_RANK = re.compile(r"(?:[1-8](?![1-8])|[PNBRQKpnbrqk]){1,8}")
_COUNTER = re.compile(r'"[^"]*"|\b(hmvc|fmvn)\s+([^\s;]*)')
_PIECES = "pnbrqk"
_WHITE = len(_PIECES)
_ALL = chess.BB_ALL


def epd_openings(text: str) -> Iterator[Opening]:
    board = chess.Board()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and line[0] not in "#%;":
            yield opening_of(board, set_up(board, line, number), number)


def set_up(board: chess.Board, text: str, line: int) -> str:
    """Put a legal position on a board that has no moves on its stack. Returns the placement."""
    try:
        if not (fields := _LINE.fullmatch(text)):
            raise ValueError(
                "it needs the pieces, w or b, castling rights (KQkq or -; Chess960 is not played) "
                "and an en passant square (or -), then only move counters or EPD operations"
            )
        placement, turn, castling, passant, halfmoves, number, operations = fields.groups()
        _place(board, placement)
        if operations:
            counters = dict(_COUNTER.findall(operations))
            halfmoves, number = counters.get("hmvc", halfmoves), counters.get("fmvn", number)
        board.halfmove_clock = _count(halfmoves)
        board.fullmove_number = max(_count(number), 1)
    except ValueError as error:
        raise BadOpening(line, f"{text[:100]!r} is not a FEN or EPD position: {error}.") from None
    board.turn = turn == "w"
    board.castling_rights = _rights(castling)
    board.ep_square = None if passant == "-" else chess.parse_square(passant)
    check_legal(board, line)
    return placement


def _count(text: str | None) -> int:
    if text is not None and not text.isdecimal():
        raise ValueError(f"the move counter {text!r} is not a whole number")
    return int(text or 0)


def _place(board: chess.Board, placement: str) -> None:
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise ValueError(f"it has {len(ranks)} ranks, not 8")
    bits = 0
    for rank in ranks:
        bits = bits << 8 | _rank_bits(rank)
    board.pawns = pawns = bits & _ALL
    board.knights = knights = bits >> 64 & _ALL
    board.bishops = bishops = bits >> 128 & _ALL
    board.rooks = rooks = bits >> 192 & _ALL
    board.queens = queens = bits >> 256 & _ALL
    board.kings = kings = bits >> 320 & _ALL
    board.occupied = pawns | knights | bishops | rooks | queens | kings
    board.occupied_co[chess.WHITE] = white = bits >> 64 * _WHITE
    board.occupied_co[chess.BLACK] = board.occupied ^ white


@lru_cache(maxsize=2**16)
def _rank_bits(rank: str) -> int:
    """Seven bitboards side by side, with this rank as the first: each kind of piece, then White."""
    bits = file = 0
    for letter in rank if _RANK.fullmatch(rank) else "":
        if letter.isdigit():
            file += int(letter)
        else:
            bits |= (
                1 << 64 * _PIECES.index(letter.lower()) | letter.isupper() << 64 * _WHITE
            ) << file
            file += 1
    if file != 8:
        raise ValueError(f"{rank[:20]!r} is not a rank of 8 squares")
    return bits


@cache
def _rights(castling: str) -> int:
    return sum(rook for letter, rook in ROOKS.items() if letter in castling)
