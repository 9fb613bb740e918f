"""A user's Python policy in a process of its own, where it cannot disturb another seat."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from arena.play.faults import fault_of
from arena.play.guard import Channel, Guard
from arena.play.inputs import Input
from arena.play.pulse import RUNNING
from arena.play.records import RuleBroken
from arena.plugin.budget import Budget, Seat
from arena.plugin.members import PolicyMembers
from arena.plugin.program import kill_with_descendants
from arena.specs.recipe import Recipe

if TYPE_CHECKING:
    from arena.specs.build import Built

# Rules that change during a game are a live view of it, which a copy would not follow.
_MOVES_WITH_RULES_CHECKED = 200
_ANSWER, _FAULT, _UNSENDABLE = range(3)


class CannotCross(Exception):
    """What this game shows a policy, or takes from it, cannot be sent between processes."""


class _Declared(Struct):
    reads_hidden: bool
    metered: bool | None
    work_slack: int | None
    wants_ending: bool
    acts_alone: bool
    batch_size: int | None


class SeatProcess:
    """The worker's side."""

    def __init__(
        self, guard: Guard, pulse: memoryview, recipe: Recipe, game: Recipe, seat: int
    ) -> None:
        self._child, self._pulse, self._own_pid = guard.spawn(serve_seat), pulse, os.getpid()
        self._rules: tuple[Any, bytes] | None = None
        self._checks_left = _MOVES_WITH_RULES_CHECKED
        self._declared: _Declared = self._call("build", recipe, game, seat)

    def policy(self) -> tuple[Any, PolicyMembers, bool]:
        """Its `act`, if it has one; its members; and whether it reads hidden state."""
        declared = self._declared
        members = PolicyMembers(
            reset=self._reset,
            game_ended=self._game_ended if declared.wants_ending else None,
            metered=declared.metered,
            work_slack=declared.work_slack,
            act_batch=functools.partial(self._act, "act_batch") if declared.batch_size else None,
            batch_size=declared.batch_size or 1,
        )
        act = functools.partial(self._act, "act") if declared.acts_alone else None
        return act, members, declared.reads_hidden

    def used(self) -> tuple[list[Input], list[str]]:
        """Its unlisted files, and its libraries."""
        used: tuple[list[Input], list[str]] = self._call("used")
        return used

    def close(self) -> None:
        self._child.close()

    def kill(self) -> None:
        """For one that may never answer again."""
        kill_with_descendants(self._child.pid)

    def _reset(self, seat: Seat) -> None:
        watched = self._checks_left > 0 and seat.rules is not None
        self._rules = (seat.rules, _pickled(seat.rules)) if watched else None
        self._call("reset", seat)

    def _act(self, method: str, observation: Any, budget: Budget) -> Any:
        if self._rules and self._checks_left > 0:
            self._checks_left -= 1
            if _pickled(self._rules[0]) != self._rules[1]:
                raise CannotCross
        action, budget.spent, budget.notes = self._call("choose", method, observation, budget)
        return action

    def _game_ended(self, end: str, scores: tuple[float, ...]) -> None:
        self._call("game_ended", end, scores)

    def _call(self, *request: object) -> Any:
        message = _pickled(request)
        self._pulse[RUNNING] = self._child.pid
        reply = self._child.ask(message)
        self._pulse[RUNNING] = self._own_pid
        try:
            status, value = pickle.loads(reply)
        except Exception:
            raise CannotCross from None
        if status == _ANSWER:
            return value
        raise (
            RuleBroken(value.kind, value.message, value.detail) if status == _FAULT else CannotCross
        )


def _pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except Exception:
        raise CannotCross from None


class _Occupant:
    """The policy's side. Its methods are the requests."""

    def __init__(self, pulse: memoryview) -> None:
        from arena.play.component_cache import ComponentCache  # which imports this module

        self.components = ComponentCache(pulse)

    def build(self, recipe: Recipe, game: Recipe, seat: int) -> _Declared:
        self.components.watch.admit(game)  # whose classes come with its observations
        self._recipe = recipe
        self._built: Built = self.components.get(recipe, seat)
        members = self._built.policy
        return _Declared(
            reads_hidden=self._built.traits.reads_hidden,
            metered=self._built.traits.metered,
            work_slack=members.work_slack,
            wants_ending=callable(members.game_ended),
            acts_alone=callable(getattr(self._built.component, "act", None)),
            batch_size=self._built.traits.batch_size,
        )

    def reset(self, seat: Seat) -> None:
        self.components.watch.assign(seat.index, self._recipe.fingerprint)
        self._built.component.reset(seat)

    def choose(self, method: str, observation: Any, budget: Budget) -> Any:
        action = getattr(self._built.component, method)(observation, budget)
        return action, budget.spent, budget.notes

    def game_ended(self, end: str, scores: tuple[float, ...]) -> None:
        self._built.component.game_ended(end, scores)

    def used(self) -> tuple[list[Input], list[str]]:
        return self.components.watch.inputs(self._recipe), self.components.watch.libraries()


def serve_seat(channel: Channel, pulse: memoryview) -> None:
    occupant = _Occupant(pulse)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            channel.send(_reply(occupant, pulse, channel.receive()))
    occupant.components.close()


def _reply(occupant: _Occupant, pulse: memoryview, message: bytes) -> bytes:
    try:
        name, *arguments = pickle.loads(message)
    except Exception:
        return pickle.dumps((_UNSENDABLE, None))
    try:
        answer = getattr(occupant, name)(*arguments)
    except BaseException as error:
        return pickle.dumps((_FAULT, fault_of(pulse, error)))
    try:
        return _pickled((_ANSWER, answer))
    except CannotCross:
        return pickle.dumps((_UNSENDABLE, None))
