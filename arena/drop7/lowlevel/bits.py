"""The board as four bit planes, and the questions that can be put to all cells at once. Compiled.

A *mask* has one bit a cell and one byte a row, so that rising bits are in reading order:

          column  0  1  2  3  4  5  6  spare
    row 0 (top)   0  1  2  3  4  5  6 |  7        left: >> 1     up:   >> 8
    row 1         8  9 10 11 12 13 14 | 15        right: << 1    down: << 8
      ...
    row 6        48 49 50 51 52 53 54 | 55        The spare bits stay clear, so that a shift
    spare        56 .. .. .. .. .. .. | 63        or a carry never passes from row to row.

A *board* is four masks, the binary digits of each cell's code: (ones, twos, fours, covers).
0 is empty, 1 to 7 are numbers, 8 is a solid cover and 9 a cracked one.

A *sliced* number is the same idea in three masks: a number from 0 to 7 for every cell.
*Lanes* hold a small number for each column, one byte apiece, column 0 lowest.

Native integers wrap only when compiled, so whatever can overflow is masked with WORD. Never unpack
into `_` in a hot loop: mypyc makes an object of it.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

Board = tuple[u64, u64, u64, u64]
Sliced = tuple[u64, u64, u64]

WORD: Final = 0xFFFF_FFFF_FFFF_FFFF
CELLS: Final = 0x7F_7F7F_7F7F_7F7F
TOP_ROW: Final = 0x7F
FLOOR: Final = 0x7F_0000_0000_0000
LEFT_COLUMN: Final = 0x01_0101_0101_0101
_DE_BRUIJN: Final = 0x03F7_9D71_B4CB_0A89


def _de_bruijn_table() -> vec[u8]:
    table = vec[u8]([0] * 64)
    for index in range(64):
        table[((_DE_BRUIJN << index) & WORD) >> 58] = index
    return table


_BIT_INDEX: Final = _de_bruijn_table()


def first(mask: u64) -> u64:
    """The first cell of a mask in reading order, as a mask."""
    return mask & ~(mask - 1)


def first_index(mask: u64) -> u64:
    """The bit number of the first cell of a mask that is not empty."""
    return u64(_BIT_INDEX[i64(((mask & ~(mask - 1)) * _DE_BRUIJN & WORD) >> 58)]) & 63


def row_counts(mask: u64) -> u64:
    """How many cells each row has, in that row's byte."""
    pairs = mask - (mask >> 1 & 0x55_5555_5555_5555)
    nibbles = (pairs & 0x33_3333_3333_3333) + (pairs >> 2 & 0x33_3333_3333_3333)
    return (nibbles + (nibbles >> 4)) & 0x0F_0F0F_0F0F_0F0F


def lane_sum(numbers: u64) -> u64:
    """The total of seven bytes, if it is under 64."""
    return numbers * LEFT_COLUMN >> 48 & 63


def count(mask: u64) -> u64:
    return lane_sum(row_counts(mask))


def lanes(row: u64) -> u64:
    """The seven lowest bits, each in its column's lane."""
    return (row & TOP_ROW) * 0x0408_1020_4081 & LEFT_COLUMN


def occupied(board: Board) -> u64:
    return board[0] | board[1] | board[2] | board[3]


def numbered(board: Board) -> u64:
    return (board[0] | board[1] | board[2]) & ~board[3]


def open_columns(board: Board) -> u64:
    """Bit c is set if column c has room."""
    return ~occupied(board) & TOP_ROW


def code_at(board: Board, index: u64) -> u64:
    ones, twos, fours, covers = board
    return (
        (ones >> index & 1)
        | (twos >> index & 1) << 1
        | (fours >> index & 1) << 2
        | (covers >> index & 1) << 3
    )


def row_codes(board: Board, row: u64) -> u64:
    """The codes of one row's cells, in lanes."""
    ones, twos, fours, covers = board
    shift = row * 8
    return (
        lanes(ones >> shift)
        | lanes(twos >> shift) << 1
        | lanes(fours >> shift) << 2
        | lanes(covers >> shift) << 3
    )


def put(board: Board, cell: u64, code: u64) -> Board:
    """The board with `code` in a cell, or several, that were empty."""
    return (
        board[0] | cell * (code & 1),
        board[1] | cell * (code >> 1 & 1),
        board[2] | cell * (code >> 2 & 1),
        board[3] | cell * (code >> 3),
    )


def without(board: Board, cells: u64) -> Board:
    return (board[0] & ~cells, board[1] & ~cells, board[2] & ~cells, board[3] & ~cells)


def raised(board: Board) -> Board:
    """Everything one row up, over an empty floor."""
    return (board[0] >> 8, board[1] >> 8, board[2] >> 8, board[3] >> 8)


def neighbours(mask: u64) -> u64:
    return (mask << 1 | mask >> 1 | mask << 8 | mask >> 8) & CELLS


def run_lengths(filled: u64) -> Sliced:
    """For each filled cell, the length of its row run."""
    # starts_k marks the left ends of the runs of k cells or more.
    starts_1 = filled & ~(filled << 1)
    starts_2 = starts_1 & filled >> 1
    starts_3 = starts_2 & filled >> 2
    starts_4 = starts_3 & filled >> 3
    starts_5 = starts_4 & filled >> 4
    starts_6 = starts_5 & filled >> 5
    starts_7 = starts_6 & filled >> 6
    # Counting up to a length flips its ones digit at each step, and its twos digit at even steps.
    twos = starts_2 ^ starts_4 ^ starts_6
    ones = twos ^ starts_1 ^ starts_3 ^ starts_5 ^ starts_7
    # Adding a run's left end carries through the whole run and clears it.
    return (filled & ~(filled + ones), filled & ~(filled + twos), filled & ~(filled + starts_4))


def _height_digits(filled: u64) -> Sliced:
    """Each column's height, in the top row: counted as in `run_lengths`, from the floor up."""
    alternate = filled ^ filled >> 16
    alternate ^= alternate >> 32
    twos = alternate >> 8 & TOP_ROW
    return ((alternate & TOP_ROW) ^ twos, twos, filled >> 24 & TOP_ROW)


def column_heights(filled: u64) -> Sliced:
    """For each cell, the height of its column."""
    ones, twos, fours = _height_digits(filled)
    return (ones * LEFT_COLUMN, twos * LEFT_COLUMN, fours * LEFT_COLUMN)


def height_lanes(filled: u64) -> u64:
    ones, twos, fours = _height_digits(filled)
    return lanes(ones) | lanes(twos) << 1 | lanes(fours) << 2


def peak_height(board: Board) -> u64:
    """The height of the tallest column."""
    filled = occupied(board)
    if not filled:
        return 0
    return 7 - (first_index(filled) >> 3)


def differing(board: Board, number: Sliced) -> u64:
    """The cells whose value is not their `number`."""
    return (board[0] ^ number[0]) | (board[1] ^ number[1]) | (board[2] ^ number[2])


def matching(board: Board) -> u64:
    """The discs whose value is the length of their row run or the height of their column."""
    filled = occupied(board)
    missed = differing(board, run_lengths(filled)) & differing(board, column_heights(filled))
    return filled & ~board[3] & ~missed


def landing(board: Board, column: u64) -> u64:
    """The cell where a disc would come to rest."""
    filled = occupied(board)
    return (filled >> 8 | FLOOR) & ~filled & u64(LEFT_COLUMN) << column


def settled(board: Board) -> Board:
    """Gravity: whatever is above a hole falls one row, in all columns at once, until none is."""
    ones, twos, fours, covers = board
    while True:
        filled = ones | twos | fours | covers
        falling = filled & (~filled & CELLS) >> 8
        if not falling:
            return (ones, twos, fours, covers)
        falling |= falling >> 8
        falling |= falling >> 16
        falling |= falling >> 32
        ones = (ones & ~falling) | (ones & falling) << 8
        twos = (twos & ~falling) | (twos & falling) << 8
        fours = (fours & ~falling) | (fours & falling) << 8
        covers = (covers & ~falling) | (covers & falling) << 8


def flipped(mask: u64) -> u64:
    """Swap the three columns on the left with the three on the right, then each three's ends."""
    swap = (mask ^ mask >> 4) & LEFT_COLUMN * 0b0000111
    mask ^= swap | swap << 4
    swap = (mask ^ mask >> 2) & LEFT_COLUMN * 0b0010001
    return mask ^ (swap | swap << 2)


def mirrored(board: Board) -> Board:
    return (flipped(board[0]), flipped(board[1]), flipped(board[2]), flipped(board[3]))


def canonical(board: Board) -> Board:
    """The board or its mirror image, whichever is smaller when written as 49 digits."""
    image = mirrored(board)
    ones, twos = board[0] ^ image[0], board[1] ^ image[1]
    fours, covers = board[2] ^ image[2], board[3] ^ image[3]
    # The first cell that differs decides, and in that cell the highest digit that differs.
    larger = board[0] & ones
    larger = (larger & ~twos) | (board[1] & twos)
    larger = (larger & ~fours) | (board[2] & fours)
    larger = (larger & ~covers) | (board[3] & covers)
    # A mask and not a branch, which would be a coin toss for the processor.
    take = u64(first(ones | twos | fours | covers) & larger != 0) * CELLS
    return (
        board[0] ^ (ones & take),
        board[1] ^ (twos & take),
        board[2] ^ (fours & take),
        board[3] ^ (covers & take),
    )


def same(a: Board, b: Board) -> bool:
    return (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) == 0


def tagged(board: Board, tag: u64) -> Board:
    """A key for a table: the board with a tag of up to 16 bits in its spare bytes."""
    return (board[0] | (tag & 0xFF) << 56, board[1] | (tag >> 8) << 56, board[2], board[3])


def untagged(key: Board) -> tuple[Board, u64]:
    """A board and its tag of up to 8 bits."""
    return (key[0] & CELLS, key[1], key[2], key[3]), key[0] >> 56


def scrambled(key: Board) -> u64:
    """A 32-bit hash."""
    low = (key[0] * 0x1E37_79B9_7F4A_7C15 + key[1] * 0x42B2_AE3D_27D4_EB4F) & WORD
    high = (key[2] * 0x1656_67B1_9E37_79F9 + key[3] * 0x27D4_EB2F_1656_67C5) & WORD
    word = low ^ high
    return ((word ^ word >> 32) * 0x56E8_FEB8_6659_FD93 & WORD) >> 32
