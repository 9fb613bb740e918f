"""Formats: who sits where, and whose seats count for whom.

A format lists seatings, each played once on every seed. It groups them into meetings, and a side's
outcome in a meeting is its mean over the seats that count for it there.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from arena.errors import InputError
from arena.running.sides import Participants

Seating = tuple[int, ...]  # the policy in each seat, as an index into the run's policies
FormatName = Literal["one seat", "field", "head to head", "tables"]

MAX_SEATINGS = 1_000_000
_ALL_TABLES_UP_TO = 40
_BASE_COUNTS_TRIED = 4
_PASSES = 3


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
        self.seatings: list[Seating] = []
        self.meetings: list[Meeting] = []

    def _add(self, seats: Mapping[int, Sequence[tuple[Seating, int]]]) -> None:
        """A meeting, from each side's seatings and its seat in each. No seating is played twice."""
        seatings = list(dict.fromkeys(seating for own in seats.values() for seating, _ in own))
        slots = {seating: len(self.seatings) + index for index, seating in enumerate(seatings)}
        if len(self.seatings) + len(seatings) > MAX_SEATINGS:
            raise _too_many()
        self.seatings += seatings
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

    In one direction alone, a side would always move straight after the same neighbour.
    """

    name: FormatName = "tables"
    sides_meet = True

    def __init__(self, tables: Sequence[Seating]) -> None:
        super().__init__()
        for table in tables:
            seatings = [each for way in (table, table[::-1]) for each, _ in _rotations(way)]
            self._add({side: [(each, each.index(side)) for each in seatings] for side in table})


def _rotations(table: Seating) -> Iterator[tuple[Seating, int]]:
    """Each turn of a table, with the seat that its first member then has."""
    for seat in range(len(table)):
        cut = len(table) - seat
        yield table[cut:] + table[:cut], seat


def default_format(seats: int) -> FormatName:
    """The format of a match with no field."""
    return OneSeat.name if seats == 1 else HeadToHead.name


def sides_meet(participants: Participants) -> bool:
    return participants.game.seats > 1 and not participants.field


def format_of(participants: Participants, gauntlet: bool, tables: Sequence[Seating]) -> Format:
    """The format of a run. `tables` are those that `choose_tables` gave at its registration."""
    sides, seats = len(participants.sides), participants.game.seats
    if not sides_meet(participants):
        return Field(sides, seats, participants.field) if participants.field else OneSeat(sides)
    if tables:
        return HeadToHead(seats, tables) if len(tables[0]) == 2 else Tables(tables)
    if gauntlet:
        return HeadToHead(seats, [(0, other) for other in range(1, sides)])
    groups = [each.group or index for index, each in enumerate(participants.sides)]
    pairs = itertools.combinations(range(sides), 2)
    return HeadToHead(seats, [(a, b) for a, b in pairs if groups[a] != groups[b]])


def check_format(participants: Participants, gauntlet: bool = False) -> None:
    game = participants.game
    if participants.field and game.seats == 1:
        raise InputError(f"{game.label} has one seat, so there is no field. Leave out --field.")
    if gauntlet and not sides_meet(participants):
        why = (
            "In a field the sides play apart"
            if participants.field
            else f"{game.label} has one seat"
        )
        raise InputError(f"{why}, so nobody meets anybody. Leave out --gauntlet.")
    if sides_meet(participants) and len(participants.sides) < 2:
        raise InputError(
            f"{game.label} has {game.seats} seats. Name at least two different policies."
        )


def choose_tables(participants: Participants, gauntlet: bool) -> list[Seating]:
    """The tables of a tournament. There are none where the sides meet in pairs, or not at all."""
    sides, seats = len(participants.sides), participants.game.seats
    if gauntlet or not sides_meet(participants) or seats == 2 or sides < seats:
        return []
    return balanced_tables(sides, seats)


def balanced_tables(sides: int, seats: int) -> list[Seating]:
    """Every possible table if they are few, or else a sample in which every pair of sides meets.

    The sample is a cyclic design: some base tables, each shifted through all the sides. So every
    side plays equally often, and two sides meet as often as their distance occurs in the bases.
    """
    fewest_bases = math.ceil((sides - 1) / (seats * (seats - 1)))
    if math.comb(sides, seats) <= max(_ALL_TABLES_UP_TO, 3 * fewest_bases * sides):
        return list(itertools.combinations(range(sides), seats))
    if 4 * seats * sides * fewest_bases > MAX_SEATINGS:
        raise _too_many()
    bases = min(
        (_base_tables(sides, seats, 2 * fewest_bases + more) for more in range(_BASE_COUNTS_TRIED)),
        key=lambda bases: _unevenness(sides, bases),
    )
    return _shifted(sides, bases)


def sampled_tables(sides: int, seats: int, each: int) -> list[Seating]:
    """The same kind of design, with about so many tables for each side."""
    if 2 * each >= math.comb(sides - 1, seats - 1):
        return list(itertools.combinations(range(sides), seats))
    if 2 * sides * each > MAX_SEATINGS:
        raise _too_many()
    bases = _base_tables(sides, seats, math.ceil(each / seats))
    if math.gcd(sides, *itertools.chain(*bases)) > 1:  # Some sides would never be linked.
        bases[0] = list(range(seats))
    return _shifted(sides, bases)


def _shifted(sides: int, bases: list[list[int]]) -> list[Seating]:
    shifted = [
        tuple((it + shift) % sides for it in base) for base in bases for shift in range(sides)
    ]
    return list({frozenset(table): table for table in shifted}.values())


def _base_tables(sides: int, seats: int, count: int) -> list[list[int]]:
    """Places each member where it keeps the distances most even, and then reconsiders them all."""
    bases: list[list[int]] = [[0] for _ in range(count)]
    uses = np.zeros(sides, int)  # of each distance

    def gaps(side: Any, base: list[int]) -> Any:
        return np.subtract.outer(side, base) % sides

    def note(side: int, base: list[int], step: int) -> None:
        np.add.at(uses, [*gaps(side, base), *(sides - gaps(side, base))], step)

    for _ in range(_PASSES):
        for base in bases:
            for _ in range(seats - 1):
                if len(base) == seats:
                    note(base.pop(1), base, -1)
                apart = gaps(np.arange(sides), base)
                folded = np.minimum(apart, sides - apart)
                twice = (folded[:, :, None] == folded[:, None, :]).sum(axis=2) + (
                    2 * apart == sides
                )
                costs = (2 * uses[apart] + twice).sum(axis=1, dtype=float)
                costs[base] = math.inf
                note(side := int(costs.argmin()), base, +1)
                base.append(side)
    return bases


def _unevenness(sides: int, bases: list[list[int]]) -> float:
    """The most times that two sides meet, over the fewest."""
    tables = {frozenset((it - member) % sides for it in base) for base in bases for member in base}
    meetings = Counter(side for table in tables for side in table)
    counts = [meetings[side] for side in range(1, sides)]
    return max(counts) / min(counts) if min(counts) else math.inf


def _too_many() -> InputError:
    return InputError(
        f"That is over the limit of {MAX_SEATINGS:,} games a seed. Name fewer sides, or play a"
        " gauntlet."
    )
