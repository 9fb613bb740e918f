"""What a policy sees of a game, and the simulator that it may look ahead with. Compiled."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import pyspiel

import arena
from arena_openspiel import poker
from arena_openspiel.rules import Rules, rules_of
from arena_openspiel.timeline import CHANCE, TERMINAL, Timeline

_QUICKLY_REPLAYED = 50  # moves


def _tensor(values: Any, shape: Any) -> Any:
    """NumPy would double the time to start a sandbox, and many bots never need it."""
    return import_module("numpy").array(values, "float32").reshape(shape)


class View:
    """One seat's turn. Each field is made when it is asked for, and is of this turn even later."""

    def __init__(self, rules: Rules, source: Any, count: int, seat: int, legal: Any) -> None:
        """`source` is a timeline after `count` moves, a state, or what a pickle knew."""
        self._rules = rules
        self._source = source
        self._count = count
        self.seat = seat
        self.legal = legal

    @property
    def observation_string(self) -> str:
        return str(self._field("observation_string"))

    @property
    def information_state_string(self) -> str:
        return str(self._field("information_state_string"))

    @property
    def observation_tensor(self) -> Any:
        return _tensor(
            self._field("observation_tensor"), self._rules.game.observation_tensor_shape()
        )

    @property
    def information_state_tensor(self) -> Any:
        shape = self._rules.game.information_state_tensor_shape()
        return _tensor(self._field("information_state_tensor"), shape)

    def action_to_string(self, action: Any) -> str:
        if isinstance(self._source, dict) and "names" in self._source:
            return str(self._source["names"][action])
        return str(self._state().action_to_string(self.seat, action))

    def describe(self) -> str:
        """What this seat knows. Where nothing is hidden, the position says more than the moves."""
        game, fields = self._rules.game, self._rules.fields
        if game.get_type().short_name in poker.GAMES:
            stakes = self._field("observation_tensor")[-self._rules.seats :]
            return poker.seat_text(game, self.seat, self.information_state_string, stakes)
        names = ["observation_string", "information_state_string"]
        for name in names if self._rules.perfect_information else names[::-1]:
            if name in fields:
                return str(self._field(name)).rstrip()
        return self._plain_text()

    def describe_rules(self) -> str:
        kind, seats = self._rules.game.get_type(), self._rules.seats
        seat = f" You are player {self.seat} of {seats}, counted from 0." * (seats > 1)
        return f"The game is {kind.long_name}, as OpenSpiel plays it: {self._rules.text}.{seat}"

    def describe_action(self, action: Any) -> str:
        """Without the number that some games put first."""
        return self.action_to_string(action).removeprefix(f"{action} - ").strip()

    def _plain_text(self) -> str:
        tensors = [name for name in self._rules.fields if name.endswith("tensor")]
        return " ".join(f"{each:g}" for each in self._field(tensors[0])) if tensors else ""

    def _field(self, name: str) -> Any:
        if name not in self._rules.fields:
            raise arena.InputError(
                f"{self._rules.text} gives a seat no {name}. It has: "
                f"{', '.join(['legal', *self._rules.fields])}"
            )
        if isinstance(self._source, dict) and name in self._source:
            return self._source[name]
        return getattr(self._state(), name)(self.seat)

    def _state(self) -> Any:
        if isinstance(self._source, dict):
            self._source = self._rules.game.deserialize_state(self._source["state"])
        source = self._source
        return source.state_after(self._count) if isinstance(source, Timeline) else source

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds what this seat knows, and so never the state, the seed or the future."""
        known = {name: self._field(name) for name in self._rules.fields}
        known["names"] = {action: self.action_to_string(action) for action in self.legal}
        return View, (self._rules, known, 0, self.seat, self.legal)

    def __repr__(self) -> str:
        return f"View(seat={self.seat}, legal={list(self.legal)})"


class OpenView(View):
    """A turn in a game that hides nothing."""

    @property
    def state(self) -> Any:
        """A `pyspiel.State`: the policy's own, to change."""
        return self._state().clone()

    def _plain_text(self) -> str:
        return str(self._state()).rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        """Restoring a state plays its game through. Late in a game, a reader of text is spared."""
        rules = self._rules
        known = {"state": self._state().serialize()}
        if self._count > _QUICKLY_REPLAYED:
            known |= {name: self._field(name) for name in rules.fields if name.endswith("string")}
        return _restored, (rules.text, rules.asked, known, self.seat, self.legal)


def view_of(rules: Rules, source: Any, count: int, seat: int, legal: Any) -> View:
    if not rules.perfect_information:
        return View(rules, source, count, seat, legal)
    if rules.takes_turns:
        return SearchableView(rules, source, count, seat, legal)
    return OpenView(rules, source, count, seat, legal)


def _restored(text: str, scoring: str | None, known: Any, seat: int, legal: Any) -> View:
    return view_of(rules_of(text, scoring), known, 0, seat, legal)


class SearchableView(OpenView):
    def simulator(self) -> Simulator:
        return Simulator(self._rules, self.state, [])


class Simulator:
    def __init__(self, rules: Rules, state: Any, bots: list[Any]) -> None:
        self._rules = rules
        self._state = state
        self._bots = bots  # for rollouts: made once, and shared with the positions that follow
        player: int = state.current_player()
        self.end = "finished" if player == TERMINAL else None
        self.seat: int | None = None if player == CHANCE else player

    def __reduce__(self) -> tuple[Any, ...]:
        return Simulator, (self._rules, self._state, [])

    @property
    def scores(self) -> Any:
        return self._rules.scores(self._state.returns())

    @property
    def legal(self) -> Any:
        if self.seat is None:
            return [outcome for outcome, _ in self._state.chance_outcomes()]
        return self._state.legal_actions()

    @property
    def chances(self) -> list[float]:
        return [chance for _, chance in self._state.chance_outcomes()]

    def after(self, action: Any) -> Simulator:
        return Simulator(self._rules, self._state.child(action), self._bots)

    def observe(self) -> SearchableView:
        state = self._state
        return SearchableView(self._rules, state, 0, state.current_player(), state.legal_actions())

    def rollout(self, seed: int) -> Any:
        """All in C++. Each bot's generator, and chance's, needs a seed of its own."""
        if not self._bots:
            for seat in range(self._rules.seats):
                self._bots.append(pyspiel.make_uniform_random_bot(seat, seed ^ (seat + 1)))
        return self._rules.scores(pyspiel.evaluate_bots(self._state.clone(), self._bots, seed))
