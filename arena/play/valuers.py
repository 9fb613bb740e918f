"""The scores that each seat can expect from a position: exactly, by rollouts, or by an evaluator.

Each value is a fixed function of the position, whatever happened. So none can bias luck.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from random import Random
from typing import Any, Protocol

from arena.hosts.stated import Chances, drawn
from arena.play.choosers import UNIFORM, Chooser
from arena.play.episode import LiveGame
from arena.play.simulators import is_comparable, outcomes_of

Scores = Sequence[float]
_DEEPEST = 64
_FEWEST_ROLLOUTS, _MOST_ROLLOUTS = 4, 256
LONGEST_ROLLOUT = 2_000
_MOST_KEPT = 20_000


class Valuer(Protocol):
    values_chance: bool  # whether it takes positions in which chance is to move
    is_exact: bool  # whether a position's value is the mean of those that can follow it

    def effort(self, origin: Any, count: int) -> int:
        """For each of so many positions that may follow this one. 0 if it cannot afford them."""

    def values(self, positions: Sequence[Any], effort: int) -> list[Scores]: ...


def mean_of(weights: Sequence[float], values: Sequence[Scores]) -> Scores:
    return [sum(map(float.__mul__, weights, map(float, it))) for it in zip(*values, strict=True)]


def is_small(position: Any, most: int) -> bool:
    """Whether its whole tree has at most so many positions."""
    waiting = [(position, 0)]
    while waiting:
        position, depth = waiting.pop()
        if position.end is None:
            legal = position.legal
            if (most := most - len(legal)) < 0 or depth > _DEEPEST:
                return False
            waiting += [(position.after(each), depth + 1) for each in legal]
    return True


class Exact:
    """With each seat played by its chooser."""

    values_chance = is_exact = True

    def __init__(self, choosers: Sequence[Chooser]) -> None:
        self._choosers, self._kept = choosers, dict[object, Scores]()

    def effort(self, origin: Any, count: int) -> int:
        return 1

    def values(self, positions: Sequence[Any], effort: int) -> list[Scores]:
        return list(map(self._value, positions))

    def _value(self, position: Any) -> Scores:
        if position.end is not None:
            scores: Scores = position.scores
            return scores
        is_kept = is_comparable(position)
        if is_kept and (found := self._kept.get(position)) is not None:
            return found
        chances = chances_in(position, self._choosers)
        following = [self._value(position.after(action)) for action, _ in chances]
        value = mean_of([chance for _, chance in chances], following)
        if is_kept:
            self._kept[position] = value
        return value


class RolledOut:
    """Every position is rolled out by the same numbers, so most of their noise cancels."""

    values_chance = is_exact = False

    def __init__(self, choosers: Sequence[Chooser], steps: int) -> None:
        self._choosers, self._steps = choosers, steps // max(each.cost for each in choosers)
        self._kept: dict[object, Scores] = {}

    def effort(self, origin: Any, count: int) -> int:
        """The number of rollouts. Where games are long, only their last moves get any."""
        longest = self._steps // (count * _FEWEST_ROLLOUTS)
        last, length = _played_out(origin, self._choosers, 0, _FEWEST_ROLLOUTS, longest)
        if last.end is None:
            return 0
        return min(1 << (self._steps // (count * max(length, 1))).bit_length() - 1, _MOST_ROLLOUTS)

    def values(self, positions: Sequence[Any], effort: int) -> list[Scores]:
        if len(self._kept) > _MOST_KEPT:
            self._kept.clear()
        return [self._value(each, effort) for each in positions]

    def _value(self, position: Any, count: int) -> Scores:
        key = (position, count) if position.end is None and is_comparable(position) else None
        if (value := self._kept.get(key)) is None:
            count, longest = count if position.end is None else 1, 4 * self._steps // count
            ends = (
                _played_out(position, self._choosers, it, count, longest) for it in range(count)
            )
            value = mean_of([1 / count] * count, [last.scores for last, _ in ends])
            if key:
                self._kept[key] = value
        return value


class Evaluated:
    """Its values mean what they do in a search. With `reads_hidden` it is given the simulator."""

    values_chance = is_exact = False

    def __init__(self, evaluator: Any, game: LiveGame, reads_hidden: bool, start: Any) -> None:
        self._evaluator, self._game, self._reads_hidden = evaluator, game, reads_hidden
        last, _ = _played_out(start, [UNIFORM] * game.seats, 0, 1, LONGEST_ROLLOUT)
        self._total = float(sum(last.scores))

    def effort(self, origin: Any, count: int) -> int:
        return 1

    def values(self, positions: Sequence[Any], effort: int) -> list[Scores]:
        shown = [it if self._reads_hidden else it.observe() for it in positions if it.end is None]
        if batched := shown and getattr(self._evaluator, "values", None):
            values = iter(batched(shown if self._reads_hidden else self._game.members.batch(shown)))
        else:
            values = (self._evaluator.value(each) for each in shown)
        return [self._scores(it, next(values)) if it.end is None else it.scores for it in positions]

    def _scores(self, position: Any, value: Any) -> Scores:
        seats, value = self._game.seats, value.tolist() if hasattr(value, "tolist") else value
        by_seat = isinstance(value, list | tuple)
        if not (by_seat or hasattr(value, "__float__")):
            raise TypeError(f"it gave the value {value!r:.80}, which is no number")
        if self._game.by_outcome and by_seat:
            return [_chance_to_win(each, seats) for each in value]
        if by_seat:
            return [score + each for score, each in zip(position.scores, value, strict=True)]
        if self._game.by_outcome:
            own, total, so_far = _chance_to_win(value, seats), 1.0, [0.0] * seats
        else:
            own, total, so_far = value, self._total, position.scores
        others = (total - sum(so_far) - own) / max(seats - 1, 1)
        return [it + (own if at == position.seat else others) for at, it in enumerate(so_far)]


def _chance_to_win(value: float, seats: int) -> float:
    even = 0.5 + 0.5 * value / (1 + abs(value))
    return even / (even + (1 - even) * max(seats - 1, 1))


def chances_in(position: Any, choosers: Sequence[Chooser]) -> Chances:
    if position.seat is None:
        return outcomes_of(position)
    chooser: Chooser = choosers[position.seat]
    return chooser.guess(position)


def _played_out(
    position: Any, choosers: Sequence[Chooser], rollout: int, count: int, longest: int
) -> tuple[Any, int]:
    """Where one of `count` rollouts stops, and its moves. Chance has numbers of its own."""
    events = choices = 0
    while position.end is None and events + choices < longest:
        if (seat := position.seat) is None:
            events += 1
            action = drawn(outcomes_of(position), _points(count, -events)[rollout])
        else:
            choices += 1
            point = _points(count, choices)[rollout]
            if (chooser := choosers[seat]) is UNIFORM:
                action = (legal := position.legal)[int(point * len(legal))]
            else:
                action = drawn(chooser.guess(position), point)
        position = position.after(action)
    return position, events + choices


@functools.lru_cache(maxsize=4096)
def _points(count: int, turn: int) -> list[float]:
    """A number from 0 to 1 for each rollout, spread evenly among them."""
    random = Random(f"{count} {turn}")
    return [(each + random.random()) / count for each in random.sample(range(count), count)]
