"""Pig, a game of dice for two: a simulator with chance in it, and an evaluator for searches."""

from __future__ import annotations

from random import Random
from typing import Annotated, NamedTuple

from msgspec import Meta

import arena

FACES = (1, 2, 3, 4, 5, 6)


class Table(NamedTuple):
    """A position. It never changes and hides nothing, so it is both observation and simulator."""

    goal: int
    banked: tuple[int, int] = (0, 0)
    turn: int = 0
    at_stake: int = 0
    rolling: bool = False

    @property
    def end(self) -> str | None:
        return "goal" if max(self.banked) >= self.goal else None

    @property
    def scores(self) -> tuple[float, ...]:
        return tuple(float(each >= self.goal) for each in self.banked) if self.end else (0.5, 0.5)

    @property
    def seat(self) -> int | None:
        """None while the die is in the air: it is chance's move."""
        return None if self.rolling else self.turn

    @property
    def legal(self) -> tuple[int | str, ...]:
        return FACES if self.rolling else ("roll", "hold") if self.at_stake else ("roll",)

    @property
    def chances(self) -> list[float]:
        return [1 / len(FACES)] * len(FACES)

    def after(self, action: int | str) -> Table:
        if action == "roll":
            return self._replace(rolling=True)
        if action == "hold":
            return self._bank(self.at_stake)
        if action == 1:
            return self._bank(0)
        at_stake = self.at_stake + int(action)
        if self.banked[self.turn] + at_stake >= self.goal:
            return self._bank(at_stake)
        return self._replace(at_stake=at_stake, rolling=False)

    def _bank(self, points: int) -> Table:
        first, second = self.banked
        banked = (first, second + points) if self.turn else (first + points, second)
        return Table(self.goal, banked, 1 - self.turn)

    def features(self) -> list[float]:
        """For --luck, which fits a value to them: all are from seat 0's point of view."""
        sign, lead = 1 - 2 * self.turn, (self.banked[0] - self.banked[1]) / self.goal
        gains = [lead, sign * self.at_stake / self.goal, sign, sign * self.rolling]
        return [*gains, *(each * max(self.banked) / self.goal for each in gains)]

    def observe(self) -> Table:
        return self

    def simulator(self) -> arena.Simulator:
        return self


class Race:
    """One episode. The dice are here, out of the policies' reach."""

    def __init__(self, goal: int, seed: int) -> None:
        self._table = Table(goal)
        # Each seat has its own die, so its luck is the same in both games of a pair.
        self._dice = [Random(f"{seed}:{seat}") for seat in (0, 1)]

    @property
    def end(self) -> str | None:
        return self._table.end

    @property
    def scores(self) -> tuple[float, ...]:
        return self._table.scores

    @property
    def to_act(self) -> list[int]:
        return [self._table.turn]

    def observe(self, seat: int) -> Table:
        return self._table

    def play(self, actions: dict[int, str]) -> None:
        [(seat, action)] = actions.items()
        self._table = self._table.after(action)
        if self._table.rolling:
            self._table = self._table.after(self._dice[seat].choice(FACES))

    def draw(self) -> arena.Drawing:
        table = self._table
        stake = f"seat {table.turn} has {table.at_stake} at stake"
        return arena.Drawing([], f"banked: {table.banked[0]} to {table.banked[1]}; {stake}")


class Pig:
    """Pig: roll a die as often as you dare, and hold to bank the sum. A 1 loses it.

    goal: the first to have so many points wins.
    """

    seats = 2
    perfect_information = True

    def __init__(self, goal: Annotated[int, Meta(ge=2, le=1000)] = 50) -> None:
        self.goal = goal

    def start(self, seed: int) -> Race:
        return Race(self.goal, seed)


class Lead:
    """Pig: how far the seat on turn is ahead.

    stake: how much a point counts while it is still at stake.
    """

    game = "pig"
    trained_on = ()

    def __init__(self, stake: float = 1.0) -> None:
        self.stake = stake

    def value(self, table: Table) -> float:
        lead = table.banked[table.turn] - table.banked[1 - table.turn]
        return (lead + self.stake * table.at_stake + 4) / 20  # Being on turn is worth about 4.
