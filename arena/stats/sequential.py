"""Sequential probability ratio tests, fed one block at a time in cohort order."""

import math
from typing import Literal

from msgspec import Struct

from arena.errors import InputError
from arena.stats.elo import Counts, check_bounds, llr_of

MIN_PAIRS = 32  # for scores: before that, the variance is too poorly known
ERROR_RATE = 0.05  # alpha and beta, unless they are given

_WIDEST = 1e100  # whose square is still a float


class Sprt(Struct, frozen=True, omit_defaults=True):
    """H0 against H1: a mean difference in points, or in Elo."""

    bounds: tuple[float, float]
    model: Literal["points", "logistic", "normalized"]
    alpha: float
    beta: float

    def check(self, games: int = 2) -> None:
        """`games` are those of a block."""
        low, high = self.bounds
        if not (-_WIDEST < low < high < _WIDEST and high - low > 1 / _WIDEST):
            raise InputError(
                f"The test needs H0 below H1, both of ordinary size, not {low:g},{high:g}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError("alpha and beta are error rates: each must lie between 0 and 0.5.")
        if self.model != "points":
            check_bounds(self.bounds, self.model, games)

    @property
    def thresholds(self) -> tuple[float, float]:
        """Wald's. Skewed scores overshoot the nominal rates, so that test is designed for half."""
        share = 0.5 if self.model == "points" else 1.0
        alpha, beta = self.alpha * share, self.beta * share
        return math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)

    def decide(self, llr: float) -> bool | None:
        """True accepts H1, False accepts H0, and None plays on."""
        low, high = self.thresholds
        return True if llr >= high else False if llr <= low else None

    def __str__(self) -> str:
        unit = "points" if self.model == "points" else f"{self.model} Elo"
        rates = f"alpha={self.alpha:g}, beta={self.beta:g}"
        return f"sprt({self.bounds[0]:g}, {self.bounds[1]:g} {unit}, {rates})"


class SequentialTest:
    def __init__(self, sprt: Sprt, games: int = 2) -> None:
        self.sprt = sprt
        self.llr = 0.0
        self.decision: bool | None = None
        self._count = 0
        self._mean = self._squares = 0.0
        self._counts = Counts.of_blocks(games)

    def add(self, difference: float) -> None:
        """Take the next block's difference in score: from -1 to 1 for a test in Elo."""
        self._count += 1
        if self.sprt.model == "points":
            self.llr = self._log_gsprt(difference)
            if self._count < MIN_PAIRS:
                return
        else:
            self._counts.add(difference)
            self.llr = llr_of(self._counts, self.sprt.bounds, self.sprt.model)
        self.decision = self.sprt.decide(self.llr)

    def _log_gsprt(self, difference: float) -> float:
        """The normal likelihood ratio, with the variance fitted under each hypothesis."""
        step = difference - self._mean  # Welford's update
        self._mean += step / self._count
        self._squares += step * (difference - self._mean)
        low, high = self.sprt.bounds
        variance = max(self._squares / self._count, 1e-12 * (high - low) ** 2)
        null, alternative = (variance + (self._mean - bound) ** 2 for bound in (low, high))
        return self._count / 2 * math.log(null / alternative)
