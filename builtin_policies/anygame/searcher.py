"""What the searches for any game share: the budget, randomness and the leaf. Compiled."""

from __future__ import annotations

import math
from random import Random
from time import perf_counter
from typing import Any, ClassVar, Final

from mypy_extensions import i64, u64

from arena import Budget, InputError, Seat
from arena.drop7.lowlevel.bits import WORD
from builtin_policies.evaluators.composite import batch_of, takes_batches, values_by_seat
from builtin_policies.searches.limits import NO_LIMIT, allowed_work, thinking_seconds
from builtin_policies.simple import GOLDEN_STEP, scramble

_GAMES_SUMMED: Final = 6
_LONGEST_GAME: Final = 20_000


def fraction(word: u64) -> float:
    """From 0 up to 1, out of a word's top 53 bits."""
    return float(i64(word >> 11)) / 9007199254740992.0


class Searcher:
    """A policy that looks ahead with `observation.simulator()`."""

    metered: ClassVar[bool] = True
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self, leaf: Any, most_work: int, usual_work: int) -> None:
        """`usual_work` is the limit on a move that has no budget."""
        self.leaf = leaf
        self.batched = takes_batches(leaf)
        self.by_outcome = False
        self.work: i64 = 0
        self.allowed: i64 = 0
        self.deadline = 0.0  # or 0 for none
        self._most_work = most_work
        self._usual_work = usual_work
        self._batch: Any = list
        self._state: u64 = 0
        self._total = math.nan  # of all the seats' final scores, once it is needed

    def check_game(self, game: Any, observation: Any) -> None:
        if getattr(game, "perfect_information", None) is False:
            raise InputError(
                "the game has hidden information, which a search would have to see. Choose a game "
                "of perfect information, or a policy that plays from its observation"
            )
        if not callable(getattr(observation, "simulator", None)):
            raise InputError(
                "the game has no simulator to look ahead with. Choose a game of turns and perfect "
                "information that has one, or give this one's observations a method simulator()"
            )
        root = observation.simulator()
        scoring = getattr(game, "scoring", None) or (
            "outcome" if len(root.scores) == 2 else "points"
        )
        if self.leaf is not None and scoring == "points" and len(root.scores) > 1:
            self._batch = batch_of(root)
            if not isinstance(self.leaf_values([root])[0], list):
                constant_sum_of(root)

    def reset(self, seat: Seat) -> None:
        self._state = seat.stream & WORD
        self.by_outcome = seat.scoring == "outcome"

    def act(self, observation: Any, budget: Budget) -> Any:
        seconds = thinking_seconds(budget)
        self.deadline = 0.0 if seconds is None else perf_counter() + seconds
        unbudgeted = seconds is None and budget.work is None
        self.allowed = self._usual_work if unbudgeted else allowed_work(budget, self._most_work)
        self.work = 0
        root = observation.simulator()
        self._batch = batch_of(root)
        actions = self.shuffled(root.legal)  # so that the seat's stream settles ties
        action = actions[0] if len(actions) == 1 else self.choose(root, actions)
        budget.spend(self.work)
        return action

    def choose(self, root: Any, actions: list[Any]) -> Any:
        raise NotImplementedError

    def out_of_time(self) -> bool:
        if self.deadline == 0.0:
            return False
        now: float = perf_counter()
        return now > self.deadline

    def leaf_values(self, states: list[Any]) -> list[Any]:
        """The leaf's value of each: for the seat on turn there, or a list with every seat's."""
        if self.leaf is None or not states:
            return [None] * len(states)
        return values_by_seat(self.leaf, [state.observe() for state in states], self._batch)

    def estimate(self, state: Any, value: Any, seat: i64) -> float:
        """The score that a seat can expect. With no value, the scores so far count."""
        scores = state.scores
        seats: i64 = len(scores)
        if value is None:
            return 0.5 if self.by_outcome else float(scores[seat])
        if isinstance(value, list):
            if len(value) != seats:
                raise ValueError(f"the evaluator gave {len(value)} values for {seats} seats")
            own = float(value[seat])
            return _chance(own, seats) if self.by_outcome else float(scores[seat]) + own
        on_turn, own = seat == i64(state.seat), float(value)
        if not self.by_outcome:
            if not on_turn:
                own = (self._points_to_come(state) - own) / float(seats - 1)
            return float(scores[seat]) + own
        if on_turn or seats == 2:
            return _chance(own if on_turn else -own, seats)
        return (1.0 - _chance(own, seats)) / float(seats - 1)

    def _points_to_come(self, state: Any) -> float:
        """For all the seats together."""
        if math.isnan(self._total):
            self._total = constant_sum_of(state)
        return self._total - float(sum(state.scores))

    def draw(self) -> u64:
        self._state = (self._state + GOLDEN_STEP) & WORD
        return scramble(self._state)

    def below(self, count: i64) -> i64:
        return i64(self.draw() % u64(count))

    def shuffled(self, items: Any) -> list[Any]:
        result = list(items)
        if not result:
            raise ValueError("the game's simulator has no legal action, and no end")
        for last in range(i64(1), i64(len(result))):
            other = self.below(last + 1)
            result[last], result[other] = result[other], result[last]
        return result


def constant_sum_of(state: Any) -> float:
    """The total of the final scores, in random games from here. It must be the same in all."""
    totals: list[float] = []
    for seed in range(_GAMES_SUMMED):
        random, last, moves = Random(seed), state, 0
        while last.end is None and moves < _LONGEST_GAME:
            chances = last.chances if last.seat is None else None
            last, moves = last.after(random.choices(last.legal, chances)[0]), moves + 1
        totals.append(float(sum(last.scores)))
    if not math.isclose(min(totals), max(totals), abs_tol=1e-9):
        raise InputError(
            "the game's scores have no constant sum, so one seat's value tells nothing of the "
            "others'. Have the evaluator return a list, with a value for each seat"
        )
    return totals[0]


def _chance(value: float, seats: i64) -> float:
    """Of winning. A value of 0 is level."""
    even = 0.5 + 0.5 * value / (1.0 + abs(value))
    return even if seats < 3 else even / (even + (1.0 - even) * float(seats - 1))


def limit_or(limit: int | None, otherwise: int = NO_LIMIT) -> int:
    return otherwise if limit is None else limit


def outcome_at(chances: Any, point: float) -> i64:
    """The index of the outcome whose share of the line from 0 to 1 holds `point`."""
    index: i64 = -1
    for chance in chances:
        index += 1
        point -= float(chance)
        if point < 0.0:
            break
    return index
