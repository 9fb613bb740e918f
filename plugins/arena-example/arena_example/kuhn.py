"""Kuhn poker for three: hidden cards, turns, and a score in chips for each seat."""

from dataclasses import dataclass
from random import Random
from typing import ClassVar

import arena

CARDS = "JQKA"
SEATS = 3


@dataclass(frozen=True)
class View:
    """What one seat sees: its own card, and what everybody has done."""

    card: int  # from 0, the lowest
    history: tuple[str, ...]
    legal: ClassVar[tuple[str, ...]] = ("pass", "bet")  # the referee refuses anything else

    def describe(self) -> str:
        """For replays."""
        return f"Your card is {CARDS[self.card]}. So far: {', '.join(self.history) or 'nothing'}."


class Hand:
    """One episode, of the full form."""

    def __init__(self, cards: list[int]) -> None:
        self._cards = cards
        self._history: list[str] = []
        self._stakes = [1] * SEATS
        self.scores = [0] * SEATS
        self.end: str | None = None

    @property
    def to_act(self) -> list[int]:
        return [len(self._history) % SEATS]

    def observe(self, seat: int) -> View:
        return View(self._cards[seat], tuple(self._history))

    def play(self, actions: dict[int, str]) -> None:
        [(seat, action)] = actions.items()
        self._history.append(action)
        self._stakes[seat] += action == "bet"
        # Every seat speaks once, counting from the first bet if there is one.
        first_bet = self._history.index("bet") if "bet" in self._history else 0
        if len(self._history) == first_bet + SEATS:
            self._settle()

    def _settle(self) -> None:
        still_in = [seat for seat in range(SEATS) if self._stakes[seat] == max(self._stakes)]
        self.scores = [-stake for stake in self._stakes]
        self.scores[max(still_in, key=self._cards.__getitem__)] += sum(self._stakes)
        self.end = "showdown" if len(still_in) > 1 else "folded"

    def metrics(self) -> dict[str, object]:
        """A list gives each seat its own value, and a number is the same for all."""
        return {"bets": [stake - 1 for stake in self._stakes], "pot": sum(self._stakes)}

    def draw(self) -> arena.Drawing:
        """Replays show every card. No policy sees a drawing."""
        rows = [
            CARDS[card] + "o" * stake for card, stake in zip(self._cards, self._stakes, strict=True)
        ]
        pot, seats = f"pot: {sum(self._stakes)}", [f"Seat {seat}" for seat in range(SEATS)]
        return arena.Drawing([row.ljust(3) for row in rows], pot, row_labels=seats)


class Kuhn:
    """Kuhn poker for three. Each antes a chip and gets one of four cards, and may bet one more.

    After a bet, the others each call it with "bet" or fold with "pass". The highest card that is
    still in takes the pot. The score is the chips won or lost.
    """

    seats = SEATS
    constant_sum = True
    scoring = "points"
    score_range = (-2, 4)
    metrics = ("bets", "pot")
    tiles: ClassVar = {
        "o": arena.Tile(fill="#f2c14e", name="a chip in the pot"),
        " ": arena.Tile(),
        **{card: arena.Tile(card, fill="#3b6ea5", shape="square") for card in CARDS},
    }

    def start(self, seed: int) -> Hand:
        return Hand(Random(seed).sample(range(len(CARDS)), SEATS))


class Bettor:
    """Kuhn: bet or call with a good card, and bluff now and then.

    card: the lowest card to bet with, from 0 (a jack) to 3 (an ace).
    bluff: the chance of opening the betting with a lower one.
    """

    game = "kuhn"
    trained_on = ()

    def __init__(self, card: int = 3, bluff: float = 0.0) -> None:
        self.card, self.bluff = card, bluff

    def reset(self, seat: arena.Seat) -> None:
        self.random = seat.random

    def act(self, view: View, budget: arena.Budget) -> str:
        bluffs = self.random.random() < self.bluff and "bet" not in view.history
        return "bet" if view.card >= self.card or bluffs else "pass"
