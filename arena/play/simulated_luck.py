"""The luck of any game that has a simulator: AIVAT (Burch and others, 2018) without its imaginary
observations.

A move's luck is the value of the position that it led to, less the mean value of all that it could
have led to, by chance and by the choices of policies that state their probabilities. Whatever is
decided about a move is decided before its result is looked at, so its luck has mean zero.
"""

from __future__ import annotations

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

from arena.hosts.build import Built
from arena.hosts.faults import RuleBroken
from arena.hosts.plain import as_offered
from arena.hosts.stated import drawn
from arena.play.choosers import UNIFORM, Asked, Chooser
from arena.play.luck_model import LuckModel
from arena.play.records import BAD_ANSWERS, Record
from arena.play.simulators import (
    Branch,
    is_chance,
    is_comparable,
    sampled,
    settled,
    simulator_of,
)
from arena.play.valuers import Exact, RolledOut, Scores, Valuer, is_small, mean_of
from arena.plugin.budget import stream_of

_MOST_OUTCOMES, _SAMPLED_OUTCOMES = 64, 32
_MOST_KEPT = 50_000
_GAMES_ASKED_AGAIN = 32
_FIGURES = 12  # so that what is only rounding is no luck at all
Expectation = tuple[Scores, int] | None  # with the effort that it took; None if there is no luck


class SimulatedLuck:
    """For one lineup. `sides` are by seat, with None for one that states no probabilities."""

    def __init__(self, model: LuckModel, sides: Sequence[Built | None]) -> None:
        self._model, self._root, self._kept = model, model.root, dict[object, Expectation]()
        self._games = 0
        self._sides = [it and (UNIFORM if it.recipe.bundled else model.asked()) for it in sides]

    def take_up(self, sides: Sequence[Built | None]) -> None:
        for chooser, built in zip(self._sides, sides, strict=True):
            if isinstance(chooser, Asked) and built:
                chooser.take_up(built.component)

    def terms(self, record: Record) -> Iterator[Scores]:
        """Each seat's luck: in the deal, and then in each move."""
        random = Random(f"luck {record.seed}")
        streams = [Random(stream_of(record.seed, seat)) for seat in range(len(self._sides))]
        # A stand-in makes the rest of the moves of a seat that is out.
        left = [it.turns - (it.forfeit in BAD_ANSWERS) for it in record.seats]
        turns: dict[int, list[Any]] = defaultdict(list)
        with contextlib.closing(self._model.game.start(record.seed)) as episode:
            here = simulator_of(episode)
            valuer = self._valuer_for(self._root or here)
            if self._root:
                yield self._luck(valuer, self._root, {}, here, random)
            for move in record.decoded_actions():
                actions: dict[int, Any] = episode.actions_of(move)
                for seat in (it for it in actions if self._sides[it] and left[it] > 0):
                    left[seat] -= 1
                    actions[seat] = _Drawn(actions[seat], streams[seat].random())
                for position in self._drawn_at(here, actions):
                    turns[position.seat].append(position)
                episode.replay(move)
                yield self._luck(valuer, here, actions, here := simulator_of(episode), random)
        self._games += 1
        for seat, own in turns.items() if self._games <= _GAMES_ASKED_AGAIN else ():
            chooser, stream = self._sides[seat], stream_of(record.seed, seat)
            if isinstance(chooser, Asked) and not chooser.is_steady(
                own, self._model.seat(seat, stream)
            ):
                raise _unsteady(seat)

    def _luck(
        self, valuer: Valuer, before: Any, actions: Mapping[int, Any], after: Any, random: Random
    ) -> Scores:
        key, fixed = None, {at: it for at, it in actions.items() if not isinstance(it, _Drawn)}
        if valuer is self._whole_tree and is_comparable(before):
            key = before, repr(fixed)
        if key is None or key not in self._kept:
            expected = self._expectation(valuer, before, actions, fixed, random)
            if key and len(self._kept) < _MOST_KEPT:
                self._kept[key] = expected
        else:
            expected = self._kept[key]
        if expected is None:
            return ()
        [value] = valuer.values([after], expected[1])
        return [round(it - mean, _FIGURES) for it, mean in zip(value, expected[0], strict=True)]

    def _expectation(
        self,
        valuer: Valuer,
        before: Any,
        actions: Mapping[int, Any],
        fixed: Mapping[int, Any],
        random: Random,
    ) -> Expectation:
        """Over the choices and chance, if it can afford that; or else over chance alone."""
        played = {at: it.action if isinstance(it, _Drawn) else it for at, it in actions.items()}
        possible = self._branches(before, len(played), fixed)
        if valuer.is_exact:
            has_luck = possible[1:] or is_chance(possible[0][1])
            return (_mean_value(valuer, possible, 1), 1) if has_luck else None
        chosen = self._branches(before, len(played), played) if possible[1:] else possible
        if valuer.values_chance and possible[1:]:  # The choices, and then chance, each have luck.
            usual, own = (_mean_value(valuer, it, 1) for it in (possible, chosen))
            mean = _mean_value(valuer, _outcomes(valuer, before, chosen, random), 1)
            return [it + one - other for it, one, other in zip(mean, usual, own, strict=True)], 1
        for branches in [possible, chosen] if possible[1:] else [chosen]:
            places = _outcomes(valuer, before, branches, random)
            if places[1:] and (effort := valuer.effort(before, len(places))):
                return _mean_value(valuer, places, effort), effort
        return None

    def _branches(self, position: Any, seats: int, given: Mapping[int, Any]) -> list[Branch]:
        """Seats that move at once take turns in a simulator."""
        branches = [(1.0, position)]
        for _ in range(seats):
            first = branches[0][1]
            if first.seat in given:
                chances = [(as_offered(given[first.seat], first), 1.0)]
            else:
                chances = (self._sides[first.seat] or UNIFORM).chances(first)
            branches = [(w * p, it.after(action)) for w, it in branches for action, p in chances]
        return branches

    def _drawn_at(self, position: Any, actions: Mapping[int, Any]) -> Iterator[Any]:
        """Where Arena drew a policy's action in this move. Each draw must come out as it did."""
        for turn in range(len(actions)):
            own, chooser = actions[position.seat], self._sides[position.seat]
            action = as_offered(own.action if isinstance(own, _Drawn) else own, position)
            if isinstance(own, _Drawn) and isinstance(chooser, Asked):
                if drawn(chooser.chances(position), own.point) != action:
                    raise _unsteady(position.seat)
                yield position
            position = position.after(action) if turn + 1 < len(actions) else position

    def _valuer_for(self, start: Any) -> Valuer:
        model = self._model
        if model.evaluated:
            return model.evaluated
        if self._whole_tree and (self._root or start == model.usual_start):
            return self._whole_tree
        if not self._root and is_small(start, model.steps // 4):
            return Exact(self._choosers)
        return model.fitted or self._rolled_out

    @functools.cached_property
    def _choosers(self) -> list[Chooser]:
        """A side that states nothing is taken to play as one that does."""
        if self._model.guide:
            return [self._model.guide] * len(self._sides)
        likeness = next((each for each in self._sides if isinstance(each, Asked)), UNIFORM)
        return [each or likeness for each in self._sides]

    @functools.cached_property
    def _whole_tree(self) -> Exact | None:
        return Exact(self._choosers) if self._model.has_small_tree else None

    @functools.cached_property
    def _rolled_out(self) -> RolledOut:
        return RolledOut(self._choosers, self._model.steps)


class _Drawn:
    """An action that Arena drew for a policy, by this number of its stream."""

    def __init__(self, action: Any, point: float) -> None:
        self.action, self.point = action, point


def _outcomes(valuer: Valuer, before: Any, branches: list[Branch], random: Random) -> list[Branch]:
    """Those that are too many to list are sampled, if they follow one branch."""
    places = settled(branches, _MOST_OUTCOMES)
    if not (places or branches[1:]) and valuer.effort(before, _SAMPLED_OUTCOMES):
        return sampled(branches[0][1], _SAMPLED_OUTCOMES, random)
    return places or []


def _mean_value(valuer: Valuer, places: list[Branch], effort: int) -> Scores:
    weights, positions = zip(*places, strict=True)
    return mean_of(weights, valuer.values(positions, effort))


def _unsteady(seat: int) -> RuleBroken:
    return RuleBroken(
        "illegal",
        f"cannot measure luck, since the policy in seat {seat} now gives other probabilities than"
        " it played by. They must depend on the observation alone; and a simulator's observe() and"
        " knowledge() must tell apart all that the episode shows",
    )
