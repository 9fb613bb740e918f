"""How strictly a run is judged. Each reason for strictness lowers the error rate of its bounds."""

import math
from dataclasses import dataclass
from statistics import NormalDist

_FOR_LATER_ATTEMPTS = 0.4  # of the first attempt's error rate, for all of them together
_FIRST_LOOK = 4  # No bound on fewer blocks could err often enough to count.


@dataclass(frozen=True)
class Level:
    share: float = 1.0  # of each error rate
    watched: int = 0  # if bounds must hold at every moment: the most blocks that there may be

    def quantile(self, nominal: float) -> float:
        """The one to use in place of 0.05, say, or of 0.95."""
        if nominal > 0.5:
            return 1 - self.quantile(1 - nominal)
        tail = nominal * self.share
        return _at_every_moment(tail, self.watched) if self.watched > _FIRST_LOOK else tail

    @property
    def stretch(self) -> float:
        """How much being watched widens a 95% bound."""
        normal = NormalDist()
        return normal.inv_cdf(self.quantile(0.05)) / normal.inv_cdf(0.05 * self.share)


def share_of_attempt(attempt: int) -> float:
    """These add up to less than 1.4, so any number of attempts at 5% pass under 7% in all."""
    return 1.0 if attempt < 2 else _FOR_LATER_ATTEMPTS / (attempt * (attempt - 1))


def _at_every_moment(tail: float, blocks: int) -> float:
    """The tail of a bound that is crossed with chance `tail` at any time up to `blocks`.

    A standardised mean that is watched from n to N crosses z with a chance of about
    Φ(−z) + z φ(z) ln(N / n) / 2 (Siegmund, Sequential Analysis, 1985).
    """
    normal, span = NormalDist(), math.log(blocks / _FIRST_LOOK)
    z = -normal.inv_cdf(min(tail, 0.15))
    while normal.cdf(-z) + z * normal.pdf(z) * span / 2 > tail:
        z += 0.005
    return normal.cdf(-z)
