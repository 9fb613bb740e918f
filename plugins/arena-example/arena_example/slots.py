"""Two slot machines that pay the same on average, and three ways to play them."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

import arena


@dataclass(frozen=True)
class Purse:
    """What a policy sees. With `legal`, the bundled `random` can play too."""

    coins: int
    pulls: int
    legal: ClassVar[tuple[str, ...]] = ("safe", "risky")


class Visit:
    """One episode."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._coins, self._pulls = 3, 0

    @property
    def score(self) -> int:
        return self._coins

    @property
    def end(self) -> str | None:
        return None if self._coins else "ruin"

    def observe(self) -> Purse:
        return Purse(self._coins, self._pulls)

    def play(self, action: object) -> None:
        if not isinstance(action, str) or action not in Purse.legal:
            raise arena.IllegalAction('the machines are "safe" and "risky"')
        # Flipped on every pull, so that all policies meet the same luck on one seed.
        jackpot = 6 if self._random.random() < 0.5 else 0
        self._coins += (3 if action == "safe" else jackpot) - 1
        self._pulls += 1

    def draw(self) -> arena.Drawing:
        return arena.Drawing([("o" * min(self._coins, 12)).ljust(12)], f"coins: {self._coins}", [])


class Slots:
    """Start with 3 coins, and pay 1 a pull. "safe" pays 3; "risky" pays 0 or 6 on a coin flip.

    The score is the coins held after 100 pulls. With none left, the game ends in ruin.
    """

    max_moves = 100
    tiles: ClassVar = {"o": arena.Tile("1", fill="#f2c14e", ink="#000000"), " ": arena.Tile()}

    def start(self, seed: int) -> Visit:
        return Visit(seed)


class Safe:
    """Slots: never gamble."""

    game = "slots"
    trained_on = ()

    def act(self, purse: Purse, budget: arena.Budget) -> str:
        return "safe"


class Risky:
    """Slots: always gamble, once `after` safe pulls are made."""

    game = "slots"
    trained_on = ()

    def __init__(self, after: int = 0) -> None:
        if after < 0:  # a ValueError reaches the user as bad input, with no traceback
            raise ValueError(f"after must be 0 or more, not {after}")
        self.after = after

    def act(self, purse: Purse, budget: arena.Budget) -> str:
        return "risky" if purse.pulls >= self.after else "safe"


class Prudent:
    """Slots: gamble, but never with the last coin."""

    game = "slots"
    trained_on = ()

    def act(self, purse: Purse, budget: arena.Budget) -> str:
        return "risky" if purse.coins > 1 else "safe"
