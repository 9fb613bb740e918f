"""Sequential probability ratio tests, fed one block at a time in cohort order."""

import math
from collections import Counter
from typing import Literal

from msgspec import Struct

from arena.errors import InputError
from arena.stats.betting import Bet
from arena.stats.elo import Counts, check_bounds, lead_of, llr_of
from arena.stats.rare import Range
from arena.stats.ties import mostly_tied

MIN_PAIRS = 32  # for scores: before that, the variance is too poorly known
ERROR_RATE = 0.05  # alpha and beta, unless they are given

TestMethod = Literal["normal", "betting", "multinomial"]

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
        """Wald's. The older methods' normal test of points was designed for half the rates."""
        share = 0.5 if self.model == "points" else 1.0
        alpha, beta = self.alpha * share, self.beta * share
        return math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)

    def __str__(self) -> str:
        unit = "points" if self.model == "points" else f"{self.model} Elo"
        rates = f"alpha={self.alpha:g}, beta={self.beta:g}"
        return f"sprt({self.bounds[0]:g}, {self.bounds[1]:g} {unit}, {rates})"


class SequentialTest:
    """`method` is what now decides: `multinomial` for Elo, and else `normal` or `betting`.

    `score_range` limits each side's score. Without it, the range from zero to the scores so far
    stands in. A test of points bets: in `version` 1 it never did, and in 2 if most blocks tied.
    So does one of Elo whose scores are `adjusted`, and so are no longer wins, draws and losses.
    """

    def __init__(
        self,
        sprt: Sprt,
        games: int = 2,
        score_range: Range | None = None,
        version: int = 3,
        adjusted: bool = False,
    ) -> None:
        self.sprt = sprt
        self._by_points = sprt.model == "points" or adjusted
        self.method: TestMethod = "normal" if self._by_points else "multinomial"
        self.llr, self.thresholds = 0.0, sprt.thresholds
        self.decision: bool | None = None
        self._count = 0
        self._mean = self._squares = 0.0
        self._counts = Counts.of_blocks(games)
        self._low, self._high = score_range or (0.0, 0.0)
        self._version = version
        self._occurrences: Counter[float] = Counter()
        self._ties = 0
        low, high = sprt.bounds if sprt.model == "points" else map(lead_of, sprt.bounds)
        self._above_null, self._below_other = Bet(low, high - low), Bet(-high, high - low)

    def add(self, candidate: float, baseline: float) -> None:
        """Take the two sides' outcomes in the next block."""
        if self.sprt.model == "points" or self._by_points:
            self._add_points(candidate, baseline)
        else:
            self._counts.add(candidate - baseline)
            self.llr = llr_of(self._counts, self.sprt.bounds, self.sprt.model)
        too_soon = self._by_points and self._count < MIN_PAIRS
        self.decision = None if too_soon else decide(self.llr, self.thresholds)

    def _add_points(self, candidate: float, baseline: float) -> None:
        difference = candidate - baseline
        self._bet_on(difference)
        self._low, self._high = (
            min(self._low, candidate, baseline),
            max(self._high, candidate, baseline),
        )
        self._count += 1
        step = difference - self._mean  # Welford's update
        self._mean += step / self._count
        self._squares += step * (difference - self._mean)
        if self._version > 2 or (self._version == 2 and mostly_tied(self._ties, self._count)):
            up, down = self._above_null.log_wealth, self._below_other.log_wealth
            self.method, self.llr = "betting", max(up, 0.0) - max(down, 0.0)
            self.thresholds = math.log(self.sprt.beta), -math.log(self.sprt.alpha)
        else:
            self.method, self.llr = "normal", self._log_gsprt()
            self.thresholds = self.sprt.thresholds

    def _bet_on(self, difference: float) -> None:
        width = self._high - self._low
        if self._version == 2:
            rounded = round(difference / (self.sprt.bounds[1] - self.sprt.bounds[0]), 9)
            self._occurrences[rounded] += 1
            self._ties = max(self._ties, self._occurrences[rounded])
        if width:
            # One imagined block at half the range keeps the first stakes small.
            variance = (self._squares + width**2 / 4) / (self._count + 1)
            self._above_null.settle(difference, variance, -width)
            self._below_other.settle(-difference, variance, -width)

    def _log_gsprt(self) -> float:
        """The normal likelihood ratio, with the variance fitted under each hypothesis."""
        low, high = self.sprt.bounds
        variance = max(self._squares / self._count, 1e-12 * (high - low) ** 2)
        null, alternative = (variance + (self._mean - bound) ** 2 for bound in (low, high))
        return self._count / 2 * math.log(null / alternative)


def decide(llr: float, thresholds: tuple[float, float]) -> bool | None:
    """True accepts H1, False accepts H0, and None plays on."""
    return True if llr >= thresholds[1] else False if llr <= thresholds[0] else None
