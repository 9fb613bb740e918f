"""How near each numbered disc is to clearing: the terms behind the fair leaf. Compiled.

The definitions are those of keshavsaharia/drop7-bench. With ρ(k) = 2^(1-k), a disc's

    direct readiness A    is ρ of the drops that would lengthen its run or column to its value;
    release readiness R   is the chance-like weight of others clearing to shorten them to it;
    readiness P           is A ⊕ R, where a ⊕ b = 1 - (1 - a)(1 - b).

A and R are each the ⊕ of a horizontal and a vertical part. Sums run in reading order, because
their last bit settles ties between columns. readiness.h must compute the same.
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
    differing,
    first,
    first_index,
    lane_sum,
    lanes,
    neighbours,
    numbered,
    occupied,
    run_lengths,
)

_NO_WINDOW: Final = 7
_NO_WINDOWS: Final = _NO_WINDOW * 0x0808_0808
_NEVER: Final = 64  # drops
_PAD: Final = 8  # a row of zeros above the readiness of the top row
_ROWS_END: Final = 56
_PADDED: Final = 64 + 2 * _PAD


def _rho(drops: int) -> float:
    return 2.0 ** (1 - drops) if 0 < drops < _NEVER else 0.0


# A, by drops across * 8 + drops down. No drops means that there is no way.
DIRECT: Final = vec[float](
    [1.0 - (1.0 - _rho(across)) * (1.0 - _rho(down)) for across in range(128) for down in range(8)]
)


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
    table = vec[u32]([_NO_WINDOWS] * (128 * 64))
    for row in range(128):
        for column in range(7):
            run = _run_of(row, column)
            for value in range(1, 8 if run else 0):
                entry = _NO_WINDOWS
                for start in range(8 - value):
                    window = ((1 << value) - 1) << start
                    ends = (window << 1 | window >> 1) & ~window
                    if window & run == run and window != run and not row & ends:
                        entry = (entry << 8 | start * 8) & 0xFFFF_FFFF
                table[row * 64 + column * 8 + value] = entry
    return table


_WINDOWS: Final = _window_table()
# By row occupancy and column: the run's bits, and its length in the next byte.
RUNS: Final = vec[u32](
    [
        _run_of(row, column) | _run_of(row, column).bit_count() << 8
        for row in range(128)
        for column in range(8)
    ]
)


def value_at(board: Board, index: u64) -> u64:
    return (board[0] >> index & 1) | (board[1] >> index & 1) << 1 | (board[2] >> index & 1) << 2


def below(board: Board, number: Sliced) -> u64:
    """The cells whose value is less than their `number`."""
    less = ~board[0] & number[0]
    less = (~board[1] & number[1]) | (~(board[1] ^ number[1]) & less)
    return (~board[2] & number[2]) | (~(board[2] ^ number[2]) & less)


def _run_mates(cells: u64, filled: u64) -> u64:
    """The cells that have another of `cells` in their row run."""
    right = (filled + cells) ^ filled ^ cells  # the carries of a sum
    left = cells >> 1 & filled
    pairs = filled & filled >> 1
    left |= left >> 1 & filled
    left |= left >> 2 & pairs
    left |= left >> 2 & pairs
    return left | right


def _column_mates(cells: u64) -> u64:
    """The cells that have another of `cells` in their column."""
    over = cells >> 8 | cells >> 16 | cells >> 24
    under = (cells << 8 | cells << 16 | cells << 24) & CELLS
    return (over | over >> 24 | under | under << 24) & CELLS


def _drops_across(filled: u64, heights: u64, index: u64, value: u64) -> u64:
    """The fewest drops that would make a disc's row run as long as its value; 0 for no way."""
    row = filled >> (index & 56) & TOP_ROW
    starts = u64(_WINDOWS[i64(row * 64 + (index & 7) * 8 + value)])
    if starts == _NO_WINDOWS:
        return 0
    # In lanes: what each column lacks of this elevation, then running totals, then window totals.
    lack = (u64(0x47) - (index >> 3)) * LEFT_COLUMN - heights
    reaches = lack & LEFT_COLUMN * 0x40
    totals = (lack & reaches - (reaches >> 6)) * (LEFT_COLUMN << 8) & WORD
    costs = ((totals >> value * 8) - totals) & CELLS | _NEVER << _NO_WINDOW * 8
    cheapest = min(costs >> (starts & 63) & 127, costs >> (starts >> 8 & 63) & 127)
    cheapest = min(cheapest, costs >> (starts >> 16 & 63) & 127)
    return min(cheapest, costs >> (starts >> 24 & 63) & 127)


def height_at(heights: u64, index: u64) -> u64:
    return heights >> (index & 7) * 8 & 7


def _drops_down(heights: u64, index: u64, value: u64) -> u64:
    """The drops that would make a disc's column as high as its value; 0 for no way."""
    return (value - min(value, height_at(heights, index))) & 7


def _within(number: u64, most: u64) -> bool:
    """Whether 1 <= number <= most, in one comparison."""
    return (number - 1) & WORD < most


def _release(direct: vec[float], others: u64, excess: u64) -> float:
    """ρ(excess) times the excess-th largest A of a line's other discs: so many must clear."""
    if excess > 3:
        return _far_release(direct, others, excess)
    largest = second = third = 0.0
    while others:
        new = direct[i64(first_index(others))]
        third = max(third, min(second, new))
        second = max(second, min(largest, new))
        largest = max(largest, new)
        others &= others - 1
    if excess == 1:
        return largest
    if excess == 2:
        return second / 2
    return third / 4


def _far_release(direct: vec[float], others: u64, excess: u64) -> float:
    """The rare case: with the readiest disc gone, one fewer must clear."""
    best = first_index(others)
    rest = others & others - 1
    while rest:
        if direct[i64(first_index(rest))] > direct[i64(best)]:
            best = first_index(rest)
        rest &= rest - 1
    return _release(direct, others ^ u64(1) << best, excess - 1) / 2


def _around(ready: vec[float], index: u64) -> tuple[float, float, float, float]:
    """The readiness of a cell's four neighbours, largest first."""
    at = i64(index) + _PAD
    up, down, left, right = ready[at - 8], ready[at + 8], ready[at - 1], ready[at + 1]
    high_1, low_1, high_2, low_2 = max(up, down), min(up, down), max(left, right), min(left, right)
    upper, lower = min(high_1, high_2), max(low_1, low_2)
    return max(high_1, high_2), max(upper, lower), min(upper, lower), min(low_1, low_2)


@final
class Readiness:
    """Call `survey` on a board, and then read its totals or ask for the others.

    Loops take a vec into a local and assert its length, which lets the C compiler drop both the
    reference counting and the bounds checks.
    """

    def __init__(self) -> None:
        self.board: Board = (0, 0, 0, 0)
        self.filled: u64 = 0
        self.heights: u64 = 0  # in lanes
        self.direct_total = 0.0  # Σ A
        self.release_total = 0.0  # Σ R
        self.dead_total = 0.0  # Σ (1 - P) over the 1s and 2s whose run and column are too long
        self.cracked_exposure = 0.0
        self.solid_exposure = 0.0
        self._building: u64 = 0  # the discs that may have A > 0
        self._direct: Final = vec[float]([0.0] * 64)  # A, of those discs
        self._ready: Final = vec[float]([0.0] * _PADDED)  # P, and 0 everywhere else

    def survey(self, board: Board, heights: u64) -> None:
        direct, ready = self._direct, self._ready
        assert len(ready) == _PADDED
        for index in range(i64(_ROWS_END)):
            ready[index + _PAD] = 0.0
        filled, discs = occupied(board), numbered(board)
        self.board, self.filled, self.heights = board, filled, heights

        # Masks pick out the few discs that each loop must visit.
        runs, columns = run_lengths(filled), column_heights(filled)
        long_run, high_column = below(board, runs), below(board, columns)
        short = (differing(board, runs) & ~long_run) | (differing(board, columns) & ~high_column)
        self._survey_direct(direct, ready, discs & short)
        building = self._building
        releasing = (long_run & _run_mates(building, filled)) | (
            high_column & _column_mates(building)
        )
        dead = discs & long_run & high_column & ~board[2] & ~(board[0] & board[1])
        self._survey_release(direct, ready, discs & releasing | dead, dead)
        self._survey_covers(ready, board[3] & neighbours(discs))

    def _survey_direct(self, direct: vec[float], ready: vec[float], discs: u64) -> None:
        assert len(direct) == 64 and len(ready) == _PADDED
        board, filled, heights = self.board, self.filled, self.heights
        total = 0.0
        self._building = discs
        while discs:
            index = first_index(discs)
            value = value_at(board, index)
            drops = _drops_across(filled, heights, index, value) * 8
            drops += _drops_down(heights, index, value)
            direct[i64(index)] = ready[i64(index) + _PAD] = readiness = DIRECT[i64(drops)]
            total += readiness
            discs &= discs - 1
        self.direct_total = total

    def _survey_release(self, direct: vec[float], ready: vec[float], discs: u64, dead: u64) -> None:
        assert len(direct) == 64 and len(ready) == _PADDED
        total = dead_total = 0.0
        while discs:
            index = first_index(discs)
            value = value_at(self.board, index)
            across = self._release_across(direct, index, value)
            down = self._release_down(direct, index, value)
            release = 1.0 - (1.0 - across) * (1.0 - down)
            readiness = 1.0 - (1.0 - ready[i64(index) + _PAD]) * (1.0 - release)
            ready[i64(index) + _PAD] = readiness
            total += release
            if dead >> index & 1:
                dead_total += 1.0 - readiness
            discs &= discs - 1
        self.release_total, self.dead_total = total, dead_total

    def _release_across(self, direct: vec[float], index: u64, value: u64) -> float:
        shift, column = index & 56, index & 7
        run = u64(RUNS[i64((self.filled >> shift & TOP_ROW) * 8 + column)])
        others = run & self._building >> shift & TOP_ROW & ~(u64(1) << column)
        excess = (run >> 8) - value & WORD
        if not _within(excess, lane_sum(lanes(others))):
            return 0.0
        return _release(direct, others << shift, excess)

    def _release_down(self, direct: vec[float], index: u64, value: u64) -> float:
        others = (self._building & ~(u64(1) << index)) >> (index & 7) & LEFT_COLUMN
        excess = height_at(self.heights, index) - value & WORD
        if not _within(excess, lane_sum(others)):
            return 0.0
        return _release(direct, others << (index & 7), excess)

    def _survey_covers(self, ready: vec[float], exposed: u64) -> None:
        assert len(ready) == _PADDED
        cracked, solid = exposed & self.board[0], exposed & ~self.board[0]
        total = 0.0
        while cracked:
            a, b, c, d = _around(ready, first_index(cracked))
            total += 1.0 - (1.0 - a) * (1.0 - b) * (1.0 - c) * (1.0 - d)
            cracked &= cracked - 1
        self.cracked_exposure = total
        total = 0.0
        while solid:
            a, b, c, d = _around(ready, first_index(solid))
            total += 0.35 * a + 0.65 * b
            solid &= solid - 1
        self.solid_exposure = total

    def _stuck(self, cells: u64, lying: bool) -> float:
        """1 minus the best readiness of some discs in a line to clear at right angles to it."""
        best = 0.0
        while cells:
            index = first_index(cells)
            value = value_at(self.board, index)
            if lying:
                drops = _drops_down(self.heights, index, value)
                release = self._release_down(self._direct, index, value)
            else:
                drops = _drops_across(self.filled, self.heights, index, value) * 8
                release = self._release_across(self._direct, index, value)
            best = max(best, 1.0 - (1.0 - DIRECT[i64(drops)]) * (1.0 - release))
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
