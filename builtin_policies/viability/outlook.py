"""How well a board could take each of the seven discs. Compiled."""

from typing import Final, final

from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import (
    LEFT_COLUMN,
    TOP_ROW,
    Board,
    column_heights,
    count,
    differing,
    first_index,
    height_lanes,
    numbered,
    occupied,
    open_columns,
    run_lengths,
)
from builtin_policies.evaluators.phase_features import low_caps
from builtin_policies.evaluators.readiness import RUNS, below, height_at, value_at
from builtin_policies.viability.inert import cracks, play_inert

_FOUR_HIGH: Final = 0x7F7F_7F7F  # the top four rows


def capped_columns(board: Board) -> u64:
    """How many columns of four or more have a 1 or a 2 on top."""
    return count(low_caps(board) & _FOUR_HIGH)


def clog(board: Board) -> i64:
    """A weighted count of the 1s and 2s that are hard to clear."""
    filled = occupied(board)
    low = (board[0] ^ board[1]) & ~board[2] & ~board[3]
    ones, twos = low & board[0], low & board[1]
    pairs = count(ones & ones >> 1) + count(ones & ones >> 8)
    triples = count(twos & twos >> 1 & twos >> 2) + count(twos & twos >> 8 & twos >> 16)
    dead = count(low & below(board, run_lengths(filled)) & below(board, column_heights(filled)))
    return i64(8 * pairs + 12 * triples + 4 * dead + 5 * capped_columns(board))


def _promise(value: u64, length: u64) -> u64:
    """Of a disc in a line that is still too short for it."""
    if value <= length:
        return 0
    return (value + 1) * (8 - (value - length)) * (1 + u64(value >= 5))


def stored(board: Board) -> i64:
    """How much more drops could clear, favouring high discs and those that need few."""
    filled, discs = occupied(board), numbered(board)
    heights = height_lanes(filled)
    total: u64 = 0
    while discs:
        index = first_index(discs)
        discs &= discs - 1
        value, height = value_at(board, index), height_at(heights, index)
        run = u64(RUNS[i64((filled >> (index & 56) & TOP_ROW) * 8 + (index & 7))]) >> 8
        total += _promise(value, run) + _promise(value, height)
        if value > height:
            under = discs & u64(LEFT_COLUMN) << (index & 7)
            equal = ~differing(
                board, (under * (value & 1), under * (value >> 1 & 1), under * (value >> 2))
            )
            total += 6 * value * count(under & equal)
    return i64(total)


@final
class Outlook:
    """Plays every disc in every column, with inert reveals. Sets of discs have a bit for each."""

    def __init__(self, board: Board, rise: u64) -> None:
        self.clog: Final = clog(board)
        self.stored: Final = stored(board)
        self.work: i64 = 0
        self.safe: i64 = 7  # the columns that survive, for the disc with fewest
        self.productive: i64 = 7  # likewise, those that also release, store or unclog
        self.release: i64 = 0  # of each disc's best column, summed
        self.bursting: u64 = 0  # the discs that can clear three in two waves or more
        self.digging: u64 = 0  # the discs that can damage a cover
        for disc in range(u64(1), u64(8)):
            self._try_disc(board, disc, rise)

    def _try_disc(self, board: Board, disc: u64, rise: u64) -> None:
        safe = productive = best = i64(0)
        for column in range(u64(7)):
            if not open_columns(board) >> column & 1:
                continue
            self.work += 1
            after, alive, waves, clears, reveals = play_inert(board, disc, rise, column)
            if not alive:
                continue
            cracked = cracks(board, after, rise)
            # Three for each wave, and one for the depth of the last.
            release = i64(12 * clears + 18 * reveals + 7 * cracked + 4 * waves)
            safe += 1
            if release > 0 or stored(after) >= self.stored + 8 or clog(after) <= self.clog - 4:
                productive += 1
            best = max(best, release)
            self.bursting |= u64(clears >= 3 and waves >= 2) << disc
            self.digging |= u64(reveals + cracked > 0) << disc
        self.safe = min(self.safe, safe)
        self.productive = min(self.productive, productive)
        self.release += best
