"""Reads a large EPD book many lines at a time, with NumPy.

Like `shortcut`, it only ever vouches: for a plainly written line, with no promoted piece, no check,
and a pawn that is free to move. Every other line goes to `epd_book`, and so to python-chess.

Bit 0 of a board is a8 and bit 63 is h1, in the order of a FEN.
"""

import re
from collections.abc import Iterator

import chess
import numpy as np
from numpy.typing import NDArray

from arena_chess.castling import respelt
from arena_chess.epd_book import opening_in
from arena_chess.openings import Opening
from arena_chess.squares import EMPTY, squares_of

Boards = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Step = tuple[int, int]  # files to the right, and ranks down

_CHUNK = 2**20
# It matches every line once, and leaves the groups empty for one that is not plain.
_PLAIN = (
    r"^(?:([1-8/PNBRQKpnbrqk]+) ([wb]) (-|[%s]{1,4}) (-|[a-h][36])"
    r"(?: ([1-9]?[0-9]) ([1-9][0-9]{0,3})| hmvc ([1-9]?[0-9]); fmvn ([1-9][0-9]{0,3});)?"
    r"(?: *|(?!.*(?:hmvc|fmvn))(?: ?;| [A-Za-z]\w* ).*)|.*)$"
)
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_JUMPS = ((1, 2), (1, -2), (-1, 2), (-1, -2), (2, 1), (2, -1), (-2, 1), (-2, -1))
_MOST = {"P": 8, "N": 2, "R": 2, "Q": 1}
_ONE = np.uint64(1)
_ONE_COLOUR = np.uint64(chess.BB_DARK_SQUARES)
_BACK_RANKS = np.uint64(chess.BB_BACKRANKS)


def bulk_openings(text: str, chess960: bool) -> Iterator[Opening]:
    plain = re.compile(_PLAIN % ("KQA-Hkqa-h" if chess960 else "KQkq"), re.MULTILINE)
    board, number = chess.Board(chess960=chess960), 0
    for chunk in _chunks(text):
        rows = plain.findall(chunk)
        vouched = _vouched([row[0] for row in rows], np.array([row[1] == "w" for row in rows]))
        for line, row, fit in zip(chunk.split("\n"), rows, vouched.tolist(), strict=True):
            number += 1
            placement, turn, castling, passant, halfmoves, moves, hmvc, fmvn = row
            rights = fit and respelt(castling, placement, chess960)
            if rights and (passant == "-" or _is_idle(passant, placement, turn == "w")):
                common = f"{placement} {turn} {rights}"
                counters = f"{halfmoves or hmvc or 0} {moves or fmvn or 1}"
                yield f"{common} -", f"{common} {passant} {counters}", ""
            else:
                yield from opening_in(board, line, number)


def _chunks(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + _CHUNK)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _is_idle(passant: str, placement: str, white: bool) -> bool:
    """Whether a pawn can just have passed that square, and no pawn stands beside it."""
    squares, square, ahead = squares_of(placement), chess.parse_square(passant), 8 if white else -8
    own, other = "Pp" if white else "pP"
    pawn = square - ahead
    return (
        passant[1] == "36"[white]
        and squares[square] == squares[square + ahead] == EMPTY
        and squares[pawn] == other
        and own not in (squares[pawn - 1], squares[pawn + 1])
    )


def _vouched(placements: list[str], white_moves: Flags) -> Flags:
    cells, fit = _cells(placements)
    pieces = {letter: _boards(cells == ord(letter)) for letter in "PNBRQKpnbrqk"}
    white = {letter: pieces[letter] for letter in "PNBRQK"}
    black = {letter: pieces[letter.lower()] for letter in "PNBRQK"}
    empty = _boards(cells < ord("A"))
    for own, other, forward in ((white, black, -1), (black, white, 1)):
        lines, attackers = _around_king(own["K"], other, empty, forward)
        can_push = _shifted(own["P"] & ~lines, (0, forward)) & empty != 0
        fit &= _is_ordinary(own) & (attackers == 0) & (can_push | (white_moves != (own is white)))
    return fit


def _cells(placements: list[str]) -> tuple[NDArray[np.uint8], Flags]:
    """64 letters a board, and whether it was well written. A comma ends each gap of dots."""
    text = "\n".join(placements).encode()
    for count in range(1, 9):
        text = text.replace(b"%d" % count, b"." * (count - 1) + b",")
    ranks = np.array(text.split(b"\n"), "S72").view(np.uint8).reshape(-1, 8, 9)
    cells, ends = ranks[:, :, :8], ranks[:, :, 8]
    fit = (ends[:, :7] == ord("/")).all(1) & (ends[:, 7] == 0)
    misspelt = (cells == ord("/")) | (cells == 0)
    misspelt[:, :, 1:] |= (cells[:, :, :-1] == ord(",")) & (cells[:, :, 1:] < ord("A"))
    return cells.reshape(-1, 64), fit & (_boards(misspelt.reshape(-1, 64)) == 0)


def _boards(marked: Flags) -> Boards:
    return np.packbits(marked, bitorder="little").view("<u8")


def _is_ordinary(side: dict[str, Boards]) -> Flags:
    """Whether it has its king, nothing that it did not begin with, and no pawn on a back rank."""
    fit: Flags = (side["K"] != 0) & (side["P"] & _BACK_RANKS == 0)
    singles = (side["K"], side["B"] & _ONE_COLOUR, side["B"] & ~_ONE_COLOUR)
    limits = [(side[letter], most) for letter, most in _MOST.items()]
    for boards, most in [*limits, *((each, 1) for each in singles)]:
        for _ in range(most):
            boards = boards & (boards - _ONE)  # takes one piece off
        fit &= boards == 0
    return fit


def _around_king(
    king: Boards, enemy: dict[str, Boards], empty: Boards, forward: int
) -> tuple[Boards, Boards]:
    """The squares in line with a king, up to the first piece; and the pieces that attack it."""
    lines, attackers = np.zeros_like(king), np.zeros_like(king)
    for steps, slider in ((_STRAIGHT, "R"), (_DIAGONAL, "B")):
        for step in steps:
            ray = _shifted(king, step)
            attackers |= ray & enemy["K"]
            for _ in range(6):
                ray |= _shifted(ray & empty, step)
            lines |= ray
            attackers |= ray & (enemy[slider] | enemy["Q"])
    for jump in _JUMPS:
        attackers |= _shifted(king, jump) & enemy["N"]
    for right in (-1, 1):
        attackers |= _shifted(king, (right, forward)) & enemy["P"]
    return lines, attackers


def _shifted(boards: Boards, step: Step) -> Boards:
    right, down = step
    staying = sum(mask for file, mask in enumerate(chess.BB_FILES) if 0 <= file + right < 8)
    boards, bits = boards & np.uint64(staying), right + 8 * down
    return boards << np.uint64(bits) if bits > 0 else boards >> np.uint64(-bits)
