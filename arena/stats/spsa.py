"""Simultaneous perturbation stochastic approximation (Spall, 1992), with several pairs a step."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# Spall's exponents, for the decay of the step and of the perturbation.
_STEP_DECAY, _PERTURBATION_DECAY = 0.602, 0.101
_FIRST_STEP = 0.6  # in spreads, for a gradient that explains all of the differences
_FIRST_PERTURBATION = 0.6


class Spsa:
    """Differences count in units of their own size, so one step suits any game and objective."""

    def __init__(self, mean: Array, spread: Array, low: Array, high: Array, steps: int) -> None:
        self._points, self._spread, self._low, self._high = [mean], spread, low, high
        self._steady = max(
            1.0, steps / 10
        )  # which keeps the first steps from being far the largest
        self._sizes: list[float] = []
        self.multipliers = np.zeros(0)
        self._generator = np.random.RandomState(0)  # NumPy never changes this stream

    @property
    def centre(self) -> Array:
        return self._points[-1]

    @property
    def mean(self) -> Array:
        """The average of the later half of the path, which is steadier than its end."""
        return np.asarray(np.mean(self._points[len(self._points) // 2 :], axis=0))

    def ask(self, population: int) -> Array:
        """Pairs of points, one after another, that differ in every number."""
        signs = 2 * self._generator.randint(2, size=(population // 2, len(self._spread))) - 1
        size = _FIRST_PERTURBATION / len(self._points) ** _PERTURBATION_DECAY
        steps = np.stack([signs, -signs], axis=1).reshape(-1, len(self._spread))
        points = self._points[-1] + size * self._spread * steps
        return np.asarray(np.clip(points, self._low, self._high))

    def tell(self, points: Array, values: Array, violations: Array) -> None:
        """Any of the pairs, each whole. It takes no constraints."""
        gains, signs = values[0::2] - values[1::2], np.sign(points[0::2] - points[1::2])
        self._sizes.append(float(np.mean(gains**2)))
        scale = np.sqrt(np.mean(self._sizes[len(self._sizes) // 2 :])) or 1.0
        slowing = (self._steady / (self._steady + len(self._points) - 1)) ** _STEP_DECAY
        step = _FIRST_STEP * slowing * self._spread * (gains @ signs) / len(gains) / scale
        self._points.append(np.clip(self._points[-1] + step, self._low, self._high))
