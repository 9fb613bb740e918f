"""A search for afterstate values: exact over the next disc, stratified over reveals. Compiled.

A move's value at depth 1 is the mean of its points plus the leaf's value. Searching deeper replaces
the leaf's value of each outcome, but only for the moves that look nearly best. Work is one unit for
each outcome of a move.
"""

from __future__ import annotations

import math
from time import perf_counter
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.afterstates import CLOSED, LOST, MOST_ASKED, Appraiser, Fan, move_of
from arena.drop7.lowlevel.bits import Board, canonical, count, open_columns, same, scrambled, tagged
from arena.drop7.lowlevel.memo import Memo, dated, key_at
from arena.drop7.position import Position, unpack
from builtin_policies.simple import column_at, most_central

_TABLE_BITS: Final = 14
_FEWEST_ROOT_WORK: Final = 49


@final
class Lookahead:
    def __init__(
        self,
        leaf: Appraiser,
        depth: i64,
        samples: i64,
        margin: float,
        inner_margin: float,
        death: float,
    ) -> None:
        self.work: i64 = 0
        self.completed_depth: i64 = 0
        self.values: Final = vec[float]([CLOSED] * 7)  # by column of the canonical board
        self._depth = depth
        self._samples = samples
        self._margin = margin
        self._inner_margin = inner_margin
        self._root: Final = Fan(leaf, death)
        self._fans: Final = [Fan(leaf, death) for _ in range(depth)]  # by plies left
        self._table = Memo(_TABLE_BITS)
        self._decision: u64 = 0
        self._work_limit: i64 = 0
        self._deadline = 0.0  # on `perf_counter`; 0 for none
        self._stopped = False

    def set_rise_bonus(self, points: u64) -> None:
        for fan in [self._root, *self._fans]:
            fan.rise_bonus = points

    def decide(self, position: Position, work_limit: i64, seconds: float | None) -> int:
        self.work = self.completed_depth = 0
        self._work_limit, self._stopped = work_limit, False
        self._deadline = 0.0 if seconds is None else perf_counter() + seconds
        self._forget()
        given, disc, rise = unpack(position)
        board = canonical(given)
        column = self._deepen(board, disc, rise)
        if self.completed_depth and not math.isfinite(self.values[i64(column)]):
            raise ValueError(f"the leaf's values are too large to add up, at {position!r}")
        return int(column if same(board, given) else 6 - column)

    def _forget(self) -> None:
        """Nothing is carried between decisions, so a position always gets the same answer."""
        self._decision = (self._decision + 1) & 0xFFFF
        if self._decision == 0:
            self._table = Memo(_TABLE_BITS)

    def _deepen(self, board: Board, disc: u64, rise: u64) -> u64:
        """Each depth drops the columns that have fallen behind. One that is cut short is unused."""
        columns, root = open_columns(board), self._root
        if self._work_limit < _FEWEST_ROOT_WORK:
            return most_central(columns)
        rounds = u64(min(self._work_limit // _FEWEST_ROOT_WORK, i64(7)))
        root.spread_disc(board, disc, rise, columns, scrambled(board), rounds)
        self.work, self.completed_depth = root.outcomes, 1
        for column in range(u64(7)):
            self.values[i64(column)] = root.means[move_of(disc, column)]
        deeper = vec[float]([CLOSED] * 7)
        for depth in range(i64(1), self._depth):
            columns = self._contenders(columns, self._margin / float(depth))
            if count(columns) < 2:
                break
            for column in range(u64(7)):
                deeper[i64(column)] = CLOSED
                if columns >> column & 1:
                    move = move_of(disc, column)
                    deeper[i64(column)] = self._move_value(root, move, rise, depth, 7)
            if self._stopped:
                break
            for at in range(i64(7)):
                self.values[at] = deeper[at]
            self.completed_depth = depth + 1
        return self._leader(columns)

    def _leader(self, columns: u64) -> u64:
        choice = most_central(columns)
        for rank in range(u64(7)):
            if self.values[i64(column_at(rank))] > self.values[i64(choice)]:
                choice = column_at(rank)
        return choice

    def _contenders(self, columns: u64, margin: float) -> u64:
        least = self.values[i64(self._leader(columns))] - margin
        for column in range(u64(7)):
            if self.values[i64(column)] < least:
                columns &= ~(u64(1) << column)
        return columns

    def _move_value(self, fan: Fan, move: i64, rise: u64, depth: i64, samples: i64) -> float:
        """The move's mean, corrected by what `depth` more plies find in some of its outcomes.

        A correction varies far less than an outcome's value does, so a few stand for them all.
        """
        start, correction = fan.starts[move], 0.0
        if fan.stops[move] - start == 1:
            return fan.means[move] + self._correction(fan, start, rise, depth)
        first = i64(fan.seed) + move
        for sample in range(samples):
            outcome = start + (first + sample * 7 // samples) % 7
            correction += self._correction(fan, outcome, rise, depth)
        return fan.means[move] + correction / float(samples)

    def _correction(self, fan: Fan, outcome: i64, rise: u64, depth: i64) -> float:
        place = fan.places[outcome]
        if place == LOST:
            return 0.0
        board = canonical(key_at(fan.boards, place))
        return self._value(board, engine.next_rise(rise), depth) - fan.values[place]

    def _value(self, board: Board, rise: u64, depth: i64) -> float:
        """Of a canonical afterstate: the mean, over the seven discs, of the best move."""
        key = tagged(board, rise | u64(depth) << 3)
        slot = self._table.slot(key)
        key = dated(key, self._decision)
        if self._table.holds(slot, key):
            return self._table.values[slot]
        if self._must_stop():
            return 0.0
        fan = self._fans[depth]
        fan.spread(board, rise, scrambled(board))
        self.work += fan.outcomes
        value = fan.mean_best() if depth == 1 else self._searched(fan, rise, depth)
        self._table.store(slot, key, value)
        return value

    def _searched(self, fan: Fan, rise: u64, depth: i64) -> float:
        total = 0.0
        for disc in range(u64(1), u64(8)):
            least, best = fan.best(disc) - self._inner_margin, CLOSED
            for column in range(u64(7)):
                move = move_of(disc, column)
                if fan.means[move] >= least:
                    best = max(best, self._move_value(fan, move, rise, depth - 1, self._samples))
            total += best
        return total / 7.0

    def _must_stop(self) -> bool:
        if self.work + MOST_ASKED > self._work_limit or (
            self._deadline != 0.0 and perf_counter() >= self._deadline
        ):
            self._stopped = True
        return self._stopped
