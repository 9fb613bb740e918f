"""A position with all that is hidden in it, on which Arena measures luck. Compiled."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyspiel

from arena_openspiel.rules import Rules
from arena_openspiel.timeline import SIMULTANEOUS, TERMINAL
from arena_openspiel.views import View, view_of

_MOST_OUTCOMES = 40
Recent = tuple[
    int, int, int
]  # chance's last outcome, or -1; the moves since; the last seat to move


class WholeState:
    """An `arena.Simulator`. Seats that move at once take turns here, each unseen by the rest."""

    def __init__(self, rules: Rules, state: Any, chosen: tuple[int, ...] = ()) -> None:
        self._rules, self._chosen, self._history = rules, chosen, ""
        self.state = state  # a `pyspiel.State`, which is only to be read
        player: int = state.current_player()
        self._is_joint = player == SIMULTANEOUS
        self._outcomes: Any = None
        self._recent: Recent | None = None
        if self._is_joint:
            self._chosen = _with_idle_seats(state, chosen, rules.seats)
            player = len(self._chosen)
        self.end = "finished" if player == TERMINAL else None
        self.seat: int | None = player if player >= 0 else None

    @property
    def scores(self) -> Any:
        return self._rules.scores(self.state.returns())

    @property
    def legal(self) -> Any:
        if self.seat is None:
            return [outcome for outcome, _ in self._chance_outcomes()]
        return self.state.legal_actions(self.seat)

    @property
    def chances(self) -> list[float]:
        return [chance for _, chance in self._chance_outcomes()]

    def after(self, action: int) -> WholeState:
        if not self._is_joint:
            following = WholeState(self._rules, self.state.child(action))
            if self._recent:
                following._recent = _then(self._recent, self.seat, action)
            return following
        chosen = _with_idle_seats(self.state, (*self._chosen, action), self._rules.seats)
        if len(chosen) < self._rules.seats:
            return WholeState(self._rules, self.state, chosen)
        (child := self.state.clone()).apply_actions(list(chosen))
        return WholeState(self._rules, child)

    def observe(self) -> View:
        return view_of(self._rules, self.state, 0, self.seat or 0, tuple(self.legal))

    def knowledge(self) -> object:
        if "information_state_string" not in self._rules.fields:
            return self
        return self.seat, self.state.information_state_string(self.seat)

    def features(self) -> Any:
        """With whose turn it is, and chance's last outcome: what that is worth depends on both."""
        if not (self._rules.perfect_information and "observation_tensor" in self._rules.fields):
            return ()
        outcome, since, mover = self._recent = self._recent or _recent_in(self.state)
        outcomes = min(self._rules.game.max_chance_outcomes(), _MOST_OUTCOMES)
        turn = np.zeros((3, self._rules.seats, outcomes + 1))
        if self.seat is None:
            turn[2, mover, 0] = 1
        else:
            turn[min(since, 1), self.seat, min(outcome + 1, outcomes)] = 1
        return np.concatenate([self.state.observation_tensor(0), turn.ravel()])

    def _chance_outcomes(self) -> Any:
        if self._outcomes is None:
            self._outcomes = self.state.chance_outcomes()
        return self._outcomes

    def _key(self) -> str:
        if not self._history:
            self._history = f"{self.state.history_str()} {self._chosen}"
        return self._history

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WholeState) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def _with_idle_seats(state: Any, chosen: tuple[int, ...], seats: int) -> tuple[int, ...]:
    while len(chosen) < seats and not state.legal_actions(len(chosen)):
        chosen = (*chosen, pyspiel.INVALID_ACTION)
    return chosen


def _recent_in(state: Any) -> Recent:
    recent = -1, 0, 0
    for move in state.full_history():
        recent = _then(recent, None if move.player < 0 else move.player, move.action)
    return recent


def _then(recent: Recent, seat: int | None, action: int) -> Recent:
    if seat is None:
        return action, 0, recent[2]
    return recent[0] if recent[1] < 2 else -1, recent[1] + 1, seat
