"""Loops for benchmarks, which would otherwise time the interpreter. Compiled."""

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import WORD, open_columns
from arena.drop7.lowlevel.deals import SeededDeal
from arena.drop7.lowlevel.leaf import Leaf
from arena.drop7.position import Position, unpack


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


def leaf_values(leaf: Leaf, positions: list[Position]) -> vec[float]:
    """Evaluate positions as a search would within one decision."""
    values = vec[float]([0.0] * len(positions))
    leaf.begin(False)
    _evaluate(leaf, positions, values)
    if leaf.flush():
        _evaluate(leaf, positions, values)
    return values


def _evaluate(leaf: Leaf, positions: list[Position], values: vec[float]) -> None:
    index: i64 = 0
    for position in positions:
        board, disc, rise = unpack(position)
        leaf.load(board, rise)
        values[index] = leaf.value_with(disc)
        index += 1  # noqa: SIM113
