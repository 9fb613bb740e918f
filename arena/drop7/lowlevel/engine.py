"""The rules of one move. Compiled. builtin_policies/rules.h has them too, for the C kernels."""

from math import isqrt
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import (
    FLOOR,
    TOP_ROW,
    Board,
    count,
    first,
    landing,
    matching,
    occupied,
    open_columns,
    put,
    raised,
    settled,
    without,
)

CYCLE: Final = 5  # drops between rises
RISE_BONUS: Final = 17_000
BOARD_CLEAR_BONUS: Final = 70_000
SOLID: Final = 8

# How a move left the game.
GOES_ON: Final = 0
FAILED_RISE: Final = 1
FULL_BOARD: Final = 2
END_NAMES: Final[list[str | None]] = [None, "failed_rise", "full_board"]

# What a move did: chain points, waves, discs cleared, covers revealed, times the board was emptied.
Tally = tuple[u64, u64, u64, u64, u64]
# The board after a move, all its points, how it left the game, and its tally.
Move = tuple[Board, u64, u64, Tally]

# Per disc, by the waves before it. Every wave removes a disc, and a move has at most 49 + 7.
_WAVE_POINTS: Final = vec[u64]([isqrt(49 * wave**5) for wave in range(1, 57)])


class Reveals:
    """Decides what is under the covers."""

    def face(self, cell: u64, covers: u64) -> u64:
        """The value under `cell`, one of `covers`. A wave asks in reading order."""
        raise NotImplementedError

    def rise(self) -> None:
        """A new row of covers has come in."""


def opening() -> Board:
    return (0, 0, 0, FLOOR)


def next_rise(rise: u64) -> u64:
    """The drops left until a rise, one move later."""
    if rise == 1:
        return CYCLE
    return rise - 1


def opened_by(matched: u64, covers: u64, cracked: u64) -> tuple[u64, u64]:
    """The covers that a wave hits, and those of them that it opens."""
    # Four shifted copies of the matches give the cells hit at least once and at least twice.
    left, right, up, down = matched >> 1, matched << 1, matched >> 8, matched << 8
    hit = covers & (left | right | up | down)
    twice = (left & right) | (up & down) | ((left | right) & (up | down))
    return hit, hit & (twice | cracked)


def _wave(board: Board, matched: u64, reveals: Reveals) -> tuple[Board, u64]:
    """Remove the matched discs. Returns the settled board, and how many covers were revealed."""
    covers = board[3]
    hit, opened = opened_by(matched, covers, board[0])
    board = without((board[0] | hit, board[1], board[2], covers), matched | opened)
    revealed: u64 = 0
    while opened:
        cell = first(opened)
        opened ^= cell
        board = put(board, cell, reveals.face(cell, covers) & 7)
        revealed += 1
    return settled(board), revealed


def play(
    board: Board, disc: u64, rise: u64, column: u64, reveals: Reveals, rise_bonus: u64
) -> Move:
    """Drop a disc in an open column, `rise` drops before a rise."""
    board = put(board, landing(board, column), disc & 7)
    chain_points = waves = cleared = revealed = emptied = bonus = u64(0)
    end: u64 = GOES_ON
    rise_due = rise == 1
    # One loop for the cascades before and after a rise: the wave numbers run on.
    while True:
        if matched := matching(board):
            discs = count(matched)
            chain_points += discs * _WAVE_POINTS[i64(waves)]
            waves += 1
            cleared += discs
            board, opened = _wave(board, matched, reveals)
            revealed += opened
            emptied += u64(occupied(board) == 0)
        elif not rise_due:
            if not open_columns(board):
                end = FULL_BOARD
            break
        elif occupied(board) & TOP_ROW:
            end = FAILED_RISE
            break
        else:
            rise_due = False
            bonus = rise_bonus
            reveals.rise()
            board = put(raised(board), FLOOR, SOLID)
    points = chain_points + bonus + emptied * BOARD_CLEAR_BONUS
    return board, points, end, (chain_points, waves, cleared, revealed, emptied)
