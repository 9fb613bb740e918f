"""Student's t quantile, since importing SciPy for it would take a third of a short match's time.

The formulas are those of Abramowitz and Stegun (1964), section 26.7.
"""

import functools
import math
from statistics import NormalDist

from arena.stats import lazy_scipy as scipy

_LEAST_TAIL = 0.001  # Further out, subtracting from 1 would lose too many digits.
_EXPANSION_FREEDOM = 1_000  # From here on, the expansion alone is as precise.
_SETTLED = 1e-9  # Each of Newton's steps squares the error, so the next would change nothing.


@functools.lru_cache(maxsize=256)
def t_quantile(freedom: int, quantile: float) -> float:
    """What `scipy.special.stdtrit` gives, to twelve figures."""
    if not _LEAST_TAIL <= quantile <= 1 - _LEAST_TAIL:
        return float(scipy.special.stdtrit(freedom, quantile))
    t = _expansion(freedom, NormalDist().inv_cdf(quantile))
    step = 0.0 if freedom >= _EXPANSION_FREEDOM else math.inf
    while abs(step) > _SETTLED * abs(t):
        step = (_chance_from_zero(freedom, t) - (quantile - 0.5)) / _density(freedom, t)
        t -= step
    return t


def _expansion(freedom: int, z: float) -> float:
    """From the normal quantile `z`, in powers of 1 / freedom (26.7.5)."""
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def _chance_from_zero(freedom: int, t: float) -> float:
    """The distribution function less a half, as a finite sum (26.7.3 if odd, 26.7.4 if even)."""
    odd, angle = freedom % 2, math.atan(t / math.sqrt(freedom))
    # A power of a rounded cosine would multiply its error, so powers go by the logarithm.
    log_cosine = -math.log1p(t * t / freedom) / 2
    terms, coefficient = [], 1.0
    for power in range(odd, freedom - 1, 2):
        terms.append(coefficient * math.exp(power * log_cosine))
        coefficient *= (power + 1) / (power + 2)
    total = math.sin(angle) * math.fsum(terms)
    return (angle + total) / math.pi if odd else total / 2


def _density(freedom: int, t: float) -> float:
    half = (freedom + 1) / 2
    logarithm = math.lgamma(half) - math.lgamma(freedom / 2) - half * math.log1p(t * t / freedom)
    return math.exp(logarithm) / math.sqrt(freedom * math.pi)
