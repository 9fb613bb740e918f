"""A sample of meetings, for a field that is too large for all of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.design.formats import MAX_SEATINGS, Seating, too_many_games

_SWAPS_WEIGHED = 200
_TRIES = 20
_BARRED = 1e9


def seeds_and_meetings(blocks: float, seeds: int, meetings: Sequence[int]) -> tuple[int, int]:
    """Shares a side's blocks between seeds and one of these numbers of meetings.

    Errors are measured across seeds, and a ranking needs many opponents, so neither is starved.
    """

    def cost(choice: tuple[int, int]) -> float:
        miss = abs(math.log(math.prod(choice) / blocks))
        return miss + 0.04 * abs(math.log(choice[0] / choice[1])) + 0.4 * (choice[0] == 1)

    roundings = (math.floor, math.ceil)
    choices = [(min(seeds, max(1, to(blocks / it))), it) for it in meetings for to in roundings]
    return min(choices, key=cost)


def sampled_meetings(
    sides: int, seats: int, each: int, kept: Iterable[Seating] = ()
) -> list[Seating]:
    """Every side has so many meetings, or now and then a little more, and all are connected.

    It starts from those that are `kept`. A newcomer takes a seat in some of them, and then meets
    those whom it displaced, so nobody else has a game to play.
    """
    if seats * math.ceil(sides * each / seats) > MAX_SEATINGS:
        raise too_many_games()
    draw = _Draw(sides, seats, kept)
    while (lack := np.maximum(each - draw.counts, 0)).any():
        side = int(np.argmax(lack + draw.random.rand(sides) / 2))
        table = draw.table_for(side, lack)
        may_swap = lack[side] > 1 and not (table and lack[table].all())
        if not (may_swap and draw.take_a_seat(side, each)):
            if not table:
                break
            draw.add(tuple(draw.random.permutation(table).tolist()))
    draw.connect()
    return list(draw.tables.values())


class _Draw:
    def __init__(self, sides: int, seats: int, kept: Iterable[Seating]) -> None:
        self.random = np.random.RandomState(0)  # NumPy never changes this stream
        self.tables: dict[frozenset[int], Seating] = {}
        self._seats, self._met = seats, np.zeros((sides, sides), int)
        self.counts = self._met.diagonal()
        for table in kept:
            self.add(table)

    def add(self, table: Seating) -> None:
        self.tables[frozenset(table)] = table
        self._met[np.ix_(table, table)] += 1

    def table_for(self, side: int, lack: NDArray[np.int64]) -> list[int]:
        """A new one, of sides that lack meetings and have met least. Empty if none is found."""
        for attempt in range(_TRIES):
            table, noise = [side], self.random.rand(len(lack)) * (1 + attempt) / 2
            usual = np.where(lack > 0, -lack, 1e6 + 1e3 * self.counts) + noise
            while len(table) < self._seats:
                costs = usual + 2 * self._met[table].sum(axis=0)
                costs[table] = _BARRED
                while costs.min() < _BARRED and frozenset([*table, costs.argmin()]) in self.tables:
                    costs[costs.argmin()] = _BARRED
                if costs.min() >= _BARRED:
                    break
                table.append(int(costs.argmin()))
            else:
                return table
        return []

    def take_a_seat(self, side: int, each: int) -> bool:
        """From a side that has enough meetings, or best of all too many."""

        def cost(swap: tuple[Seating, int]) -> int:
            table, other = list(swap[0]), swap[1]
            return int(self._met[side, table].sum() - 100 * self.counts[other])

        tables = [table for table in self.tables.values() if side not in table]
        swaps = [
            (tables[at], other)
            for at in self.random.permutation(len(tables))[:_SWAPS_WEIGHED]
            for other in tables[at]
            if self.counts[other] >= each and self._is_new(tables[at], other, side)
        ]
        if swaps:
            self._replace(*min(swaps, key=cost), side)
        return bool(swaps)

    def connect(self) -> None:
        """Two groups swap a side each, which keeps every side's count."""
        for _ in range(_TRIES * len(self.counts)):
            if (linked := self._linked()).all():
                return
            inside, outside = (
                [table for table in self.tables.values() if linked[table[0]] == wanted]
                for wanted in (True, False)
            )
            one, other = (it[self.random.randint(len(it))] for it in (inside, outside))
            self._replace(one, one[0], other[0])
            self._replace(other, other[0], one[0])

    def _linked(self) -> NDArray[np.bool_]:
        """The sides that a chain of meetings links with the first."""
        linked = edge = np.arange(len(self.counts)) == 0
        while (edge := self._met[edge].any(axis=0) & ~linked).any():
            linked = linked | edge
        return np.asarray(linked)

    def _is_new(self, table: Seating, old: int, new: int) -> bool:
        return frozenset(table) - {old} | {new} not in self.tables

    def _replace(self, table: Seating, old: int, new: int) -> None:
        del self.tables[frozenset(table)]
        self._met[np.ix_(table, table)] -= 1
        self.add(tuple(new if each == old else each for each in table))
