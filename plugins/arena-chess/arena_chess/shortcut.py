"""A shortcut past python-chess for ordinary moves, which cost it more than all else. Compiled.

Boards are as in `squares`. The shortcut only ever vouches for a move. What it cannot vouch for goes
to python-chess: castling, en passant, every illegal move, and every mate.
"""

from typing import Final

from mypy_extensions import i64

_EMPTY: Final = 46  # "."
_BLACK: Final = 32  # the bit that makes a letter lower case
_PAWN: Final = 80  # "P"
_KNIGHT: Final = 78
_BISHOP: Final = 66
_ROOK: Final = 82
_KING: Final = 75
_GUESSES: Final = 8192
_NAMES: Final = [file + rank for rank in "12345678" for file in "abcdefgh"]


def square_at(text: str, index: i64) -> i64:
    """The square that is named at this place in a move, or -1."""
    if len(text) < index + 2:
        return -1
    file, rank = i64(ord(text[index])) - 97, i64(ord(text[index + 1])) - 49
    return 8 * rank + file if 0 <= file < 8 and 0 <= rank < 8 else -1


def after(squares: str, text: str, white: bool) -> str | None:
    """The board after a move in UCI notation, if that is an ordinary legal one."""
    origin, target = square_at(text, 0), square_at(text, 2)
    own: i64 = 0 if white else _BLACK
    if origin < 0 or target < 0 or not _reaches(squares, origin, target, own):
        return None
    piece = squares[origin]
    if ord(piece) == _PAWN + own and not 8 <= target < 56:
        if len(text) != 5 or text[4] not in "qrbn":
            return None
        piece = text[4].upper() if white else text[4]
    elif len(text) != 4:
        return None
    squares = moved(squares, origin, target, piece)
    return None if _in_check(squares, own) else squares


def moved(squares: str, origin: i64, target: i64, piece: str) -> str:
    if origin < target:
        return f"{squares[:origin]}.{squares[origin + 1 : target]}{piece}{squares[target + 1 :]}"
    return f"{squares[:target]}{piece}{squares[target + 1 : origin]}.{squares[origin + 1 :]}"


def can_move(squares: str, white: bool) -> bool:
    """Whether there is an ordinary legal move."""
    own: i64 = 0 if white else _BLACK
    for index in range(i64(64)):
        origin = 63 - index if white else index  # the foremost pieces are the freest
        if _is_own(i64(ord(squares[origin])), own):
            for target in range(i64(64)):
                if _reaches(squares, origin, target, own) and not _in_check(
                    moved(squares, origin, target, squares[origin]), own
                ):
                    return True
    return False


def guess(squares: str, white: bool, seed: i64) -> str | None:
    """An ordinary legal move at random, if a few thousand guesses find one."""
    own: i64 = 0 if white else _BLACK
    for _attempt in range(i64(_GUESSES)):
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF  # the generator in the C standard
        origin, target = seed >> 25, seed >> 19 & 63
        if _reaches(squares, origin, target, own):
            text = _NAMES[origin] + _NAMES[target]
            if ord(squares[origin]) == _PAWN + own and not 8 <= target < 56:
                text += "qrbn"[seed >> 17 & 3]
            if after(squares, text, white) is not None:
                return text
    return None


def _is_own(piece: i64, own: i64) -> bool:
    return piece != _EMPTY and piece & _BLACK == own


def _reaches(squares: str, origin: i64, target: i64, own: i64) -> bool:
    """Whether a piece of this colour can make the move, its king's safety aside."""
    piece, taken = i64(ord(squares[origin])), i64(ord(squares[target]))
    if not _is_own(piece, own) or _is_own(taken, own):
        return False
    piece -= own
    right, up = (target & 7) - (origin & 7), (target >> 3) - (origin >> 3)
    across, along = -right if right < 0 else right, -up if up < 0 else up
    if piece == _KNIGHT:
        return across * along == 2
    if piece == _KING:
        return across <= 1 and along <= 1
    if piece == _PAWN:
        at_home = origin >> 3 == (6 if own else 1)
        fits = across == along == 1 if taken != _EMPTY else across == 0 and along <= 1 + at_home
        fits = fits and (up < 0 if own else up > 0)
    else:
        fits = piece != _ROOK if across == along else piece != _BISHOP and across * along == 0
    if not fits:
        return False
    stride = (target - origin) // (across if across else along)
    square = origin + stride
    while square != target and ord(squares[square]) == _EMPTY:
        square += stride
    return square == target


def _in_check(squares: str, own: i64) -> bool:
    king, other = i64(squares.find("k" if own else "K")), _BLACK - own
    for square in range(i64(64)):
        if _is_own(i64(ord(squares[square])), other) and _reaches(squares, square, king, other):
            return True
    return False
