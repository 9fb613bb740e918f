"""Loops for benchmarks, which would otherwise time the interpreter. Compiled."""

from typing import Any

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.afterstates import Appraiser
from arena.drop7.lowlevel.bits import WORD, open_columns, untagged
from arena.drop7.lowlevel.deals import SeededDeal
from arena.drop7.lowlevel.leaf import Leaf
from arena.drop7.lowlevel.memo import key_at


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


class Boards:
    """Boards for a leaf to value, from an array of four words each, tagged with the rise phase."""

    def __init__(self, array: Any) -> None:
        self._words = vec[u64](array)
        self.count: i64 = len(self._words) // 4

    def value_singly(self, leaf: Leaf) -> float:
        total = 0.0
        for place in range(self.count):
            board, rise = untagged(key_at(self._words, place))
            leaf.load(board, rise)
            total += leaf.value_with(1)
        return total

    def value_in_batches(self, appraiser: Appraiser) -> float:
        """Of about as many boards as one `Fan` has."""
        values, total = vec[float]([0.0] * 128), 0.0
        for start in range(i64(0), self.count, 128):
            stop = min(start + 128, self.count)
            for place in range(start, stop):
                board, rise = untagged(key_at(self._words, place))
                appraiser.ask(board, rise)
            appraiser.answer(values)
            for place in range(stop - start):
                total += values[place]
        return total
