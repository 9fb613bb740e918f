"""Sparse expectimax, move for move the reference search of keshavsaharia/drop7-bench. Compiled.

Work is counted as the reference counts it, one unit for each sampled move and each leaf, though
most of them are never carried out here: a move that reveals nothing is the same in every sample.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from time import perf_counter
from typing import Final, final

from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import Board, canonical, flipped, open_columns, same, tagged
from arena.drop7.lowlevel.leaf import Leaf, defers
from arena.drop7.position import Position, unpack
from builtin_policies.chance import Chance, board_digest, node_seed
from builtin_policies.searches.cache import MISSING, Cache
from builtin_policies.searches.last_ply import LastPly, last_ply_of
from builtin_policies.searches.payoff import Payoff
from builtin_policies.simple import column_at, most_central

# A canonical board, its disc, the drops until a rise, and the plies left.
Node = tuple[Board, u64, u64, u64]
Objective = Callable[[list[float]], float]

ALL_COLUMNS: Final = 0x7F
_WORST: Final = -1.7976931348623157e308


@final
class Decision:
    """A search's column, with the value of each column at the deepest depth that it finished."""

    def __init__(self, column: int) -> None:
        self.column = column
        self.values: list[float | None] = [None] * 7
        self.completed_depth = 0
        self.work = 0
        self.nodes = 0
        self.cache_hits = 0
        self.cache_entries = 0


@final
class Search:
    """Set `root_objective` or `last_objective`, not both, to replace the mean at that layer."""

    def __init__(
        self, leaf: Leaf, payoff: Payoff, depth: i64, samples: i64, root_samples: i64, cache: i64
    ) -> None:
        self.rise_bonus: u64 = engine.RISE_BONUS
        self.root_objective: Objective | None = None
        self.last_objective: Objective | None = None
        self.leaf: Final = leaf
        self.last_ply: LastPly | None = last_ply_of(leaf, payoff, samples)
        self._defers = defers(leaf)
        self._payoff: Final = payoff
        self._depth = depth
        self._cache: Final = Cache(cache)
        self._root_chance: Final = Chance(root_samples)
        self._chances: Final = [Chance(samples) for _ in range(depth)]  # by plies left
        self._gathering = False  # the leaf's values are placeholders
        self._work_limit: i64 = 0
        self._deadline = 0.0  # on `perf_counter`; 0 for none
        self._stopped = False
        self._work: i64 = 0
        self._nodes: i64 = 0
        self._cache_hits: i64 = 0

    def decide(
        self, position: Position, work_limit: i64, seconds: float | None, among: u64 = ALL_COLUMNS
    ) -> Decision:
        """The best of the open columns whose bits are set in `among`."""
        self._work_limit = max(work_limit, i64(0))
        deadline = 0.0 if seconds is None else perf_counter() + seconds
        self._deadline = deadline
        # Serving gathered values is quick, unless an objective is called on them all.
        slow_to_serve = self._defers and self.last_objective is not None
        if seconds is not None and slow_to_serve:
            self._deadline -= seconds / 2
        self.leaf.begin(seconds is not None)
        self._gathering = self._defers
        decision = self._deepen(position, among, self._depth)
        if self.leaf.flush():
            # The tree does not depend on leaf values, so the same requests come again.
            self._gathering = False
            self._deadline = deadline if slow_to_serve else 0.0
            valued = self._deepen(position, among, decision.completed_depth)
            decision.column, decision.values = valued.column, valued.values
            decision.completed_depth = valued.completed_depth
        for value in decision.values:
            if value is not None and (math.isnan(value) or math.isinf(value)):
                raise ValueError(f"the leaf's values are too large to add up, at {position!r}")
        return decision

    def _deepen(self, position: Position, among: u64, deepest: i64) -> Decision:
        """Search at depth 1, 2, ... A depth that is cut short is thrown away."""
        given, disc, rise = unpack(position)
        board = canonical(given)
        mirrored = not same(board, given)
        columns = open_columns(board) & (flipped(among) if mirrored else among)
        self._stopped = False
        self._work = self._nodes = self._cache_hits = 0
        self._cache.clear()

        digest, chance = board_digest(board), self._root_chance
        fallback = most_central(columns)
        decision = Decision(6 - fallback if mirrored else fallback)
        for depth in range(u64(1), u64(deepest) + 1):
            chance.enter(digest, disc, rise, depth)
            objective = self.root_objective
            if objective is None and depth == 1:
                objective = self.last_objective
            values: list[float | None] = [None] * 7
            best, choice = _WORST, decision.column
            for rank in range(u64(7)):
                column = column_at(rank)
                if columns >> column & 1:
                    value = self._column_value(
                        (board, disc, rise, depth), column, chance, objective
                    )
                    shown = int(6 - column if mirrored else column)
                    values[shown] = value
                    if value > best:
                        best, choice = value, shown
            if self._stopped:
                break
            decision.column, decision.values, decision.completed_depth = choice, values, depth
        decision.work, decision.nodes = self._work, self._nodes
        decision.cache_hits, decision.cache_entries = self._cache_hits, self._cache.size
        return decision

    def _node_value(self, board: Board, digest: u64, disc: u64, rise: u64, depth: u64) -> float:
        """The value of a canonical position's best column."""
        key = tagged(board, disc | rise << 3 | depth << 8)
        entry = self._cache.find(key)
        if entry != MISSING:
            self._cache_hits += 1
            return self._cache.values[entry]
        last_ply = self.last_ply
        if depth == 1 and last_ply is not None and self._may_use(last_ply):
            best = last_ply.value(
                board, disc, rise, node_seed(digest, disc, rise, 1), self.rise_bonus
            )
            self._work += last_ply.moves + last_ply.leaves
            self._nodes += last_ply.leaves
        else:
            best = self._best_column((board, disc, rise, depth), digest)
        if not self._stopped:
            self._cache.add(key, best)
        return best

    def _may_use(self, last_ply: LastPly) -> bool:
        """It knows no objective, and cannot stop within a node."""
        return (
            self.last_objective is None
            and last_ply.most_work <= self._work_limit - self._work
            and not self._is_late()
        )

    def _is_late(self) -> bool:
        return self._deadline != 0.0 and perf_counter() >= self._deadline

    def _best_column(self, node: Node, digest: u64) -> float:
        board, disc, rise, depth = node
        chance = self._chances[i64(depth)]
        chance.enter(digest, disc, rise, depth)
        objective = self.last_objective if depth == 1 else None
        best, ceiling = _WORST, self._payoff.ceiling
        columns = open_columns(board)
        for rank in range(u64(7)):
            column = column_at(rank)
            if columns >> column & 1 and best != ceiling:
                best = max(best, self._column_value(node, column, chance, objective))
        return best

    def _column_value(
        self, node: Node, column: u64, chance: Chance, objective: Objective | None
    ) -> float:
        """The mean, or else the objective, of a move's outcomes."""
        if self._is_late():
            self._stopped = True
        if objective is None or self._gathering:
            return self._total(node, column, chance, 0, chance.samples) / chance.divisor
        outcomes = [self._total(node, column, chance, at, at + 1) for at in range(chance.samples)]
        if self._stopped:
            return 0.0
        return objective(outcomes)

    def _total(self, node: Node, column: u64, chance: Chance, sample: i64, last: i64) -> float:
        """Over the samples up to `last`: what a move pays, plus the value of where it leads."""
        board, disc, rise, depth = node
        next_rise = engine.next_rise(rise)
        total = 0.0
        while sample < last and not self._stopped:
            chance.select(sample)
            after, points, end, tally = engine.play(
                board, disc, rise, column, chance, self.rise_bonus
            )
            # With nothing revealed, the other samples differ only in their next disc.
            stop = sample + 1
            if tally[3] == 0:
                stop = last
            gain = float(i64(points)) * self._payoff.per_point + self._payoff.per_move
            if end != engine.GOES_ON:
                total = self._add_deaths(total, gain, stop - sample)
            elif depth == 1:
                self.leaf.load(canonical(after), next_rise)
                total = self._add_leaves(total, gain, chance, sample, stop)
            else:
                child = (canonical(after), next_rise, depth - 1)
                total = self._add_nodes(total, gain, chance, sample, stop, child)
            sample = stop
        return total

    # Each sample is added to the running total by itself: any other order changes the last bit.

    def _add_deaths(self, total: float, gain: float, samples: i64) -> float:
        samples = self._spend(samples)
        while samples:
            total += gain + self._payoff.death
            samples -= 1
        return total

    def _add_leaves(
        self, total: float, gain: float, chance: Chance, start: i64, stop: i64
    ) -> float:
        """A sample costs a unit for its move, then counts as a node, then a unit for its leaf."""
        self._nodes += (self._spend(2 * (stop - start)) + 1) >> 1
        for sample in range(start, stop):
            total += gain + self.leaf.value_with(chance.next_disc(sample))
        return total

    def _add_nodes(
        self,
        total: float,
        gain: float,
        chance: Chance,
        start: i64,
        stop: i64,
        child: tuple[Board, u64, u64],
    ) -> float:
        board, rise, depth = child
        digest = board_digest(board)
        for sample in range(start, stop):
            self._nodes += self._spend(1)
            if self._stopped or self._work == self._work_limit:
                self._stopped = True
                break
            total += gain + self._node_value(board, digest, chance.next_disc(sample), rise, depth)
        return total

    def _spend(self, work: i64) -> i64:
        """As much of `work` as the limit allows. If that is not all of it, the search stops."""
        if work > self._work_limit - self._work:
            work = self._work_limit - self._work
            self._stopped = True
        self._work += work
        return work
