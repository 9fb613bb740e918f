"""What the searches for any game share: the budget, randomness and the leaf. Compiled."""

from __future__ import annotations

from time import perf_counter
from typing import Any, ClassVar

from mypy_extensions import i64, u64

from arena import Budget, InputError, Seat
from arena.drop7.lowlevel.bits import WORD
from builtin_policies.evaluators.composite import batch_of, takes_batches, values_of
from builtin_policies.searches.limits import NO_LIMIT, allowed_work, thinking_seconds
from builtin_policies.simple import GOLDEN_STEP, scramble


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

    def leaf_values(self, states: list[Any]) -> list[float]:
        """The leaf's value of each, for the seat on turn there. With no leaf, all are level."""
        if self.leaf is None or not states:
            return [0.0] * len(states)
        return values_of(self.leaf, [state.observe() for state in states], self._batch)

    def estimate(self, state: Any, value: float, seat: i64) -> float:
        """The score that a seat can expect, if the seat on turn has an advantage of `value`."""
        scores = state.scores
        if seat != i64(state.seat):
            value /= -float(len(scores) - 1)
        if self.by_outcome:
            return 0.5 + 0.5 * value / (1.0 + abs(value))
        return float(scores[seat]) + value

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
