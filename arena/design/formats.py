"""Formats: who sits where, and whose seats count for whom.

A format lists seatings, each played once on every seed. It groups them into meetings, and a side's
outcome in a meeting is its mean over the seats that count for it there.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from arena.errors import InputError

Seating = tuple[int, ...]  # the policy in each seat, as an index into the run's policies
FormatName = Literal["one seat", "field", "head to head", "tables"]

MAX_SEATINGS = 1_000_000


@dataclass(frozen=True)
class Meeting:
    """Games that are played on every seed, and that give some sides an outcome each."""

    slots: tuple[int, ...]  # indices into the format's seatings
    seats: Mapping[int, tuple[tuple[int, int], ...]]  # for each side: (slot, seat) pairs that count

    @property
    def sides(self) -> list[int]:
        return list(self.seats)


class Format:
    """A subclass adds its meetings as it is built."""

    name: FormatName
    sides_meet: bool  # whether the sides play one another, or each plays apart

    def __init__(self) -> None:
        self._slots: dict[Seating, int] = {}
        self.meetings: list[Meeting] = []

    @cached_property
    def seatings(self) -> list[Seating]:
        return list(self._slots)

    def _add(self, seats: Mapping[int, Sequence[tuple[Seating, int]]]) -> None:
        """A meeting, from each side's seatings and its seat in each. No seating is played twice."""
        seatings = (seating for own in seats.values() for seating, _ in own)
        slots = {each: self._slots.setdefault(each, len(self._slots)) for each in seatings}
        if len(self._slots) > MAX_SEATINGS:
            raise too_many_games()
        counted = {
            side: tuple(dict.fromkeys((slots[seating], seat) for seating, seat in own))
            for side, own in seats.items()
        }
        self.meetings.append(Meeting(tuple(slots.values()), counted))


class Field(Format):
    """Each side takes every seat among the same others. None in `field` is a copy of the side.

    The field fills the other seats in order, going round until each member has played as often.
    """

    name: FormatName = "field"
    sides_meet = False

    def __init__(self, sides: int, seats: int, field: Sequence[int | None]) -> None:
        super().__init__()
        others = seats - 1
        tables = math.lcm(len(field), others) // others if others else 1
        for side in range(sides):
            members = itertools.cycle(side if each is None else each for each in field)
            company = [tuple(itertools.islice(members, others)) for _ in range(tables)]
            self._add({side: [each for it in company for each in _rotations((side, *it))]})


class OneSeat(Field):
    """Each side plays the seed."""

    name: FormatName = "one seat"

    def __init__(self, sides: int) -> None:
        super().__init__(sides, 1, [])


class HeadToHead(Format):
    """One side takes each seat against the other in all the rest, and then the reverse.

    Only the games in which a side sits alone count for it. With two seats, that is all of them.
    """

    name: FormatName = "head to head"
    sides_meet = True

    def __init__(self, seats: int, pairings: Sequence[Seating]) -> None:
        super().__init__()
        for first, second in pairings:
            self._add(
                {
                    alone: list(_rotations((alone, *[other] * (seats - 1))))
                    for alone, other in ((first, second), (second, first))
                }
            )


class Tables(Format):
    """Different sides fill each table, and go round its seats in both directions.

    At one table that went `one_way`, a side would always move straight after the same neighbour.
    """

    name: FormatName = "tables"
    sides_meet = True

    def __init__(self, tables: Sequence[Seating], one_way: bool = False) -> None:
        super().__init__()
        for table in tables:
            ways = [table] if one_way else [table, table[::-1]]
            seatings = [each for way in ways for each, _ in _rotations(way)]
            self._add({side: [(each, each.index(side)) for each in seatings] for side in table})


def _rotations(table: Seating) -> Iterator[tuple[Seating, int]]:
    """Each turn of a table, with the seat that its first member then has."""
    for seat in range(len(table)):
        cut = len(table) - seat
        yield table[cut:] + table[:cut], seat


def too_many_games() -> InputError:
    return InputError(
        f"That is over the limit of {MAX_SEATINGS:,} games a seed. Name fewer sides, or play a"
        " gauntlet."
    )
