"""Elo figures and log-likelihood ratios from counts of outcomes, worst first.

Three counts are losses, draws and wins; five are pairs worth 0, 0.5, 1, 1.5 and 2 points. The
mathematics is that of Michel Van den Bergh's notes on the multinomial maximum likelihood and on
normalized Elo, as Fishtest applies it.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal

import scipy
from msgspec import Struct

from arena.errors import InputError

Model = Literal["logistic", "normalized"]
ELO_LIMITS: dict[Model, float] = {"logistic": 1000.0, "normalized": 225.0}
_EMPTY_BIN = 0.001
_Z = NormalDist().inv_cdf(0.975)
_NELO = 800 / math.log(10)
_ROUNDS = 10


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


def elo_of(counts: Sequence[int]) -> Elo:
    total, shares = _regularised(counts)
    mean, deviation = _moments(shares)
    if sum(count > 0 for count in counts) < 2:
        return Elo(mean)
    error = deviation / math.sqrt(total)
    lower, upper = _logistic_elo(mean - _Z * error), _logistic_elo(mean + _Z * error)
    skew, kurtosis = (
        sum(share * ((value - mean) / deviation) ** power for share, value in _bins(shares))
        for power in (3, 4)
    )
    ratio, games = (mean - 0.5) / deviation, _games(counts)
    variance = max(0.0, 1 - ratio * skew + ratio**2 * (kurtosis - 1) / 4) / (games * total)
    return Elo(
        score=mean,
        elo=_logistic_elo(mean),
        elo_lower=lower,
        elo_upper=upper,
        elo95=(upper - lower) / 2,
        los=float(scipy.special.ndtr((mean - 0.5) / error)),
        nelo=_NELO * ratio / math.sqrt(games),
        nelo95=_NELO * _Z * math.sqrt(variance),
    )


def check_bounds(bounds: tuple[float, float], model: Model) -> None:
    if max(map(abs, bounds)) > ELO_LIMITS[model]:
        raise InputError(
            f"Bounds in {model} Elo must lie within ±{ELO_LIMITS[model]:g}, beyond which the "
            "likelihood may have no maximum. Narrow them."
        )


def llr_of(counts: Sequence[int], bounds: tuple[float, float], model: Model) -> float:
    """The log-likelihood ratio of the second bound to the first."""
    total, shares = _regularised(counts)
    fit = _logistic_fit if model == "logistic" else _normalized_fit
    null, alternative = (fit(shares, bound) for bound in bounds)
    terms = zip(shares, null, alternative, strict=True)
    return total * sum(share * math.log(q1 / q0) for share, q0, q1 in terms)


def _logistic_fit(shares: list[float], elo: float) -> list[float]:
    score = 1 / (1 + 10 ** (-elo / 400))
    return _likeliest(shares, [value - score for _, value in _bins(shares)])


def _normalized_fit(shares: list[float], elo: float) -> list[float]:
    ratio = elo * math.sqrt(_games(shares)) / _NELO
    fit = [1 / len(shares)] * len(shares)
    for _ in range(_ROUNDS):
        mean, deviation = _moments(fit)
        constraint = [
            value - 0.5 - ratio * (deviation**2 + (value - mean) ** 2) / (2 * deviation)
            for _, value in _bins(fit)
        ]
        previous, fit = fit, _likeliest(shares, constraint)
        if max(abs(new - old) for new, old in zip(fit, previous, strict=True)) < 1e-9:
            break
    return fit


def _likeliest(shares: list[float], constraint: list[float]) -> list[float]:
    """The distribution under which `constraint` has mean zero and the counts are likeliest."""
    if not min(constraint) < 0 < max(constraint):
        raise InputError("No distribution of outcomes has that Elo. Narrow the bounds.")
    terms = list(zip(shares, constraint, strict=True))
    inside = 1 - 1e-15
    root = scipy.optimize.brentq(
        lambda x: sum(share * h / (1 + x * h) for share, h in terms),
        -inside / max(constraint),
        -inside / min(constraint),
        xtol=1e-15,
        maxiter=500,
    )
    return [share / (1 + root * h) for share, h in terms]


def _regularised(counts: Sequence[int]) -> tuple[float, list[float]]:
    filled = [count or _EMPTY_BIN for count in counts]
    total = sum(filled)
    return total, [count / total for count in filled]


def _bins(shares: list[float]) -> list[tuple[float, float]]:
    """Each share with its bin's score a game."""
    return [(share, index / (len(shares) - 1)) for index, share in enumerate(shares)]


def _moments(shares: list[float]) -> tuple[float, float]:
    mean = sum(share * value for share, value in _bins(shares))
    return mean, math.sqrt(sum(share * (value - mean) ** 2 for share, value in _bins(shares)))


def _games(bins: Sequence[float]) -> int:
    """Games in one observation."""
    return 2 if len(bins) == 5 else 1


def _logistic_elo(score: float) -> float:
    held = min(max(score, 0.001), 0.999)
    return 400 * math.log10(held / (1 - held))
