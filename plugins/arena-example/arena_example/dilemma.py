"""The repeated prisoner's dilemma: both seats move at once, and both can gain or lose."""

from dataclasses import dataclass
from random import Random
from typing import Annotated, ClassVar

from msgspec import Meta

import arena

PAYOFFS = {"CC": (3, 3), "CD": (0, 5), "DC": (5, 0), "DD": (1, 1)}


@dataclass(frozen=True)
class Past:
    """What each side has done so far, as it came out: C to cooperate, and D to defect."""

    own: str
    other: str
    legal: ClassVar[tuple[str, ...]] = ("C", "D")


class Rounds:
    """One episode."""

    to_act = (0, 1)

    def __init__(self, seed: int, rounds: int, noise: float) -> None:
        self._random, self._rounds, self._noise = Random(seed), rounds, noise
        self._moves = ["", ""]
        self.scores = [0, 0]
        self.end: str | None = None

    def observe(self, seat: int) -> Past:
        return Past(self._moves[seat], self._moves[1 - seat])

    def play(self, actions: dict[int, str]) -> None:
        for seat in (0, 1):
            slipped = self._random.random() < self._noise
            self._moves[seat] += {"C": "D", "D": "C"}[actions[seat]] if slipped else actions[seat]
        for seat, points in enumerate(PAYOFFS[self._moves[0][-1] + self._moves[1][-1]]):
            self.scores[seat] += points
        if len(self._moves[0]) == self._rounds:
            self.end = "finished"

    def metrics(self) -> dict[str, object]:
        return {"cooperation": [moves.count("C") / max(len(moves), 1) for moves in self._moves]}

    def draw(self) -> arena.Drawing:
        rows = [moves[-10:].ljust(10) for moves in self._moves]
        marks = [(seat, len(moves[-10:]) - 1) for seat, moves in enumerate(self._moves) if moves]
        return arena.Drawing(rows, "the last 10 rounds", marks, row_labels=["Seat 0", "Seat 1"])


class Dilemma:
    """The prisoner's dilemma: 3 each if both cooperate, 1 if both defect, or else 5 against 0.

    rounds: how many times it is played.
    noise: the chance that a move comes out as the other one.
    """

    seats = 2
    constant_sum = False
    scoring = "points"
    metrics = ("cooperation",)
    move_name = "round"
    tiles: ClassVar = {
        "C": arena.Tile("C", fill="#2e7d4f", name="cooperated"),
        "D": arena.Tile("D", fill="#b3402f", name="defected"),
        " ": arena.Tile(),
    }

    def __init__(
        self,
        rounds: Annotated[int, Meta(ge=1)] = 20,
        noise: Annotated[float, Meta(ge=0, le=1)] = 0.05,
    ) -> None:
        self.max_moves, self.noise = rounds, noise
        self.score_range = (0, 5 * rounds)

    def start(self, seed: int) -> Rounds:
        return Rounds(seed, self.max_moves, self.noise)


class Reactive:
    """Dilemma: answer the other side's last move, and open as if it had cooperated.

    trust: the chance of cooperating after it cooperated.
    forgive: the chance of cooperating after it defected.
    """

    game = "dilemma"
    trained_on = ()

    def __init__(self, trust: float = 1.0, forgive: float = 0.0) -> None:
        self.trust, self.forgive = trust, forgive

    def reset(self, seat: arena.Seat) -> None:
        self.random = seat.random

    def act(self, past: Past, budget: arena.Budget) -> str:
        chance = self.forgive if past.other.endswith("D") else self.trust
        return "C" if self.random.random() < chance else "D"
