"""The phase-horizon leaves of keshavsaharia/drop7-bench. Compiled."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, Final, final

from librt.vecs import vec
from mypy_extensions import u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import Leaf
from arena.drop7.position import Position, unpack
from builtin_policies.evaluators.fair import FEATURES
from builtin_policies.evaluators.phase_features import PHASE_FEATURES, PhaseFeatures

# The weights of the first 13 features of the fair leaf.
COMBINED: Final = [180, -10, -620, -220, -18, -90, 140, 360, 100, 40, -550, -750, -120]
# The weights of PHASE_FEATURES.
WEIGHT_SETS: Final = {
    "default": [-120, -100, -25, -35, -900, -120, -180, 220, 300, 600, 300, 220, 0],
    "release_double": [-120, -100, -25, -35, -900, -120, -180, 220, 300, 600, 600, 440, 0],
    "safety": [-240, -200, -50, -70, -1800, -120, -180, 220, 300, 600, 600, 440, 1200],
}


def _weighted(total: float, weights: vec[float], values: vec[float]) -> float:
    for feature in range(len(weights)):
        total += weights[feature] * values[feature]
    return total


@final
class Phase(Leaf):
    """The residual, a weighted sum of the phase features, on a base of fair features or on none."""

    symmetric: ClassVar[bool] = True
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self, base: list[int], weight_set: str, changes: Mapping[str, float]) -> None:
        weights = zip(PHASE_FEATURES, WEIGHT_SETS[weight_set], strict=True)
        self._weights: Final = vec[float]([changes.get(name, float(w)) for name, w in weights])
        self._base_weights: Final = vec[float]([float(weight) for weight in base])
        # The reference adds up this set in another order, and the last bit settles ties.
        self._one_sum = weight_set == "safety"
        self._features: Final = PhaseFeatures()
        self._base = 0.0

    def load(self, board: Board, rise: u64) -> None:
        self._features.measure(board, rise)
        self._base = _weighted(0.0, self._base_weights, self._features.fair.values)

    def value_with(self, disc: u64) -> float:
        features = self._features
        features.drop(disc)
        if self._one_sum:
            return _weighted(self._base, self._weights, features.values)
        return self._base + _weighted(0.0, self._weights, features.values)

    def features(self, position: Position) -> dict[str, float]:
        """Each feature by name, before weighting."""
        board, disc, rise = unpack(position)
        self.load(board, rise)
        self._features.drop(disc)
        base = {
            FEATURES[at]: self._features.fair.values[at] for at in range(len(self._base_weights))
        }
        return base | dict(zip(PHASE_FEATURES, [*self._features.values], strict=True))
