"""The cross-entropy method with a diagonal normal, and constraints held by Lagrange multipliers."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_ELITE_SHARE = 0.25
_MEAN_STEP = 0.75
_SPREAD_STEP = 0.7
_MULTIPLIER_STEP = 1.0


class CrossEntropy:
    def __init__(
        self, mean: Array, spread: Array, low: Array, high: Array, constraints: int
    ) -> None:
        self.mean, self.spread = mean, spread
        self.multipliers = np.zeros(constraints)
        self._low, self._high = low, high
        self._scales = np.zeros(1 + constraints)
        self._generator = np.random.RandomState(0)  # NumPy never changes this stream

    @property
    def centre(self) -> Array:
        return self.mean

    def ask(self, population: int) -> Array:
        """The mean, and then mirrored draws around it, which cancel some of the noise."""
        steps = self._generator.standard_normal((population // 2, len(self.mean)))
        draws = np.concatenate([np.zeros((1, len(self.mean))), steps, -steps])[:population]
        return np.asarray(np.clip(self.mean + self.spread * draws, self._low, self._high))

    def tell(self, points: Array, values: Array, violations: Array) -> None:
        """Move towards the best points. Each column of `violations` is above 0 if broken."""
        # Each column is in units of its first spread, so one step size suits any objective.
        table = np.column_stack([values, violations])
        self._scales = np.where(self._scales > 0, self._scales, table.std(axis=0))
        table = table / np.where(self._scales > 0, self._scales, 1.0)
        # The augmented Lagrangian for inequalities (Rockafellar, 1973).
        pressures = np.maximum(0, self.multipliers + _MULTIPLIER_STEP * table[:, 1:])
        merits = table[:, 0] - (pressures**2).sum(axis=1) / (2 * _MULTIPLIER_STEP)
        elite = np.argsort(-merits, kind="stable")[: max(2, round(_ELITE_SHARE * len(points)))]
        self.multipliers = np.maximum(
            0, self.multipliers + _MULTIPLIER_STEP * table[elite, 1:].mean(axis=0)
        )
        # Measured from the old mean, the spread stays wide while the mean is still travelling.
        spread = np.sqrt(((points[elite] - self.mean) ** 2).mean(axis=0))
        self.mean = self.mean + _MEAN_STEP * (points[elite].mean(axis=0) - self.mean)
        self.spread = self.spread + _SPREAD_STEP * (spread - self.spread)
