"""Elo figures and log-likelihood ratios from counts of outcomes.

The mathematics is that of Michel Van den Bergh's notes on the multinomial maximum likelihood and on
normalized Elo, as Fishtest applies it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError
from arena.stats import lazy_scipy as scipy

Model = Literal["logistic", "normalized"]
ELO_LIMITS: dict[Model, float] = {"logistic": 1000.0, "normalized": 225.0}
_EMPTY_BIN = 0.001
_Z = NormalDist().inv_cdf(0.975)
_NELO = 800 / math.log(10)
_ROUNDS = 10
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

_Bins = list[tuple[float, float]]  # each bin's share, and its score


class Elo(Struct, frozen=True):
    """Fixed-sample figures. With fewer than two bins occupied, only `score` can be estimated."""

    score: float
    elo: float | None = None
    elo_lower: float | None = None
    elo_upper: float | None = None
    elo95: float | None = None
    los: float | None = None
    nelo: float | None = None
    nelo95: float | None = None


@dataclass(frozen=True)
class Counts:
    """How many observations, of so many `games` each, had each score a game, from 0 to 1."""

    by_score: dict[float, int]
    games: int

    @classmethod
    def of(cls, counts: Sequence[int]) -> Self:
        """Worst first: losses, draws and wins; or pairs worth 0, 0.5, 1, 1.5 and 2 points."""
        last = len(counts) - 1
        return cls({index / last: count for index, count in enumerate(counts)}, last // 2)

    @classmethod
    def of_blocks(cls, games: int) -> Self:
        """Starts with the five outcomes of a pair. Any other score gets a bin when it occurs."""
        return cls(dict.fromkeys(PAIR_SCORES, 0), games)

    def add(self, difference: float, count: int = 1) -> None:
        """`difference` is one side's outcome less the other's, from -1 to 1."""
        score = round((1 + difference) / 2, 9)
        self.by_score[score] = self.by_score.get(score, 0) + count

    def regularised(self) -> tuple[float, _Bins]:
        """The total, and each bin's share of it with its score."""
        filled = [(count or _EMPTY_BIN, score) for score, count in sorted(self.by_score.items())]
        total = sum(count for count, _ in filled)
        return total, [(count / total, score) for count, score in filled]


def elo_of(counts: Counts) -> Elo:
    total, bins = counts.regularised()
    mean, deviation = _moments(bins)
    if sum(count > 0 for count in counts.by_score.values()) < 2:
        return Elo(mean)
    error = deviation / math.sqrt(total)
    lower, upper = _logistic_elo(mean - _Z * error), _logistic_elo(mean + _Z * error)
    skew, kurtosis = (
        sum(share * ((score - mean) / deviation) ** power for share, score in bins)
        for power in (3, 4)
    )
    ratio, games = (mean - 0.5) / deviation, counts.games
    variance = max(0.0, 1 - ratio * skew + ratio**2 * (kurtosis - 1) / 4) / (games * total)
    return Elo(
        score=mean,
        elo=_logistic_elo(mean),
        elo_lower=lower,
        elo_upper=upper,
        elo95=(upper - lower) / 2,
        los=math.erfc((0.5 - mean) / error / math.sqrt(2)) / 2,
        nelo=_NELO * ratio / math.sqrt(games),
        nelo95=_NELO * _Z * math.sqrt(variance),
    )


def with_interval(elo: Elo, lower: float, upper: float) -> Elo:
    """The same figures, with another interval for the score."""
    lower, upper = _logistic_elo(lower), _logistic_elo(upper)
    return replace(elo, elo_lower=lower, elo_upper=upper, elo95=(upper - lower) / 2)


def lead_of(elo: float) -> float:
    """One side's expected score less the other's."""
    return math.tanh(elo * math.log(10) / 800)


def check_bounds(bounds: tuple[float, float], model: Model, games: int) -> None:
    # A normalized bound fixes a block's mean over its deviation, which grows with its games.
    limit = ELO_LIMITS[model] * (min(1, math.sqrt(2 / games)) if model == "normalized" else 1)
    if max(map(abs, bounds)) > limit:
        raise InputError(
            f"Bounds in {model} Elo must lie within ±{limit:.4g}, beyond which the "
            "likelihood may have no maximum. Narrow them."
        )


def llr_of(counts: Counts, bounds: tuple[float, float], model: Model) -> float:
    """The log-likelihood ratio of the second bound to the first."""
    total, bins = counts.regularised()
    null, alternative = (
        _logistic_fit(bins, elo)
        if model == "logistic"
        else _normalized_fit(bins, elo, counts.games)
        for elo in bounds
    )
    terms = zip(bins, null, alternative, strict=True)
    return total * sum(share * math.log(q1 / q0) for (share, _), (q0, _), (q1, _) in terms)


def _logistic_fit(bins: _Bins, elo: float) -> _Bins:
    expected = 1 / (1 + 10 ** (-elo / 400))
    return _likeliest(bins, [score - expected for _, score in bins])


def _normalized_fit(bins: _Bins, elo: float, games: int) -> _Bins:
    ratio = elo * math.sqrt(games) / _NELO
    fit = [(1 / len(bins), score) for _, score in bins]
    for _ in range(_ROUNDS):
        mean, deviation = _moments(fit)
        constraint = [
            score - 0.5 - ratio * (deviation**2 + (score - mean) ** 2) / (2 * deviation)
            for _, score in fit
        ]
        previous, fit = fit, _likeliest(bins, constraint)
        if max(abs(new[0] - old[0]) for new, old in zip(fit, previous, strict=True)) < 1e-9:
            break
    return fit


def _likeliest(bins: _Bins, constraint: list[float]) -> _Bins:
    """The distribution under which `constraint` has mean zero and the counts are likeliest."""
    if not min(constraint) < 0 < max(constraint):
        raise InputError("No distribution of outcomes has that Elo. Narrow the bounds.")
    terms = [(share, score, h) for (share, score), h in zip(bins, constraint, strict=True)]
    inside = 1 - 1e-15
    root = scipy.optimize.brentq(
        lambda x: sum(share * h / (1 + x * h) for share, _, h in terms),
        -inside / max(constraint),
        -inside / min(constraint),
        xtol=1e-15,
        maxiter=500,
    )
    return [(share / (1 + root * h), score) for share, score, h in terms]


def _moments(bins: _Bins) -> tuple[float, float]:
    mean = sum(share * score for share, score in bins)
    return mean, math.sqrt(sum(share * (score - mean) ** 2 for share, score in bins))


def _logistic_elo(score: float) -> float:
    held = min(max(score, 0.001), 0.999)
    return 400 * math.log10(held / (1 - held))
