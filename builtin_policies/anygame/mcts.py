"""Monte Carlo tree search, in which every seat plays for its own score. Compiled.

It selects by UCT (Kocsis and Szepesvári, 2006), and backs up results that are certain as
MCTS-Solver does (Winands, Björnsson and Saito, 2008).
"""

from __future__ import annotations

import math
from time import perf_counter
from typing import Any, Final, final

from mypy_extensions import i64

from builtin_policies.anygame.searcher import Searcher, fraction, limit_or, outcome_at

USUAL_SIMULATIONS: Final = 1_000
_BATCH: Final = 16
_LONGEST_ROLLOUT: Final = 2_000
# A state may take kilobytes. Beyond so many, a node's is made again on each visit.
_KEPT_STATES: Final = 20_000
_CHANCE: Final = -1
_OVER: Final = -2


@final
class _Node:
    def __init__(self, action: Any, state: Any) -> None:
        self.action = action
        self.state = state
        self.seat: i64 = _OVER
        self.certain: list[float] | None = None  # the scores that best play leads to, once known
        if state.end is not None:
            self.certain = _floats(state.scores)
        else:
            self.seat = _CHANCE if state.seat is None else i64(state.seat)
        self.visits = 0.0
        self.waiting = 0.0  # simulations through here whose leaf has yet to be valued
        self.total = 0.0  # of the scores of the seat that chose `action`
        self.children: list[_Node] = []
        self.untried: list[Any] | None = None
        self.outcomes: dict[int, _Node] | None = None  # a chance node's children, by index


@final
class Mcts(Searcher):
    def __init__(self, simulations: int | None, leaf: Any, exploration: float) -> None:
        super().__init__(leaf, limit_or(simulations), limit_or(simulations, USUAL_SIMULATIONS))
        self._exploration = exploration
        self._nodes: i64 = 0
        self._low = 0.0  # the range of the scores seen, which gives exploration its scale
        self._high = 0.0

    def choose(self, root: Any, actions: list[Any]) -> Any:
        tree = _Node(None, root)
        tree.untried = self._worth_trying(root, list(actions))
        self._nodes = 0
        self._low, self._high = (0.0, 1.0) if self.by_outcome else (math.inf, -math.inf)
        started: float = perf_counter()
        rounds = 0.0
        while self.work < self.allowed and tree.certain is None:
            if self.leaf is None:
                self._simulate(tree)
            else:
                self._simulate_with_leaf(tree)
            rounds += 1.0
            if self.deadline != 0.0:
                now: float = perf_counter()
                if now + (now - started) / rounds > self.deadline:
                    break
        return self._decision(tree) if tree.children else actions[0]

    def _simulate(self, tree: _Node) -> None:
        path = [tree]
        state = self._descend(path)
        scores = path[-1].certain or self._rollout(state)
        if scores is not None:
            self._back_up(path, scores)

    def _simulate_with_leaf(self, tree: _Node) -> None:
        """Several at once for a batch, but never more than the tree has had: it must guide them."""
        size = min(_BATCH, 1 + self.work // 4, self.allowed - self.work) if self.batched else 1
        paths: list[list[_Node]] = []
        states: list[Any] = []
        while size > 0 and tree.certain is None:
            size -= 1
            path = [tree]
            state = self._descend(path)
            if (scores := path[-1].certain) is not None:
                self._back_up(path, scores)
            else:
                paths.append(path)
                states.append(state)
        values = self.leaf_values(states)
        for index in range(len(states)):
            state, value = states[index], values[index]
            seats = len(state.scores)
            self._back_up(paths[index], [self.estimate(state, value, it) for it in range(seats)])

    def _descend(self, path: list[_Node]) -> Any:
        """Extends the path to a new turn or a certain result, and returns the state there."""
        node = path[0]
        state = node.state
        node.waiting += 1.0
        while node.certain is None:
            known = self._nodes
            node = self._by_chance(node, state) if node.seat == _CHANCE else self._pick(node, state)
            state = state.after(node.action) if node.state is None else node.state
            node.waiting += 1.0
            path.append(node)
            if self._nodes > known:
                if self._nodes > _KEPT_STATES:
                    node.state = None
                if node.seat != _CHANCE:
                    break
        return state

    def _grow(self, state: Any, action: Any) -> _Node:
        self._nodes += 1
        return _Node(action, state.after(action))

    def _by_chance(self, node: _Node, state: Any) -> _Node:
        if node.outcomes is None:
            node.outcomes = {}
        index = int(outcome_at(state.chances, fraction(self.draw())))
        if index not in node.outcomes:
            node.outcomes[index] = self._grow(state, state.legal[index])
        return node.outcomes[index]

    def _pick(self, node: _Node, state: Any) -> _Node:
        if node.untried is None:
            node.untried = self._worth_trying(state, self.shuffled(state.legal))
        if node.untried:
            node.children.append(self._grow(state, node.untried.pop()))
            return node.children[-1]
        spread = self._high - self._low
        if not spread > 0.0:
            spread = 1.0
        reach = self._exploration * spread * math.sqrt(math.log(node.visits + node.waiting))
        best, best_bound = node.children[0], -math.inf
        for child in node.children:
            if (certain := child.certain) is not None:
                bound = certain[node.seat]
            elif child.visits == 0.0:
                continue  # Its first value is on its way.
            else:
                # A simulation that waits counts as the worst score, which spreads a batch out.
                visits = child.visits + child.waiting
                mean = (child.total + child.waiting * self._low) / visits
                bound = mean + reach / math.sqrt(visits)
            if bound > best_bound:
                best, best_bound = child, bound
        return best

    def _worth_trying(self, state: Any, actions: list[Any]) -> list[Any]:
        """All of them, unless one wins at once."""
        if self.by_outcome:
            seat = state.seat
            for action in actions:
                if self.out_of_time():
                    break
                following = state.after(action)
                if following.end is not None and following.scores[seat] == 1:
                    return [action]
        return actions

    def _rollout(self, state: Any) -> list[float] | None:
        """The scores after random play, or None if time ran out."""
        own = getattr(state, "rollout", None)
        if own is not None:
            return _floats(own(self.draw() >> 33))
        moves: i64 = 0
        while state.end is None and moves < _LONGEST_ROLLOUT:
            if self.out_of_time():
                return None
            moves += 1
            legal = state.legal
            if state.seat is None:
                state = state.after(legal[outcome_at(state.chances, fraction(self.draw()))])
            else:
                state = state.after(legal[self.below(len(legal))])
        return _floats(state.scores)

    def _back_up(self, path: list[_Node], scores: list[float]) -> None:
        self.work += 1
        for score in scores:
            self._low, self._high = min(self._low, score), max(self._high, score)
        proving = path[-1].certain is not None
        for index in range(len(path) - 1, -1, -1):
            node = path[index]
            node.visits += 1.0
            node.waiting -= 1.0
            if index > 0 and path[index - 1].seat != _CHANCE:
                node.total += scores[path[index - 1].seat]
            if proving and node.certain is None:
                node.certain = self._proof(node)
                proving = node.certain is not None

    def _proof(self, node: _Node) -> list[float] | None:
        """A turn is decided by one sure win, or when all its actions are."""
        best: list[float] | None = None
        complete = not node.untried
        for child in node.children:
            if (certain := child.certain) is None:
                complete = False
            elif best is None or certain[node.seat] > best[node.seat]:
                best = certain
        won = best is not None and self.by_outcome and best[node.seat] == 1.0
        return best if complete or won else None

    def _decision(self, tree: _Node) -> Any:
        """The most visited of the open actions, unless a certain result is at least as good."""
        seat = tree.seat
        favourite: _Node | None = None
        surest: _Node | None = None
        sure_score = -math.inf
        for child in tree.children:
            if (certain := child.certain) is None:
                if favourite is None or _outranks(child, favourite):
                    favourite = child
            elif (
                surest is None
                or certain[seat] > sure_score
                or (certain[seat] == sure_score and _outranks(child, surest))
            ):
                surest, sure_score = child, certain[seat]
        if surest is None or (self.by_outcome and sure_score == 0.0 and tree.certain is None):
            if favourite is not None:
                return favourite.action
            return (tree.untried or [tree.children[0].action])[0]
        if favourite is not None and favourite.total > sure_score * favourite.visits:
            return favourite.action
        return surest.action


def _outranks(one: _Node, other: _Node) -> bool:
    return one.visits > other.visits or (one.visits == other.visits and one.total > other.total)


def _floats(scores: Any) -> list[float]:
    return [float(score) for score in scores]
