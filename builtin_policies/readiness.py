"""How near each numbered disc is to clearing: the terms behind the fair leaf. Compiled.

The definitions are those of keshavsaharia/drop7-bench. With ρ(k) = 2^(1-k), a disc's

    direct readiness A    is ρ of the drops that would lengthen its run or column to its value;
    release readiness R   is the chance-like weight of others clearing to shorten them to it;
    readiness P           is A ⊕ R, where a ⊕ b = 1 - (1 - a)(1 - b).

A and R are each the ⊕ of a horizontal and a vertical part. Sums run in reading order, because
their last bit settles ties between columns.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u32, u64

from arena.drop7.lowlevel.bits import (
    CELLS,
    LEFT_COLUMN,
    TOP_ROW,
    WORD,
    Board,
    Sliced,
    column_heights,
    first,
    first_index,
    height_lanes,
    neighbours,
    numbered,
    occupied,
    run_lengths,
)

_NO_WINDOW: Final = 7
_PAD: Final = 8  # a row of zeros above the readiness of the top row
# ρ(k). The costs from 64 up stand for "never".
_RHO: Final = vec[float]([2.0 ** (1 - k) if 0 < k < 64 else 0.0 for k in range(128)])


def _run_of(row: int, column: int) -> int:
    """The bits of the run through a column, in a row's occupancy."""
    run = 0
    for step in (-1, 1):
        at = column
        while 0 <= at < 7 and row >> at & 1:
            run |= 1 << at
            at += step
    return run


def _window_table() -> vec[u32]:
    """By row occupancy, column and value: where the runs of that length could start, once filled.

    Such a window holds the disc's present run, is longer, and has no filled cell at either end.
    There are at most four, so an entry is four bytes, each a first column times eight.
    """
    table = vec[u32]([_NO_WINDOW * 0x0808_0808] * (128 * 64))
    for row in range(128):
        for column in range(7):
            run = _run_of(row, column)
            for value in range(1, 8 if run else 0):
                entry = _NO_WINDOW * 0x0808_0808
                for start in range(8 - value):
                    window = ((1 << value) - 1) << start
                    ends = (window << 1 | window >> 1) & ~window
                    if window & run == run and window != run and not row & ends:
                        entry = (entry << 8 | start * 8) & 0xFFFF_FFFF
                table[row * 64 + column * 8 + value] = entry
    return table


_WINDOWS: Final = _window_table()
# By row occupancy and column: the run's bits, and its length in the next byte.
_RUNS: Final = vec[u32](
    [
        _run_of(row, column) | _run_of(row, column).bit_count() << 8
        for row in range(128)
        for column in range(8)
    ]
)


def _value_at(board: Board, index: u64) -> u64:
    return (board[0] >> index & 1) | (board[1] >> index & 1) << 1 | (board[2] >> index & 1) << 2


def _below(board: Board, number: Sliced) -> u64:
    """The cells whose value is less than their `number`."""
    less = ~board[0] & number[0]
    less = (~board[1] & number[1]) | (~(board[1] ^ number[1]) & less)
    return (~board[2] & number[2]) | (~(board[2] ^ number[2]) & less)


def _drops_across(filled: u64, heights: u64, index: u64, value: u64) -> i64:
    """The fewest drops that would make a disc's row run as long as its value."""
    row = filled >> (index & 56) & TOP_ROW
    starts = u64(_WINDOWS[i64(row * 64 + (index & 7) * 8 + value)])
    # In lanes: what each column lacks of this elevation, then running totals, then window totals.
    lack = (u64(0x47) - (index >> 3)) * LEFT_COLUMN - heights
    reaches = lack & LEFT_COLUMN * 0x40
    totals = (lack & reaches - (reaches >> 6)) * (LEFT_COLUMN << 8) & WORD
    costs = ((totals >> value * 8) - totals) & CELLS | 0x40 << _NO_WINDOW * 8
    cheapest = min(
        min(costs >> (starts & 63) & 127, costs >> (starts >> 8 & 63) & 127),
        min(costs >> (starts >> 16 & 63) & 127, costs >> (starts >> 24 & 63) & 127),
    )
    return i64(cheapest)


def _drops_down(heights: u64, index: u64, value: u64) -> i64:
    """The drops that would make a disc's column as high as its value. Below 0 it wraps to never."""
    return i64((value + 128 - (heights >> (index & 7) * 8 & 7)) & 127)


@final
class Readiness:
    """Call `survey` on a board, and then read its totals or ask for the others."""

    def __init__(self) -> None:
        self.board: Board = (0, 0, 0, 0)
        self.filled: u64 = 0
        self.heights: u64 = 0  # in lanes
        self.direct_total = 0.0  # Σ A
        self.release_total = 0.0  # Σ R
        self.dead_total = 0.0  # Σ (1 - P) over the 1s and 2s whose run and column are too long
        self._numbered: u64 = 0
        self._building: u64 = 0  # the discs with A > 0
        self._direct: Final = vec[float]([0.0] * 64)  # A, where there is a numbered disc
        self._ready: Final = vec[float]([0.0] * (64 + 2 * _PAD))  # P, and 0 everywhere else

    def survey(self, board: Board) -> None:
        filled = occupied(board)
        discs = numbered(board)
        stale = self._numbered & ~discs
        while stale:
            self._ready[i64(first_index(stale)) + _PAD] = 0.0
            stale &= stale - 1
        self.board, self.filled, self._numbered = board, filled, discs
        self.heights = height_lanes(filled)
        self._survey_direct()
        self._survey_release()

    def _survey_direct(self) -> None:
        board, filled, heights = self.board, self.filled, self.heights
        total = 0.0
        building: u64 = 0
        discs = self._numbered
        while discs:
            index = first_index(discs) & 63
            value = _value_at(board, index)
            across = _RHO[_drops_across(filled, heights, index, value)]
            down = _RHO[_drops_down(heights, index, value)]
            direct = 1.0 - (1.0 - across) * (1.0 - down)
            self._direct[i64(index)] = self._ready[i64(index) + _PAD] = direct
            building |= u64(direct > 0.0) << index
            total += direct
            discs &= discs - 1
        self.direct_total, self._building = total, building

    def _survey_release(self) -> None:
        board, filled = self.board, self.filled
        long_run = self._numbered & _below(board, run_lengths(filled))
        high_column = self._numbered & _below(board, column_heights(filled))
        dead = long_run & high_column & ~board[2] & ~(board[0] & board[1])
        total = dead_total = 0.0
        discs = long_run | high_column
        while discs:
            index = first_index(discs) & 63
            value = _value_at(board, index)
            across, down = self._release_across(index, value), self._release_down(index, value)
            release = 1.0 - (1.0 - across) * (1.0 - down)
            ready = 1.0 - (1.0 - self._direct[i64(index)]) * (1.0 - release)
            self._ready[i64(index) + _PAD] = ready
            total += release
            if first(discs) & dead:
                dead_total += 1.0 - ready
            discs &= discs - 1
        self.release_total, self.dead_total = total, dead_total

    def _release_across(self, index: u64, value: u64) -> float:
        shift = index & 56
        run = u64(_RUNS[i64((self.filled >> shift & TOP_ROW) * 8 + (index & 7))])
        return self._release((run & TOP_ROW) << shift, index, i64(run >> 8) - i64(value))

    def _release_down(self, index: u64, value: u64) -> float:
        height = self.heights >> (index & 7) * 8 & 7
        return self._release(u64(LEFT_COLUMN) << (index & 7), index, i64(height) - i64(value))

    def _release(self, line: u64, index: u64, excess: i64) -> float:
        """ρ(excess) times the excess-th largest A of a line's other discs: so many must clear."""
        others = line & self._building & ~(u64(1) << index)
        if excess < 1 or not others:
            return 0.0
        a = b = c = d = e = f = 0.0  # largest first
        while others:
            new = self._direct[i64(first_index(others))]
            f = max(f, min(e, new))
            e = max(e, min(d, new))
            d = max(d, min(c, new))
            c = max(c, min(b, new))
            b = max(b, min(a, new))
            a = max(a, new)
            others &= others - 1
        if excess <= 2:
            return a if excess == 1 else b / 2
        if excess <= 4:
            return c / 4 if excess == 3 else d / 8
        return e / 16 if excess == 5 else f / 32

    def _around(self, index: u64) -> tuple[float, float, float, float]:
        """The readiness of a cell's four neighbours, largest first."""
        at = i64(index) + _PAD
        up, down = self._ready[at - 8], self._ready[at + 8]
        left, right = self._ready[at - 1], self._ready[at + 1]
        high_1, low_1, high_2, low_2 = (
            max(up, down),
            min(up, down),
            max(left, right),
            min(left, right),
        )
        upper, lower = min(high_1, high_2), max(low_1, low_2)
        return max(high_1, high_2), max(upper, lower), min(upper, lower), min(low_1, low_2)

    def cracked_exposure(self) -> float:
        total = 0.0
        covers = self.board[3] & self.board[0] & neighbours(self._numbered)
        while covers:
            a, b, c, d = self._around(first_index(covers))
            total += 1.0 - (1.0 - a) * (1.0 - b) * (1.0 - c) * (1.0 - d)
            covers &= covers - 1
        return total

    def solid_exposure(self) -> float:
        total = 0.0
        covers = self.board[3] & ~self.board[0] & neighbours(self._numbered)
        while covers:
            a, b, _, _ = self._around(first_index(covers))
            total += 0.35 * a + 0.65 * b
            covers &= covers - 1
        return total

    def _stuck(self, cells: u64, lying: bool) -> float:
        """1 minus the best readiness of some discs in a line to clear at right angles to it."""
        best = 0.0
        while cells:
            index = first_index(cells)
            value = _value_at(self.board, index)
            if lying:
                direct = _RHO[_drops_down(self.heights, index, value)]
                release = self._release_down(index, value)
            else:
                direct = _RHO[_drops_across(self.filled, self.heights, index, value)]
                release = self._release_across(index, value)
            best = max(best, 1.0 - (1.0 - direct) * (1.0 - release))
            cells &= cells - 1
        return 1.0 - best

    def adjacent_ones(self) -> float:
        ones = self.board[0] & ~(self.board[1] | self.board[2] | self.board[3])
        total = 0.0
        starts = ones & (ones >> 1 | ones >> 8)
        while starts:
            cell = first(starts)
            if ones & cell << 1:
                total += self._stuck(cell | cell << 1, True)
            if ones & cell << 8:
                total += self._stuck(cell | cell << 8, False)
            starts ^= cell
        return total

    def triple_twos(self) -> float:
        twos = self.board[1] & ~(self.board[0] | self.board[2])
        total = 0.0
        if lying := twos & twos >> 1 & twos >> 2 & ~(twos << 1):
            total = self._add_lines(total, twos, lying, 1)
        if standing := twos & twos >> 8 & twos >> 16 & ~(twos << 8):
            for column in range(u64(7)):
                total = self._add_lines(total, twos, standing & u64(LEFT_COLUMN) << column, 8)
        return total

    def _add_lines(self, total: float, twos: u64, starts: u64, step: u64) -> float:
        while starts:
            cell = first(starts)
            starts ^= cell
            line: u64 = 0
            surplus = -2.0
            while cell & twos:
                line |= cell
                cell <<= step
                surplus += 1.0
            total += surplus * surplus * self._stuck(line, step == 1)
        return total
