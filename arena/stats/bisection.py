"""Finds one step down in a row of versions, from noisy comparisons with the first.

It keeps a posterior over where the step lies and how large it is, and always tests at its median
(Horstein, 1963). No result rules anything out, so a wrong turn costs only further tests.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_FIRST_SEEDS = 32
_FEWEST_SEEDS = 8
_CLEAR, _SUGGESTIVE = 3.5, 1.645  # standard errors between the ends
_ERRORS_A_TEST = 1.6  # the loss, in standard errors of one test of the search
_ERRORS_TO_CONFIRM = 4.5
_UNSEEN_RANGES = 5  # A bound gives up about three ranges over its seeds, for what it has not seen.
_SURE = 0.99
_MOST_TESTS = 60
_SIZES = np.geomspace(0.25, 2, 13)  # of the step, as multiples of the first estimate


class Test(NamedTuple):
    version: int
    seeds: int


@dataclass(frozen=True)
class _Result:
    version: int
    mean: float
    variance: float
    count: int


class Bisection:
    """Version 0 is good, and the last is bad. No test has more than `most_seeds`."""

    def __init__(self, versions: int, most_seeds: int) -> None:
        self._last, self._most = versions - 1, most_seeds
        self._results: list[_Result] = []
        self._ends = self._asked = 0  # results and seeds, of the last version at the start
        self.skipped: set[int] = set()

    def ask(self) -> Test | None:
        """None once the search is over."""
        if (
            self._ends == len(self._results)
            and abs(self._errors()) < _CLEAR
            and self._asked < self._most
        ):
            return Test(self._last, min(max(self._asked, _FIRST_SEEDS), self._most - self._asked))
        if not self.has_loss or len(self._results) - self._ends >= _MOST_TESTS:
            return None
        steps = self._steps()
        if max(steps.values()) >= _SURE:
            return None
        versions, reached = list(steps)[:-1], np.cumsum(list(steps.values()))[:-1]
        version = versions[int(abs(reached - 0.5).argmin())]
        return Test(version, self._seeds_for(_ERRORS_A_TEST, _FEWEST_SEEDS))

    def tell(self, test: Test, mean: float, deviation: float, count: int) -> None:
        """Of its differences from version 0. `count` is of the seeds that gave new games."""
        if test.version == self._last:
            self._ends, self._asked = self._ends + 1, self._asked + test.seeds
        self._results.append(_Result(test.version, mean, deviation**2, count))

    @property
    def has_loss(self) -> bool:
        return self._errors() >= _SUGGESTIVE

    @property
    def loss(self) -> tuple[float, float]:
        """Between the ends, with its standard error."""
        ends = self._results[: self._ends]
        count = sum(each.count for each in ends)
        return -sum(it.mean * it.count for it in ends) / count, self._deviation() / math.sqrt(count)

    def step(self) -> tuple[int, int]:
        """The last good version and the first bad one, with only skipped ones between."""
        steps = self._steps()
        after = max(steps, key=steps.__getitem__)
        return max(it for it in (0, *steps) if it < after), after

    def seeds_to_confirm(self, width: float) -> int:
        """`width` is of the range of a difference."""
        unseen = math.ceil(_UNSEEN_RANGES * width / self._size())
        return min(self._seeds_for(_ERRORS_TO_CONFIRM, _FIRST_SEEDS) + unseen, self._most)

    def _errors(self) -> float:
        if not self._ends:
            return 0.0
        loss, error = self.loss
        return loss / error if error else 0.0

    def _deviation(self) -> float:
        """Games that never vary have none, and are given a little so that nothing is certain."""
        ends = self._results[: self._ends]
        variance = sum(it.variance * it.count for it in ends) / sum(it.count for it in ends)
        return max(math.sqrt(variance), max(abs(each.mean) for each in ends) / 4)

    def _seeds_for(self, errors: float, fewest: int) -> int:
        seeds = math.ceil((errors * self._deviation() / self._size()) ** 2)
        return min(max(seeds, fewest), self._most)

    def _size(self) -> float:
        """The first estimate is too large, having been stopped at; the later tests correct it."""
        return float(self._posterior().sum(axis=0) @ _SIZES * self.loss[0])

    def _posterior(self) -> np.ndarray:
        """By the first bad version, from 1, and by the size of the step."""
        first_bad, sizes = np.arange(1, self._last + 1)[:, None], _SIZES * self.loss[0]
        logs, least = np.zeros((self._last, len(_SIZES))), self._deviation() ** 2
        for each in self._results:
            expected = -sizes * (each.version >= first_bad)
            logs -= each.count * (each.mean - expected) ** 2 / (2 * max(each.variance, least))
        weights = np.exp(logs - logs.max())
        return np.asarray(weights / weights.sum())

    def _steps(self) -> dict[int, float]:
        """For each version that can play, the chance that it is the first such to be bad."""
        found, held = {}, 0.0
        for version, chance in enumerate(self._posterior().sum(axis=1).tolist(), 1):
            held += chance
            if version not in self.skipped:
                found[version], held = held, 0.0
        return found
