"""The line layout: 7 rows, 30 windows three high, 30 windows three wide and 7 columns. Compiled.

A tuple's *pattern* is its cells' codes as decimal digits, and its *key* is that pattern with the
number of its table in front. Saved weights are listed by these keys, so they never change.

Digits are combined two at a time, for a whole row at once, in lanes: `pairs` has each cell with its
right-hand neighbour, and `stacks` each cell with the one above it.
"""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from arena.drop7.lowlevel.afterstates import MOST_ASKED
from arena.drop7.lowlevel.bits import WORD, Board, row_codes
from builtin_policies.learned.native.tables import PHASES, Tables, zeros

LINES: Final = 74
LINE_PATTERNS: Final = 10_000_000
_FIRST_COLUMN: Final = 67
LINE_KEYS: Final = (_FIRST_COLUMN + 7 * PHASES) * LINE_PATTERNS
FEWEST_SLOTS: Final = 1 << 12
MOST_SLOTS: Final = 1 << 26  # a gigabyte, with the notes of temporal coherence
_QUEUE: Final = 1 << 15  # room for the tuples of MOST_ASKED boards; masking by it spares checks


def _lane(lanes: u64, column: i64) -> i64:
    return i64(lanes >> u64(column) * 8 & 255)


def _three_lanes(lanes: u64, column: i64, step: i64) -> i64:
    """Three two-digit numbers, `step` lanes apart, as one of six digits."""
    leading = _lane(lanes, column) * 100 + _lane(lanes, column + step)
    return leading * 100 + _lane(lanes, column + 2 * step)


def line_keys(board: Board, rise: u64, keys: vec[i64]) -> None:
    """Tuple t reads table t, but column c reads table 67 + 5 c + rise - 1.

    Cells are in reading order, except that a wide window's go column by column.
    """
    assert len(keys) == LINES
    codes_above = pairs_above = pairs_two_above = u64(0)
    top = upper = middle = lower = u64(0)  # the top row's codes, then three rows of stacks
    for row in range(i64(7)):
        codes = row_codes(board, u64(row))
        pairs, stacks = codes * 10 + (codes >> 8), codes_above * 10 + codes
        keys[row] = row * LINE_PATTERNS + _three_lanes(pairs, 0, 2) * 10 + _lane(codes, 6)
        if row >= 2:
            for column in range(i64(6)):
                table = 7 + (row - 2) * 6 + column
                leading = _lane(pairs_two_above, column) * 100 + _lane(pairs_above, column)
                keys[table] = table * LINE_PATTERNS + leading * 100 + _lane(pairs, column)
        if row >= 1:
            for column in range(i64(5)):
                table = 37 + (row - 1) * 5 + column
                keys[table] = table * LINE_PATTERNS + _three_lanes(stacks, column, 1)
        if row & 1 == 0:
            top, upper, middle, lower = upper, middle, lower, stacks
        codes_above, pairs_two_above, pairs_above = codes, pairs_above, pairs
    for column in range(i64(7)):
        table = _FIRST_COLUMN + column * PHASES + i64(rise & 7) - 1
        leading = (_lane(top, column) * 100 + _lane(upper, column)) * 100 + _lane(middle, column)
        keys[_FIRST_COLUMN + column] = table * LINE_PATTERNS + leading * 100 + _lane(lower, column)


@final
class LineTables(Tables):
    """Play meets few of the billion keys, so entries are kept in a hash table.

    A slot is a key plus one, a weight and its notes; a free slot is all zeros.
    The table doubles as it fills. Once it has `most_slots` and is full, new patterns go unlearned.
    """

    def __init__(self, notes: i64, slots: i64, most_slots: i64 = MOST_SLOTS) -> None:
        super().__init__(zeros(slots * (2 + notes)), 1, 1)
        self.stride: Final[i64] = 2 + notes
        self.used: i64 = 0
        self._slots = slots
        self._most_slots = most_slots
        self._keys: Final = vec[i64]([0] * LINES)
        self._entries: Final = vec[i64]([0] * LINES)
        # The board asked last. The next is usually so like it that few tuples have changed.
        self._last_keys: Final = vec[i64]([-1] * LINES)
        self._last_weights: Final = vec[i64]([0] * LINES)
        self._last_total: i64 = 0
        self._changes: Final = vec[i64]([0] * _QUEUE)  # each a key << 8 | its tuple
        self._homes: Final = vec[i64]([0] * _QUEUE)
        self._ends: Final = vec[i64]([0] * (MOST_ASKED + 1))  # of each board's changes, after a 0
        self._asked: i64 = 0
        self._fetched: i64 = 0

    def ask(self, board: Board, rise: u64) -> None:
        keys, last_keys, changes = self._keys, self._last_keys, self._changes
        line_keys(board, rise, keys)
        count = self._ends[self._asked]
        assert len(keys) == LINES and len(last_keys) == LINES and len(changes) == _QUEUE
        for line in range(len(keys)):
            key = keys[line]
            changes[count & _QUEUE - 1] = key << 8 | line
            count += i64(key != last_keys[line])
            last_keys[line] = key
        self._asked += 1
        self._ends[self._asked] = count

    def answer(self, totals: vec[i64]) -> i64:
        cells, changes, homes, weights = self.cells, self._changes, self._homes, self._last_weights
        asked, stride, total = self._asked, self.stride, self._last_total
        self._fetch(self._ends[asked])
        assert len(changes) == _QUEUE and len(homes) == _QUEUE
        for board in range(asked):
            start, end = self._ends[board], self._ends[board + 1]
            for at in range(start, end):
                change = changes[at & _QUEUE - 1]
                weight = i64(cells[_probe(cells, stride, homes[at & _QUEUE - 1], change >> 8) + 1])
                total += weight - weights[change & 255]
                weights[change & 255] = weight
            totals[board] = total
        self._asked, self._last_total = 0, total
        return asked

    def _fetch(self, count: i64) -> None:
        """Read every changed tuple's slot in one short loop, so that the cache misses overlap."""
        cells, changes, homes = self.cells, self._changes, self._homes
        assert len(changes) == _QUEUE and len(homes) == _QUEUE and count < _QUEUE
        for at in range(count):
            homes[at] = self._home(changes[at] >> 8)
        fetched: i64 = 0
        for at in range(count):
            fetched += i64(cells[homes[at]])
        self._fetched = fetched  # or the compiler would drop the loop

    def entries(self, board: Board, rise: u64) -> vec[i64]:
        if self.used * 8 > self._slots * 5 and self._slots < self._most_slots:
            self._double()
        keys, entries, last_keys, cells = self._keys, self._entries, self._last_keys, self.cells
        line_keys(board, rise, keys)
        count: i64 = 0
        for line in range(len(keys)):
            last_keys[line] = -1
            slot = _probe(cells, self.stride, self._home(keys[line]), keys[line])
            if cells[slot] == 0:
                if self.used * 8 >= self._slots * 7:
                    continue
                cells[slot] = i32(keys[line] + 1)
                self.used += 1
            entries[count] = slot + 1
            count += 1
        if count < LINES:
            return entries[:count]
        return entries

    def insert(self, key_array: Any, weight_array: Any) -> None:
        """Put int32 arrays, as `fill` takes them, in a new table that has room for them all."""
        cells, keys, weights = self.cells, vec[i32](key_array), vec[i32](weight_array)
        for at in range(len(keys)):
            key = i64(keys[at])
            slot = _probe(cells, self.stride, self._home(key), key)
            self.used += i64(cells[slot] == 0)
            cells[slot], cells[slot + 1] = i32(key + 1), weights[at]

    def _home(self, key: i64) -> i64:
        spread = (u64(key) * 0x1E37_79B9_7F4A_7C15 & WORD) >> 32
        return i64(spread * u64(self._slots) >> 32) * self.stride

    def _double(self) -> None:
        old, stride = self.cells, self.stride
        self._slots *= 2
        self.cells = cells = zeros(self._slots * stride)
        start: i64 = 0
        while start < len(old):
            if old[start] != 0:
                key = i64(old[start]) - 1
                slot = _probe(cells, stride, self._home(key), key)
                for cell in range(stride):
                    cells[slot + cell] = old[start + cell]
            start += stride


def _probe(cells: vec[i32], stride: i64, slot: i64, key: i64) -> i64:
    """From `slot` on, the first that holds the key or is free."""
    while True:
        held = i64(cells[slot])
        if held == key + 1 or held == 0:
            return slot
        slot += stride
        if slot == len(cells):
            slot = 0
