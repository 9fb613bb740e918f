"""Values for games that are too long to roll out at every move: linear in a position's features.

They are fitted once, to rollouts from the start, by LSTD(λ) (Boyan, 2002).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.hosts.stated import drawn
from arena.play.choosers import Chooser
from arena.play.valuers import LONGEST_ROLLOUT, Scores, chances_in

_MOST_FEATURES = 1_500
_TRACE, _RIDGE = 0.8, 3.0


class Fitted:
    values_chance = True
    is_exact = False

    def __init__(self, weights: NDArray[Any], by_outcome: bool) -> None:
        self._weights, self._by_outcome = weights, by_outcome

    def effort(self, origin: Any, count: int) -> int:
        return 1

    def values(self, positions: Sequence[Any], effort: int) -> list[Scores]:
        values = np.array([each.scores for each in positions], float)
        if open_ := [at for at, each in enumerate(positions) if each.end is None]:
            values[open_] += _features([positions[at] for at in open_]) @ self._weights
        return list((values.clip(0, 1) if self._by_outcome else values).tolist())


def fitted_to_rollouts(
    start: Any, choosers: Sequence[Chooser], steps: int, by_outcome: bool, beat: Callable[[], None]
) -> Fitted | None:
    """None for a simulator that has no features, or too many."""
    if (
        not hasattr(start, "features")
        or not 1 < (size := _features([start]).size) <= _MOST_FEATURES
    ):
        return None
    left, right, random = _RIDGE * np.eye(size), np.zeros((size, len(choosers))), Random(0)
    while steps > 0:
        path = _rollout(start, choosers, random)
        own, gains = _features(path[:-1]), np.diff([each.scores for each in path], axis=0)
        traces = own.copy()
        for at in range(1, len(traces)):
            traces[at] += _TRACE * traces[at - 1]
        left += traces.T @ -np.diff(own, axis=0, append=0)
        right += traces.T @ gains
        steps -= len(path)
        beat()
    return Fitted(np.linalg.solve(left, right), by_outcome)


def _features(positions: Sequence[Any]) -> NDArray[np.float64]:
    own = np.array([each.features() for each in positions], float)
    return np.column_stack([own, np.ones(len(own))])


def _rollout(start: Any, choosers: Sequence[Chooser], random: Random) -> list[Any]:
    path = [start]
    while path[-1].end is None and len(path) < LONGEST_ROLLOUT:
        path.append(path[-1].after(drawn(chances_in(path[-1], choosers), random.random())))
    return path
