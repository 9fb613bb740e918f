"""A sample of pairings, for a field that is too large for a round robin."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable

import numpy as np

Pairing = tuple[int, int]


def seeds_and_meetings(blocks: int, seeds: int, meetings: int) -> tuple[int, int]:
    """Shares a side's blocks between seeds and meetings, of which there are only so many.

    Errors are measured across seeds, and a ranking needs many opponents, so neither is starved.
    """
    chosen = min(seeds, max(math.isqrt(blocks), math.ceil(blocks / meetings), 1))
    return chosen, min(meetings, max(2, math.ceil(blocks / chosen)))


def balanced_pairings(sides: int, opponents: int, kept: Iterable[Pairing] = ()) -> list[Pairing]:
    """Every side meets so many opponents, or now and then one more, and all are connected.

    It starts from the pairings that are `kept`. A newcomer takes the place of each side in some of
    them, so nobody else has a game to play.
    """
    graph = _Graph(sides, kept)
    for side in graph.random.permutation(sides).tolist():
        while len(graph.met[side]) < opponents:
            graph.find_opponent(side, opponents)
    graph.connect()
    return graph.pairings()


class _Graph:
    def __init__(self, sides: int, kept: Iterable[Pairing]) -> None:
        self.random = np.random.RandomState(0)  # NumPy never changes this stream
        self.met: list[set[int]] = [set() for _ in range(sides)]
        for one, other in kept:
            self._join(one, other)

    def pairings(self) -> list[Pairing]:
        return [(one, it) for one, met in enumerate(self.met) for it in sorted(met) if one < it]

    def find_opponent(self, side: int, opponents: int) -> None:
        met = self.met
        strangers = [it for it in range(len(met)) if it != side and it not in met[side]]
        if short := [each for each in strangers if len(met[each]) < opponents]:
            self._join(side, short[self.random.randint(len(short))])
            return
        self.random.shuffle(strangers)
        # A pairing is split between this side and a partner that is short too, or else itself.
        short = [it for it in sorted(met[side]) if len(met[it]) < opponents]
        partner = short[0] if short and len(met[side]) == opponents - 1 else side
        splits = ((it, other) for it in strangers for other in sorted(met[it] - met[partner]))
        if pairing := next((each for each in splits if each[1] != partner), None):
            self._part(*pairing)
            self._join(side, pairing[0])
            self._join(partner, pairing[1])
        else:
            self._join(side, min(strangers, key=lambda each: len(met[each])))

    def connect(self) -> None:
        """Two groups swap a pairing each, which keeps every side's count."""
        while len(groups := self._groups()) > 1:
            (a, b), (c, d) = (self._spare_pairing(group) for group in groups[:2])
            self._part(a, b)
            self._part(c, d)
            self._join(a, c)
            self._join(b, d)

    def _spare_pairing(self, group: set[int]) -> Pairing:
        """One on a cycle, which a walk that never turns back must reach."""
        before, side, seen = -1, min(group), set[int]()
        while side not in seen:
            seen.add(side)
            before, side = side, min(self.met[side] - {before})
        return before, side

    def _groups(self) -> list[set[int]]:
        groups, left = [], set(range(len(self.met)))
        while left:
            group = edge = {min(left)}
            while edge := set(itertools.chain(*(self.met[each] for each in edge))) - group:
                group = group | edge
            groups.append(group)
            left -= group
        return groups

    def _join(self, one: int, other: int) -> None:
        self.met[one].add(other)
        self.met[other].add(one)

    def _part(self, one: int, other: int) -> None:
        self.met[one].remove(other)
        self.met[other].remove(one)
