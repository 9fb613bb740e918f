"""What a policy sees. Compiled."""

from __future__ import annotations

import operator
from typing import Final, SupportsIndex, final

from librt.strings import StringWriter
from mypy_extensions import i64, mypyc_attr, u64

from arena import InputError
from arena.drop7.lowlevel import bits
from arena.drop7.lowlevel.bits import Board
from arena.drop7.words import BOARD, RULES

_LEGAL: Final[list[tuple[int, ...]]] = [
    tuple([column for column in range(7) if mask >> column & 1]) for mask in range(128)
]
_GLYPHS: Final = str.maketrans("089", ".#+")
# Stands in for the digits of a board that the engine made, which needs no checking.
_FROM_PLANES: Final = "<planes>"


def whole_number(name: str, value: object, lowest: int, highest: int) -> int:
    """`value` as an int if it is a Python or NumPy integer in range; otherwise an InputError."""
    if not isinstance(value, bool):
        try:
            number = operator.index(value)  # type: ignore[arg-type]
        except TypeError:
            pass
        else:
            if lowest <= number <= highest:
                return number
    raise InputError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r:.60}")


def _parse(digits: str) -> Board:
    digits = "".join(digits.split())
    if len(digits) != 49:
        raise InputError(f"a board is 49 digits, top row first, but this has {len(digits)}")
    board: Board = (0, 0, 0, 0)
    for place, digit in enumerate(digits):
        if not "0" <= digit <= "9":
            raise InputError(
                f"a board holds 0 (empty), 1 to 7, 8 (solid) and 9 (cracked), not {digit!r}"
            )
        board = bits.put(board, u64(1) << u64(place // 7 * 8 + place % 7), ord(digit) - 48)
    filled = bits.occupied(board)
    if floating := filled & (~filled & bits.CELLS) >> 8:
        index = bits.first_index(floating)
        raise InputError(
            f"the disc in row {index >> 3}, column {index & 7} has nothing under it; "
            "write the top row first"
        )
    return board


@final
@mypyc_attr(acyclic=True)
class Position:
    """A board, the disc to drop, and the drops left until the next rise. Immutable and hashable.

    `board` is 49 digits, top row first, with any white space: 0 is empty, 1 to 7 are numbers,
    8 is a solid cover and 9 a cracked one.
    """

    def __init__(
        self, board: str, next: SupportsIndex, rise: SupportsIndex, _planes: Board = (0, 0, 0, 0)
    ) -> None:
        if board is not _FROM_PLANES:
            _planes = _parse(board)
            next = whole_number("next", next, 1, 7)
            rise = whole_number("rise", rise, 1, 5)
        assert isinstance(next, int) and isinstance(rise, int)
        self._planes = _planes
        self._next: u64 = next
        self._rise: u64 = rise

    @property
    def next(self) -> int:
        """The disc about to be dropped, 1 to 7."""
        return self._next

    @property
    def rise(self) -> int:
        """The drops left until the next rise, this one included: 1 to 5."""
        return self._rise

    @property
    def board(self) -> str:
        """The 49 digits."""
        digits = StringWriter()
        for row in range(u64(7)):
            codes = bits.row_codes(self._planes, row)
            for column in range(u64(7)):
                digits.append(48 + (codes >> column * 8 & 15))
        return digits.getvalue()

    @property
    def heights(self) -> tuple[int, int, int, int, int, int, int]:
        """How many discs each column holds."""
        h = bits.height_lanes(bits.occupied(self._planes))
        return (h & 7, h >> 8 & 7, h >> 16 & 7, h >> 24 & 7, h >> 32 & 7, h >> 40 & 7, h >> 48 & 7)

    @property
    def legal(self) -> tuple[int, ...]:
        """The columns that have room, from the left."""
        return _LEGAL[i64(bits.open_columns(self._planes))]

    def __getitem__(self, cell: tuple[SupportsIndex, SupportsIndex]) -> int:
        """The digit at `[row, column]`. Row 0 is the top."""
        row, column = operator.index(cell[0]), operator.index(cell[1])
        if not (0 <= row < 7 and 0 <= column < 7):
            raise IndexError(f"rows and columns run from 0 to 6, so there is no [{row}, {column}]")
        return bits.code_at(self._planes, row * 8 + column)

    def mirror(self) -> Position:
        """The same position with left and right exchanged."""
        return pack(bits.mirrored(self._planes), self._next, self._rise)

    def with_next(self, disc: SupportsIndex) -> Position:
        """The same position with another disc to drop."""
        return pack(self._planes, whole_number("the disc", disc, 1, 7), self._rise)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and bits.same(self._key(), other._key())

    def __hash__(self) -> int:
        return bits.scrambled(self._key())

    def _key(self) -> Board:
        return bits.tagged(self._planes, self._next | self._rise << 3)

    def __reduce__(self) -> tuple[object, tuple[str, int, int]]:
        return Position, (self.board, self.next, self.rise)

    def __repr__(self) -> str:
        return f"Position({' '.join(rows_of(self))!r}, next={self.next}, rise={self.rise})"

    def __str__(self) -> str:
        lines = [" ".join(row.translate(_GLYPHS)) for row in rows_of(self)]
        return "\n".join([*lines, f"next {self.next}, rise in {self.rise}"])

    def describe(self) -> str:
        rows = (" ".join(row.translate(_GLYPHS)) for row in rows_of(self))
        return BOARD.format(rows="\n".join(rows), disc=self.next, drops=self.rise)

    def describe_rules(self) -> str:
        return RULES


def rows_of(position: Position) -> list[str]:
    digits = position.board
    return [digits[start : start + 7] for start in range(0, 49, 7)]


def pack(board: Board, disc: u64, rise: u64) -> Position:
    """A position from the engine's terms, unchecked."""
    return Position(_FROM_PLANES, disc, rise, board)


def unpack(position: Position) -> tuple[Board, u64, u64]:
    """A position in the engine's terms: board, disc, rise."""
    return position._planes, position._next, position._rise
