"""The original layout: 92 windows of four cells. Compiled.

Windows are numbered 28 lying, 28 standing, then 36 square, each group in reading order. A window's
*pattern* is its cells' codes, in reading order, as four decimal digits. With the rise phase, that
picks a weight from the window's own table, and another from one of 17 shared tables.

Reading memory is most of the work, so the two weights are kept in one cache line: a *block* of
eight cells is a shared weight, then the own weights of the windows that share it.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u32, u64

from arena.drop7.lowlevel.afterstates import MOST_ASKED
from arena.drop7.lowlevel.bits import Board, row_codes
from builtin_policies.learned.native.tables import PHASES, Tables, zeros

Quads = tuple[u64, u64]  # a 16-bit number for each column: the even columns', and the odd ones'

WINDOWS: Final = 92
SHARED_TABLES: Final = 17
PATTERNS: Final = 10_000
BLOCK: Final = 8
FIRST_CELL: Final = 6  # a large vec's items begin 40 bytes into a page, and so 24 short of a line
_TABLE: Final = PHASES * PATTERNS * BLOCK
_PLACES: Final = 1 << 23  # enough for the tables; masking by it spares the bounds checks
_WEIGHT_CELLS: Final = FIRST_CELL + _PLACES
_EVEN_LANES: Final = 0x00FF_00FF_00FF_00FF


def _lying(row: i64, column: i64) -> i64:
    return column * _TABLE + 1 + row


def _standing(row: i64, column: i64) -> i64:
    return (4 + row) * _TABLE + 1 + column


def _square(row: i64, column: i64) -> i64:
    return (8 + row % 3 * 3 + column % 3) * _TABLE + 1 + row // 3 * 2 + column // 3


# By window, the place of its own weight for the first phase and pattern.
_STARTS: Final = vec[u32](
    [u32(_lying(at // 4, at % 4)) for at in range(28)]
    + [u32(_standing(at // 7, at % 7)) for at in range(28)]
    + [u32(_square(at // 6, at % 6)) for at in range(36)]
)


def seat_of(window: i64) -> tuple[int, int]:
    """A window's shared table, and which cell of a block is its own."""
    start = int(_STARTS[window])
    return start // _TABLE, start % BLOCK


def _joined(high: u64, low: u64) -> Quads:
    """Lanes of two-digit numbers, joined into four-digit ones."""
    return (
        (high & _EVEN_LANES) * 100 + (low & _EVEN_LANES),
        (high >> 8 & _EVEN_LANES) * 100 + (low >> 8 & _EVEN_LANES),
    )


def _spread(quads: Quads, count: i64, places: vec[u32], first: i64) -> None:
    even, odd = quads
    for column in range(count):
        places[first + column] = u32(even & 0xFFFF)
        even, odd = odd, even >> 16


def _find_places(board: Board, rise: u64, places: vec[u32]) -> None:
    """Where each window's own weight is, counted from FIRST_CELL.

    A row at a time: `pairs` has each cell with the next, and `stacks` with the one above.
    """
    starts = _STARTS
    assert len(places) == WINDOWS and len(starts) == WINDOWS
    codes_above = pairs_above = stacks_above = stacks_two_above = u64(0)
    for row in range(i64(7)):
        codes = row_codes(board, u64(row))
        pairs, stacks = codes * 10 + (codes >> 8), codes_above * 10 + codes
        _spread(_joined(pairs, pairs >> 16), 4, places, row * 4)
        if row >= 3:
            _spread(_joined(stacks_two_above, stacks), 7, places, 28 + (row - 3) * 7)
        if row >= 1:
            _spread(_joined(pairs_above, pairs), 6, places, 56 + (row - 1) * 6)
        codes_above, pairs_above = codes, pairs
        stacks_two_above, stacks_above = stacks_above, stacks
    phase = u32(rise - 1 & 7) * PATTERNS
    for window in range(len(places)):
        places[window] = starts[window] + (phase + places[window]) * BLOCK


@final
class WindowTables(Tables):
    """The entries' notes, if any, come after all the weights."""

    def __init__(self, notes: i64) -> None:
        cells = zeros(_WEIGHT_CELLS + notes * SHARED_TABLES * _TABLE)
        super().__init__(cells, _WEIGHT_CELLS - notes * FIRST_CELL, notes)
        self.shared_only = False  # whether the own tables are kept from learning
        self._queue: Final = vec[vec[u32]]([vec[u32]([0] * WINDOWS) for _ in range(MOST_ASKED)])
        self._asked: i64 = 0
        self._entries: Final = vec[i64]([0] * (2 * WINDOWS))

    def ask(self, board: Board, rise: u64) -> None:
        _find_places(board, rise, self._queue[self._asked])
        self._asked += 1

    def answer(self, totals: vec[i64]) -> i64:
        cells, asked = self.cells, self._asked
        assert len(cells) >= _WEIGHT_CELLS
        for board in range(asked):
            places = self._queue[board]
            assert len(places) == WINDOWS
            total: i64 = 0
            for place in places:
                total += i64(cells[FIRST_CELL + i64(place & _PLACES - 1)])
                total += i64(cells[FIRST_CELL + i64(place & _PLACES - BLOCK)])
            totals[board] = total
        self._asked = 0
        return asked

    def entries(self, board: Board, rise: u64) -> vec[i64]:
        places, entries = self._queue[0], self._entries
        _find_places(board, rise, places)
        assert len(places) == WINDOWS and len(entries) == 2 * WINDOWS
        for window in range(len(places)):
            entries[window] = FIRST_CELL + (i64(places[window]) & -BLOCK)
            entries[WINDOWS + window] = FIRST_CELL + i64(places[window])
        if self.shared_only:
            return entries[:WINDOWS]
        return entries
