"""Which sides share a table, in a game of three seats or more."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from typing import Any

import numpy as np

from arena.design.formats import MAX_SEATINGS, Seating, too_many_games

_ALL_TABLES_UP_TO = 40
_BASE_COUNTS_TRIED = 4
_PASSES = 3


def balanced_tables(sides: int, seats: int) -> list[Seating]:
    """Every possible table if they are few, or else a sample in which every pair of sides meets.

    The sample is a cyclic design: some base tables, each shifted through all the sides. So every
    side plays equally often, and two sides meet as often as their distance occurs in the bases.
    """
    fewest_bases = math.ceil((sides - 1) / (seats * (seats - 1)))
    if math.comb(sides, seats) <= max(_ALL_TABLES_UP_TO, 3 * fewest_bases * sides):
        return list(itertools.combinations(range(sides), seats))
    if 4 * seats * sides * fewest_bases > MAX_SEATINGS:
        raise too_many_games()
    bases = min(
        (_base_tables(sides, seats, 2 * fewest_bases + more) for more in range(_BASE_COUNTS_TRIED)),
        key=lambda bases: _unevenness(sides, bases),
    )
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
