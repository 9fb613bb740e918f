"""What a luck model has worked out about a game, whoever plays it."""

from __future__ import annotations

import contextlib
import functools

from arena.hosts.build import Built
from arena.hosts.pulse import WAITS
from arena.hosts.rollouts import Rollouts
from arena.play.choosers import UNIFORM, Asked, Chooser
from arena.play.episode import LiveGame
from arena.play.records import Limits
from arena.play.simulators import is_comparable, root_of, simulator_of
from arena.play.valuers import Evaluated, RolledOut, Valuer, is_small
from arena.plugin.budget import Seat

_USUAL_STEPS, _MOST_STEPS, _STEPS_A_MILLISECOND = 3_000, 300_000, 50
_LARGEST_TREE = 50_000
_TYPICAL_OUTCOMES, _ENOUGH_ROLLOUTS = 6, 16
_MOVES_TO_FIT = 12  # Fitting takes as many steps as so many moves may.


class LuckModel:
    """The bundled `rollouts`, or a user's evaluator."""

    def __init__(self, game: LiveGame, model: Built, steps: int, pulse: memoryview) -> None:
        self.root, self._pulse = root_of(game), pulse
        with contextlib.closing(game.start(0)) as episode:
            self._rules, self.usual_start = episode.rules(), self.root or simulator_of(episode)
        own = model.parts[-1][1]
        self._settings = own if isinstance(own, Rollouts) else None
        self.steps = (self._settings and self._settings.steps) or steps
        self.guide = self.asked() if self._settings and self._settings.policy else None
        self.evaluated: Evaluated | None = None
        self.take_up(game, model)

    def take_up(self, game: LiveGame, model: Built) -> None:
        """The instances that there now are. What it has learnt of their fingerprints stands."""
        self.game = game
        if self.guide:
            self.guide.take_up(model.parts[-1][1].policy)
        elif not self._settings:
            hidden = model.traits.reads_hidden
            self.evaluated = Evaluated(model.component, game, hidden, self.usual_start)

    def asked(self) -> Asked:
        return Asked(self._pulse, self.seat)

    @functools.cached_property
    def has_small_tree(self) -> bool:
        """A larger one will do if its positions can be told apart, and so kept."""
        most = _LARGEST_TREE if is_comparable(self.usual_start) else self.steps // 4
        return bool(self._settings) and is_small(self.usual_start, most)

    @property
    def is_exact(self) -> bool:
        """Whether no luck is left in a game whose sides all state their probabilities."""
        return self.has_small_tree and self.root is not None and not self.guide

    @functools.cached_property
    def fitted(self) -> Valuer | None:
        """None if it can afford rollouts enough from the first move on."""
        choosers: list[Chooser] = [self.guide or UNIFORM] * self.game.seats
        rolled_out = RolledOut(choosers, self.steps)
        if rolled_out.effort(self.usual_start, _TYPICAL_OUTCOMES) >= _ENOUGH_ROLLOUTS:
            return None
        from arena.play.fitted_values import fitted_to_rollouts  # which loads NumPy

        steps, by_outcome = _MOVES_TO_FIT * self.steps, self.game.by_outcome
        return fitted_to_rollouts(self.usual_start, choosers, steps, by_outcome, self._beat)

    def _beat(self) -> None:
        self._pulse[WAITS] += 1

    def seat(self, index: int, stream: int = 0) -> Seat:
        scoring = "outcome" if self.game.by_outcome else "points"
        seats, rules = self.game.seats, self._rules
        return Seat(index=index, stream=stream, rules=rules, scoring=scoring, seats=seats)


def steps_under(limits: Limits) -> int:
    """More where the sides may think for longer. No clock is read, so luck repeats anywhere."""
    base, increment = limits.clock or (0, 0)
    milliseconds = limits.time_ms or 1000 * (base / 40 + increment)
    steps = limits.work or int(_STEPS_A_MILLISECOND * milliseconds)
    return min(max(steps, _USUAL_STEPS), _MOST_STEPS)
