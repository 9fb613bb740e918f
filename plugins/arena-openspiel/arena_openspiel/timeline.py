"""The referee's state of one game, and the moves that led to it. Compiled."""

from collections.abc import Callable
from random import Random
from typing import Any, Final

# The values of `pyspiel.PlayerId`.
CHANCE: Final = -1
SIMULTANEOUS: Final = -2
TERMINAL: Final = -4

Move = Any  # an action, or a list of them where all the seats move at once


def apply(state: Any, move: Move) -> None:
    if isinstance(move, list):
        state.apply_actions(move)
    else:
        state.apply_action(move)


class Timeline:
    """`seat.hidden`. Chance moves by itself, so `player` is never chance."""

    def __init__(self, new_state: Callable[[], Any], seed: int) -> None:
        self.new_state = new_state
        self.state = state = new_state()
        # Looking a method up costs a good part of calling it.
        self.legal_actions, self._apply_action = state.legal_actions, state.apply_action
        self._current_player = state.current_player
        self.moves: list[Move] = []  # chance's too
        self._seed = seed
        self._chance: Random | None = None
        self.player: int = self.state.current_player()
        if self.player == CHANCE:
            self._let_chance_move()

    def __reduce__(self) -> Any:
        raise TypeError("the live state of a game cannot leave its process")

    def play(self, move: Move) -> None:
        if self.player == SIMULTANEOUS:
            self.state.apply_actions(move)
        else:
            self._apply_action(move)
        self.moves.append(move)
        self.player = self._current_player()
        if self.player == CHANCE:
            self._let_chance_move()

    def _let_chance_move(self) -> None:
        """The nth event takes the seed's nth number, whatever the seats have done meanwhile.

        So the games of a block get the same cards and dice wherever the same ones are on offer.
        """
        if self._chance is None:
            self._chance = Random(self._seed)
        state = self.state
        while self.player == CHANCE:
            outcome = pick(state.chance_outcomes(), self._chance.random())
            state.apply_action(outcome)
            self.moves.append(outcome)
            self.player = self._current_player()

    def state_after(self, count: int) -> Any:
        """The state after so many moves. It may be the live one, so it is only to be read."""
        if count == len(self.moves):
            return self.state
        state = self.new_state()
        for move in self.moves[:count]:
            apply(state, move)
        return state


def pick(chances: list[Any], point: float) -> Any:
    """The action whose share of the line from 0 to 1 holds `point`."""
    for action, chance in chances:
        point -= chance
        if point < 0:
            return action
    return max(chances, key=lambda each: each[1])[0]  # The chances may fall short of 1 by rounding.
