"""What a policy is given: a seat for each game and a budget for each move. Compiled."""

from __future__ import annotations

import math
from hashlib import blake2b
from random import Random
from typing import Any, Final

_MOST_WORK: Final = 2**42  # so that the longest game's total fits the store
_MOST_CHARGES: Final = 32


class Budget:
    """The limits on one move. A limit that the run does not set is None."""

    def __init__(
        self,
        *,
        work: int | None = None,
        time_ms: float | None = None,
        clock_ms: float | None = None,
        opponent_clock_ms: float | None = None,
        increment_ms: float = 0.0,
        moves_to_go: int | None = None,
    ) -> None:
        self.work = work
        self.time_ms = time_ms
        self.clock_ms = clock_ms
        self.opponent_clock_ms = opponent_clock_ms
        self.increment_ms = increment_ms
        self.moves_to_go = moves_to_go  # until the clock is topped up, this move included
        self.spent: int | None = None
        self.notes: Any = None  # a policy may set a dict of figures, to be stored with its move
        self.charges: Any = None  # a dict of what has been charged on this move, if anything
        self.saver: Any = None  # where moves are stored as they come
        self.active_rows: list[int] = []  # in `act_batch`, the rows that hold a game

    def spend(self, work: object) -> None:
        """Report work done on this move. Calls add up."""
        amount: int = int(work)  # type: ignore[call-overload]
        if amount < 0:
            raise ValueError(f"work cannot be negative, but {amount} was reported")
        amount += self.spent or 0
        if amount > _MOST_WORK:
            raise ValueError("it reported over 2^42 units of work for one move")
        self.spent = amount

    def charge(self, **amounts: object) -> None:
        """Report what this move cost, as in charge(tokens=120, cost=0.002). Calls add up."""
        if self.charges is None:
            self.charges = {}
        for name, given in amounts.items():
            amount: float = float(given)  # type: ignore[arg-type]
            if not (0.0 <= amount < math.inf and name.isidentifier()):
                raise ValueError(f"a charge is a word and a number from 0, not {name}={amount}")
            if name not in self.charges and len(self.charges) >= _MOST_CHARGES:
                raise ValueError(f"it charged more than the limit of {_MOST_CHARGES} names")
            self.charges[name] = self.charges.get(name, 0.0) + amount

    def save(self) -> Any:
        """To be awaited between two calls of one move. If it is asked again, it has these notes."""
        if self.saver is not None:
            return self.saver(self)
        import asyncio

        return asyncio.sleep(0)

    def limits(self) -> tuple[Any, ...]:
        """As plain data, for `renew` in another process."""
        return (
            self.work,
            self.time_ms,
            self.clock_ms,
            self.opponent_clock_ms,
            self.increment_ms,
            self.moves_to_go,
            self.active_rows,
        )

    def renew(self, limits: Any) -> None:
        self.work, self.time_ms, self.clock_ms, self.opponent_clock_ms = limits[:4]
        self.increment_ms, self.moves_to_go, self.active_rows = limits[4:]
        self.spent, self.notes, self.charges = None, None, None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the limits, and nothing that the policy reported."""
        return budget_of, (self.limits(),)


def add_charges(total: dict[str, float], charges: Any, share: float = 1.0) -> None:
    for name, amount in charges.items():
        total[name] = total.get(name, 0.0) + amount * share


def budget_of(limits: Any) -> Budget:
    budget = Budget()
    budget.renew(limits)
    return budget


class Seat:
    """What a policy is told before each game."""

    def __init__(
        self,
        *,
        index: int = 0,
        stream: int = 0,
        rules: Any = None,
        hidden: Any = None,
        scoring: str = "points",
        seats: int = 1,
        row: int = 0,
    ) -> None:
        self.index = index
        self.seats = seats
        self.row = row  # this game's place in each batch, for a policy with `act_batch`
        self.stream = stream  # 64 bits to seed the policy's own randomness with
        self.rules = rules
        self.hidden = hidden
        self.scoring = scoring  # the game's: "points" or "outcome"
        self._random: Random | None = None

    @property
    def random(self) -> Random:
        """A generator seeded with `stream`. Made on demand: seeding outlasts a short game."""
        if self._random is None:
            self._random = Random(self.stream)
        return self._random

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (
            self.index,
            self.stream,
            self.rules,
            self.hidden,
            self.scoring,
            self.seats,
            self.row,
        )
        return seat_of, fields


def seat_of(
    index: int, stream: int, rules: Any, hidden: Any, scoring: str, seats: int, row: int
) -> Seat:
    return Seat(
        index=index,
        stream=stream,
        rules=rules,
        hidden=hidden,
        scoring=scoring,
        seats=seats,
        row=row,
    )


def stream_of(seed: int, seat: int) -> int:
    """A policy's private stream: a one-way function of the game's seed and its seat."""
    digest = blake2b(f"{seed}:{seat}".encode(), digest_size=8, person=b"arena-stream").digest()
    return int.from_bytes(digest, "little")
