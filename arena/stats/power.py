"""How many pairs it takes for a one-sided Student bound to see an effect."""

import math

from arena.stats import lazy_scipy as scipy

_CONFIDENCE = 0.95


def power_of(effect: float, spread: float, pairs: int) -> float:
    """The chance that the lower bound clears zero when the true difference is `effect`."""
    shift = effect / spread * math.sqrt(pairs)
    miss = float(
        scipy.special.nctdtr(pairs - 1, shift, scipy.special.stdtrit(pairs - 1, _CONFIDENCE))
    )
    return 1.0 if math.isnan(miss) else 1 - miss  # SciPy gives NaN for a tail too thin to compute


def pairs_needed(effect: float, spread: float, power: float) -> int:
    # The normal approximation errs low, by a pair or two.
    normal = (
        (scipy.special.ndtri(_CONFIDENCE) + scipy.special.ndtri(power)) * spread / effect
    ) ** 2
    pairs = max(2, math.ceil(min(normal, 1e18)))
    while pairs < normal + 16 < 1e7 and power_of(effect, spread, pairs) < power:
        pairs += 1
    return pairs


def smallest_effect(spread: float, pairs: int, power: float) -> float:
    error = spread / math.sqrt(pairs)
    return error * float(
        scipy.optimize.brentq(lambda shift: power_of(shift * error, spread, pairs) - power, 0, 100)
    )
