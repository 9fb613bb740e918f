"""One move of lookahead, for whatever works with the values of afterstates. Compiled.

An *afterstate* is the board that a move leaves, with its rise phase but without the next disc.
"""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, u32, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import Board, open_columns, tagged, untagged
from arena.drop7.lowlevel.deals import GOLDEN, mix
from arena.drop7.lowlevel.leaf import Leaf, as_leaf
from arena.drop7.lowlevel.memo import key_at, set_key

MOST_ASKED: Final = 7 * 7 * 7  # discs, columns and samples
CLOSED: Final = -1.7976931348623157e308  # the value of a column that is full
LOST: Final = MOST_ASKED  # the place of an outcome that ends the game


class Appraiser(Leaf):
    """A leaf that ignores the next disc, and can value up to MOST_ASKED afterstates together.

    That saves calls, and lets the waits for a large table's memory overlap.
    """

    def ask(self, board: Board, rise: u64) -> None:
        raise NotImplementedError

    def answer(self, values: vec[float]) -> None:
        """Write the values asked for since the last answer, in order, at the start of `values`."""
        raise NotImplementedError


def as_appraiser(evaluator: Any) -> Appraiser:
    """A leaf that wraps another may offer its own, as `appraiser()`."""
    if isinstance(evaluator, Appraiser):
        return evaluator
    if isinstance(evaluator, Leaf) and (offered := getattr(evaluator, "appraiser", None)):
        return as_appraiser(offered())
    return _OverDiscs(as_leaf(evaluator))


@final
class _OverDiscs(Appraiser):
    """Values an afterstate by a leaf's mean over the seven next discs."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf: Final = leaf
        self._asked: Final = vec[u64]([0] * (4 * MOST_ASKED))
        self._count: i64 = 0

    def ask(self, board: Board, rise: u64) -> None:
        set_key(self._asked, self._count, tagged(board, rise))
        self._count += 1

    def answer(self, values: vec[float]) -> None:
        count, self._count = self._count, 0
        self._leaf.begin(False)
        self._average(values, count)
        if self._leaf.flush():
            self._average(values, count)

    def _average(self, values: vec[float], count: i64) -> None:
        for place in range(count):
            board, rise = untagged(key_at(self._asked, place))
            self._leaf.load(board, rise)
            total = 0.0
            for disc in range(u64(1), u64(8)):
                total += self._leaf.value_with(disc)
            values[place] = total / 7.0


@final
class Strata(engine.Reveals):
    """Reveals in rounds of seven samples, within which each reveal shows every face once.

    So one round is exact for a move that reveals one cover, and seven are for two. Over seeds,
    each sample by itself is as random as the game.
    """

    def __init__(self) -> None:
        self.seed: u64 = 0
        self._round: u64 = 0
        self._sample: u64 = 0
        self._revealed: u64 = 0

    def select(self, round_: u64, sample: u64) -> None:
        self._round, self._sample, self._revealed = round_, sample, 0

    def face(self, cell: u64, covers: u64) -> u64:
        number = self._revealed
        self._revealed += 1
        if number == 0:
            return 1 + self._sample
        word = mix(self.seed + number * GOLDEN)
        slope, offset = 1 + ((word & 0xFFFF) * 6 >> 16), (word >> 3) + number * self._round
        return 1 + u64(u32(slope * self._sample + offset) % 7)


@final
class Fan:
    """The outcomes of the moves from one board, and the mean of points plus value for each move.

    Move number 7 * column + disc - 1 has the outcomes from `starts[move]` up to `stops[move]`.
    An outcome has its `points`, and a `place` among the `boards` and `values`.
    """

    def __init__(self, appraiser: Appraiser, death: float) -> None:
        self.rise_bonus: u64 = engine.RISE_BONUS
        self.means: Final = vec[float]([CLOSED] * 49)
        self.starts: Final = vec[i64]([0] * 49)
        self.stops: Final = vec[i64]([0] * 49)
        self.points: Final = vec[float]([0.0] * MOST_ASKED)
        self.places: Final = vec[i64]([0] * MOST_ASKED)
        self.boards: Final = vec[u64]([0] * (4 * MOST_ASKED))
        self.values: Final = vec[float]([death] * (MOST_ASKED + 1))
        self.outcomes: i64 = 0
        self.seed: u64 = 0
        self._asked: i64 = 0
        self._appraiser: Final = appraiser
        self._strata: Final = Strata()

    def spread(self, board: Board, rise: u64, seed: u64) -> None:
        """Every disc in every column, with one round of reveals."""
        self._begin(seed)
        columns = open_columns(board)
        # Column by column, so that each board differs little from the one before.
        for column in range(u64(7)):
            if columns >> column & 1:
                for disc in range(u64(1), u64(8)):
                    self._try(board, disc, rise, column, 1)
        self._finish()

    def spread_disc(
        self, board: Board, disc: u64, rise: u64, columns: u64, seed: u64, rounds: u64
    ) -> None:
        """One disc in the columns whose bits are set, with up to seven rounds of reveals."""
        self._begin(seed)
        for column in range(u64(7)):
            if columns >> column & 1:
                self._try(board, disc, rise, column, rounds)
        self._finish()

    def best(self, disc: u64) -> float:
        best = CLOSED
        for column in range(u64(7)):
            best = max(best, self.means[move_of(disc, column)])
        return best

    def mean_best(self) -> float:
        """The board's value, exact over the next disc."""
        total = 0.0
        for disc in range(u64(1), u64(8)):
            total += self.best(disc)
        return total / 7.0

    def _begin(self, seed: u64) -> None:
        self.seed = self._strata.seed = seed
        self.outcomes = self._asked = 0
        for move in range(i64(49)):
            self.starts[move] = self.stops[move] = 0

    def _try(self, board: Board, disc: u64, rise: u64, column: u64, rounds: u64) -> None:
        move = move_of(disc, column)
        self.starts[move] = self.outcomes
        most = round_ = u64(0)  # the most covers that a sample has revealed
        while round_ < rounds and (round_ == 0 or most > 1):
            sample: u64 = 0
            while sample < 7 and (sample == 0 or most > 0):
                self._strata.select(round_, sample)
                most = max(most, self._add(board, disc, rise, column))
                sample += 1
            round_ += 1
        self.stops[move] = self.outcomes

    def _add(self, board: Board, disc: u64, rise: u64, column: u64) -> u64:
        after, points, end, tally = engine.play(
            board, disc, rise, column, self._strata, self.rise_bonus
        )
        self.points[self.outcomes], self.places[self.outcomes] = float(i64(points)), LOST
        if end == engine.GOES_ON:
            self._appraiser.ask(after, engine.next_rise(rise))
            set_key(self.boards, self._asked, after)
            self.places[self.outcomes] = self._asked
            self._asked += 1
        self.outcomes += 1
        return tally[3]

    def _finish(self) -> None:
        self._appraiser.answer(self.values)
        for move in range(i64(49)):
            start, stop, total = self.starts[move], self.stops[move], 0.0
            for outcome in range(start, stop):
                total += self.points[outcome] + self.values[self.places[outcome]]
            self.means[move] = CLOSED
            if start < stop:
                self.means[move] = total / float(stop - start)


def move_of(disc: u64, column: u64) -> i64:
    return i64(7 * column + disc - 1)
