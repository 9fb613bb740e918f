"""A sequential test by betting, which keeps its error rate however rare the differences are.

After Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting" (2024).
"""

import math

_MOST_AT_RISK = 0.5  # the share of the wealth that the worst possible value would take
_RUIN = 1e-3  # what is left after a value beyond a limit that was only a stand-in


class Bet:
    """Bets that values lie above `null` on average. If they do not, it is a fair or losing game.

    So the chance that its wealth ever grows 1/α-fold is at most α (Ville's inequality).
    """

    def __init__(self, null: float, gap: float) -> None:
        self.log_wealth = 0.0
        self._null, self._gap = null, gap

    def settle(self, value: float, variance: float, lowest: float) -> None:
        """`variance` and the `lowest` possible value must have been fixed before `value` was seen.

        The stake is Kelly's for a mean that is `gap` above the null, up to the most at risk.
        """
        kelly = self._gap / (variance + self._gap**2)
        stake = min(kelly, _MOST_AT_RISK / max(self._null - lowest, self._gap))
        self.log_wealth += math.log(max(1 + stake * (value - self._null), _RUIN))
