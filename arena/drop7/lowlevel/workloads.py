"""A loop for benchmarks, which would otherwise time the interpreter. Compiled."""

from mypy_extensions import u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import WORD, open_columns
from arena.drop7.lowlevel.deals import SeededDeal


def random_games(games: u64) -> tuple[int, int]:
    """Play seeds 0, 1, ... with random columns. Returns the moves and the points of them all."""
    moves: u64 = 0
    score: u64 = 0
    state: u64 = 0
    for seed in range(games):
        deal, board = SeededDeal(seed), engine.opening()
        rise: u64 = engine.CYCLE
        end: u64 = engine.GOES_ON
        while end == engine.GOES_ON:
            state = (state * 6364136223846793005 + 1442695040888963407) & WORD
            column = (state >> 32) * 7 >> 32
            if open_columns(board) >> column & 1:
                disc = deal.disc(deal.move + 1)
                board, points, end, _tally = engine.play(
                    board, disc, rise, column, deal, engine.RISE_BONUS
                )
                rise = engine.next_rise(rise)
                moves += 1
                score += points
    return moves, score
