"""Alpha-beta search with iterative deepening and chance nodes. Compiled.

Every value is the searching seat's score, which it maximises and all the other seats minimise.
"""

from __future__ import annotations

import math
from typing import Any, Final, final

from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import WORD
from builtin_policies.anygame.searcher import Searcher, fraction, outcome_at
from builtin_policies.searches.limits import NO_LIMIT
from builtin_policies.simple import scramble

MOST_DEPTH: Final = 200
USUAL_WORK: Final = 20_000
# A win is worth up to this much more than 1, and a loss this much less than 0, the sooner it comes.
_HASTE: Final = 1e-6


class _OutOfBudget(Exception):
    pass


@final
class _Frontier:
    """Leaves that wait for one call of the evaluator, each a weighted part of one move's value."""

    def __init__(self, moves: int) -> None:
        self.totals = [0.0] * moves
        self.states: list[Any] = []
        self.shares: list[tuple[int, float]] = []


@final
class AlphaBeta(Searcher):
    def __init__(self, depth: int | None, leaf: Any, samples: int) -> None:
        super().__init__(leaf, NO_LIMIT, USUAL_WORK if depth is None else NO_LIMIT)
        self._depth: i64 = MOST_DEPTH if depth is None else depth
        self._samples: i64 = samples
        self._seat: i64 = 0
        self._luck: u64 = 0
        self._killers: list[Any] = []  # by ply: the action that last caused a cutoff there
        self._met_horizon = False
        self._met_chance = False

    def choose(self, root: Any, actions: list[Any]) -> Any:
        self._seat, self._luck = root.seat, self.draw()
        self._killers = [None] * (MOST_DEPTH + 1)
        try:
            for depth in range(i64(1), self._depth + 1):
                self._met_horizon = self._met_chance = False
                value = self._promote_best(root, actions, depth)
                decided = self.by_outcome and not self._met_chance and not 0.0 <= value <= 1.0
                if decided or not self._met_horizon:
                    break
        except _OutOfBudget:
            pass
        return actions[0]

    def _promote_best(self, root: Any, actions: list[Any], depth: i64) -> float:
        """Moves each action that beats the best so far to the front.

        The last depth's best goes first, so a search that is cut short still improves on it.
        """
        known = self._together(root, actions, 0) if depth == 1 and self.batched else []
        best = -math.inf
        for index in range(len(actions)):
            if known:
                value = known[index]
            else:
                child = self._after(root, actions[index])
                value = self._value(child, depth - 1, 1, best, math.inf, self._samples, 0)
            if value > best:
                best = value
                actions.insert(0, actions.pop(index))
        return best

    def _value(
        self, state: Any, depth: i64, ply: i64, alpha: float, beta: float, samples: i64, key: u64
    ) -> float:
        if state.end is not None:
            return self._final(state, ply)
        if state.seat is None:
            outcomes, total = self._outcomes(state, ply, samples, key), 0.0
            samples //= len(outcomes)
            for outcome, weight, inner in outcomes:
                # A bound on one outcome is no bound on the mean, so each gets the whole window.
                child = self._after(state, outcome)
                total += weight * self._value(
                    child, depth, ply, -math.inf, math.inf, samples, inner
                )
            return total
        if depth == 0:
            self._met_horizon = True
            return self.estimate(state, self.leaf_values([state])[0], self._seat)
        return self._best(state, depth, ply, alpha, beta)

    def _best(self, state: Any, depth: i64, ply: i64, alpha: float, beta: float) -> float:
        actions, killer = list(state.legal), self._killers[ply]
        own = i64(state.seat) == self._seat
        if depth == 1 and self.batched:
            values = self._together(state, actions, ply)
            return max(values) if own else min(values)
        if killer is not None and killer in actions:
            actions.insert(0, actions.pop(actions.index(killer)))
        for action in actions:
            child = self._after(state, action)
            value = self._value(child, depth - 1, ply + 1, alpha, beta, self._samples, 0)
            if own:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
            if alpha >= beta:
                self._killers[ply] = action
                break
        return alpha if own else beta

    def _together(self, state: Any, actions: list[Any], ply: i64) -> list[float]:
        """The value of each action, with all their leaves in one batch."""
        frontier = _Frontier(len(actions))
        for move in range(len(actions)):
            child = self._after(state, actions[move])
            self._gather(frontier, child, move, 1.0, ply + 1, self._samples, 0)
        values = self.leaf_values(frontier.states)
        for index in range(len(values)):
            move, weight = frontier.shares[index]
            value = self.estimate(frontier.states[index], values[index], self._seat)
            frontier.totals[move] += weight * value
        return frontier.totals

    def _gather(
        self,
        frontier: _Frontier,
        state: Any,
        move: int,
        weight: float,
        ply: i64,
        samples: i64,
        key: u64,
    ) -> None:
        if state.end is not None:
            frontier.totals[move] += weight * self._final(state, ply)
        elif state.seat is None:
            outcomes = self._outcomes(state, ply, samples, key)
            samples //= len(outcomes)
            for outcome, chance, inner in outcomes:
                child = self._after(state, outcome)
                self._gather(frontier, child, move, weight * chance, ply, samples, inner)
        else:
            self._met_horizon = True
            frontier.states.append(state)
            frontier.shares.append((move, weight))

    def _outcomes(
        self, state: Any, ply: i64, samples: i64, key: u64
    ) -> list[tuple[Any, float, u64]]:
        """Chance's outcomes, or a stratified sample, with weights and keys for further draws.

        Draws depend on the ply and on chance's earlier steps in it, so rival moves get equal luck.
        """
        self._met_chance = True
        legal, chances = state.legal, state.chances
        key = scramble(key ^ (self._luck + u64(ply)) & WORD)
        outcomes: list[tuple[Any, float, u64]] = []
        count: i64 = len(legal)
        if count <= samples:
            for index in range(count):
                outcomes.append((legal[index], float(chances[index]), key ^ u64(index)))
        else:
            for index in range(samples):
                chosen = outcome_at(chances, (float(index) + fraction(key)) / float(samples))
                outcomes.append((legal[chosen], 1.0 / float(samples), key ^ u64(index)))
        return outcomes

    def _final(self, state: Any, ply: i64) -> float:
        score = float(state.scores[self._seat])
        if self.by_outcome:
            return score + (2.0 * score - 1.0) * _HASTE / float(ply)
        return score

    def _after(self, state: Any, action: Any) -> Any:
        if self.work >= self.allowed or self.out_of_time():
            raise _OutOfBudget
        self.work += 1
        return state.after(action)
