"""A move without chance: a cover that opens becomes a disc that never clears. Compiled."""

from typing import Final

from mypy_extensions import u64

from arena.drop7.lowlevel.bits import (
    FLOOR,
    TOP_ROW,
    Board,
    count,
    landing,
    matching,
    occupied,
    open_columns,
    put,
    raised,
    settled,
    without,
)
from arena.drop7.lowlevel.engine import SOLID, opened_by

_INERT: Final = 10  # a cover's digit keeps it from matching, and the twos digit from being hit

# The board after a move, whether the game goes on, and the move's waves, clears and reveals.
Result = tuple[Board, bool, u64, u64, u64]


def play_inert(board: Board, disc: u64, rise: u64, column: u64) -> Result:
    board = put(board, landing(board, column), disc)
    waves = clears = reveals = u64(0)
    rise_due = rise == 1
    while True:
        if matched := matching(board):
            hit, opened = opened_by(matched, board[3] & ~board[1], board[0])
            board = without((board[0] | hit, board[1], board[2], board[3]), matched | opened)
            board = settled(put(board, opened, _INERT))
            waves += 1
            clears += count(matched)
            reveals += count(opened)
        elif rise_due and not occupied(board) & TOP_ROW:
            rise_due = False
            board = put(raised(board), FLOOR, SOLID)
        else:
            return board, not rise_due and open_columns(board) != 0, waves, clears, reveals


def _solid(board: Board) -> u64:
    return count(board[3] & ~board[0] & ~board[1])


def cracks(before: Board, after: Board, rise: u64) -> u64:
    """How many covers stopped being solid in a move that did not end the game."""
    return _solid(before) + 7 * u64(rise == 1) - _solid(after)
