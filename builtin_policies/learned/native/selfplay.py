"""Greedy self-play, for any learner of afterstate values. Compiled."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.afterstates import Appraiser
from arena.drop7.lowlevel.bits import Board, canonical, open_columns, scrambled
from arena.drop7.lowlevel.deals import SeededDeal
from builtin_policies.chance import Chance
from builtin_policies.simple import column_at

_SAMPLES: Final = 7
_MOST_OUTCOMES: Final = 7 * _SAMPLES
_LOST: Final = _MOST_OUTCOMES  # where the values keep a 0
_WORST: Final = -1.7976931348623157e308


class Learner:
    """Plays the column with the best reward plus value, and tells its subclass what came of it.

    A move's reward is `per_move` + `per_point` × its points. A finished game is worth 0.
    """

    def __init__(self, leaf: Appraiser, per_move: float, per_point: float, max_moves: u64) -> None:
        self.discount = 1.0  # on the value of what a move leads to
        self.expected = 0.0  # the mean reward plus value of the column last chosen
        self._leaf: Final = leaf
        self._per_move = per_move
        self._per_point = per_point
        self._max_moves = max_moves
        self._chance: Final = Chance(_SAMPLES)
        self._samples: Final = vec[i64]([0] * 7)  # by rank, how many outcomes the column has
        self._rewards: Final = vec[float]([0.0] * _MOST_OUTCOMES)  # by outcome
        self._places: Final = vec[i64]([0] * _MOST_OUTCOMES)  # by outcome, its place in `_values`
        self._values: Final = vec[float]([0.0] * (_MOST_OUTCOMES + 1))

    def reached(self, reward: float, board: Board, rise: u64) -> None:
        """A move has led to this canonical afterstate."""
        raise NotImplementedError

    def ended(self, reward: float, capped: bool) -> None:
        """The game is over: lost by a move with this reward, or `capped` with no further move."""
        raise NotImplementedError

    def value(self, board: Board, rise: u64) -> float:
        self._leaf.load(board, rise)
        return self._leaf.value_with(1)

    def play(self, seed: u64) -> tuple[int, int]:
        """Learn from one game. Returns its moves and its score."""
        deal, board = SeededDeal(seed), engine.opening()
        rise: u64 = engine.CYCLE
        moves = score = u64(0)
        while moves < self._max_moves:
            moves += 1
            disc = deal.disc(moves)
            column = self.choose(board, disc, rise)
            board, points, end, _tally = engine.play(
                board, disc, rise, column, deal, engine.RISE_BONUS
            )
            rise = engine.next_rise(rise)
            score += points
            if end != engine.GOES_ON:
                self.ended(self._reward(points), False)
                return moves, score
            self.reached(self._reward(points), canonical(board), rise)
        self.ended(0.0, True)
        return moves, score

    def choose(self, board: Board, disc: u64, rise: u64) -> u64:
        """The column with the best mean over stratified samples of what it reveals."""
        self._try_columns(board, disc, rise)
        self._leaf.answer(self._values)
        best, choice = _WORST, u64(0)
        start: i64 = 0
        for rank in range(i64(7)):
            samples, total = self._samples[rank], 0.0
            for outcome in range(start, start + samples):
                value = self.discount * self._values[self._places[outcome]]
                total += self._rewards[outcome] + value
            if samples and total / float(samples) > best:
                best, choice = total / float(samples), column_at(u64(rank))
            start += samples
        self.expected = best
        return choice

    def _try_columns(self, board: Board, disc: u64, rise: u64) -> None:
        chance, columns = self._chance, open_columns(board)
        chance.enter(scrambled(board), disc, rise, 1)
        outcomes = asked = i64(0)
        for rank in range(i64(7)):
            column = column_at(u64(rank))
            samples: i64 = 0
            while samples < _SAMPLES and columns >> column & 1:
                chance.select(samples)
                after, points, end, tally = engine.play(
                    board, disc, rise, column, chance, engine.RISE_BONUS
                )
                self._rewards[outcomes], self._places[outcomes] = self._reward(points), _LOST
                if end == engine.GOES_ON:
                    self._leaf.ask(after, engine.next_rise(rise))
                    self._places[outcomes] = asked
                    asked += 1
                outcomes += 1
                samples += 1
                if tally[3] == 0:  # nothing revealed, so every sample is this one
                    break
            self._samples[rank] = samples

    def _reward(self, points: u64) -> float:
        return self._per_move + self._per_point * float(i64(points))
