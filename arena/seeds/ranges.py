"""Ordered lists of seeds, kept as spans so that millions cost nothing."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

MAX_SEEDS = 10_000_000
Span = tuple[int, int]  # first seed, count


@dataclass(frozen=True)
class Seeds:
    spans: tuple[Span, ...] = ()

    @classmethod
    def of(cls, spans: Iterable[Span]) -> Seeds:
        """Joins spans that touch, so that one list of seeds has one form."""
        joined: list[Span] = []
        for first, count in spans:
            if joined and sum(joined[-1]) == first:
                joined[-1] = (joined[-1][0], joined[-1][1] + count)
            elif count > 0:
                joined.append((first, count))
        return cls(tuple(joined))

    def __len__(self) -> int:
        return sum(count for _, count in self.spans)

    def __str__(self) -> str:
        shown = [f"{spell(first)}:{count}" for first, count in self.spans[:3]]
        return ", ".join(shown) + (f", ... ({len(self):,} in all)" if self.spans[3:] else "")

    def __or__(self, other: Seeds) -> Seeds:
        return Seeds(self.spans + other.spans).sorted()

    def __sub__(self, other: Seeds) -> Seeds:
        return Seeds.of(span for span, inside in self._cut(other) if not inside)

    def __and__(self, other: Seeds) -> Seeds:
        return Seeds.of(span for span, inside in self._cut(other) if inside)

    def array(self) -> NDArray[np.int64]:
        firsts, counts = np.array(self.spans, np.int64).reshape(-1, 2).T
        offsets = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
        return np.asarray(offsets + np.arange(len(offsets)), np.int64)

    def head(self, count: int) -> Seeds:
        spans = []
        for first, length in self.spans:
            spans.append((first, min(length, count)))
            count -= spans[-1][1]
        return Seeds.of(spans)

    def position_of(self, seed: int) -> int | None:
        position = 0
        for first, count in self.spans:
            if first <= seed < first + count:
                return position + seed - first
            position += count
        return None

    def sorted(self) -> Seeds:
        """In rising order, each seed once."""
        spans, reached = [], 0
        for first, count in sorted(self.spans):
            start = max(first, reached)
            spans.append((start, max(0, first + count - start)))
            reached = max(reached, first + count)
        return Seeds.of(spans)

    def overlaps(self, first: int, count: int) -> bool:
        index = bisect_right(self._edges, first)
        return index % 2 == 1 or (index < len(self._edges) and self._edges[index] < first + count)

    @cached_property
    def _edges(self) -> list[int]:
        """Where each stretch of these seeds starts and stops, in rising order."""
        return [edge for first, count in self.sorted().spans for edge in (first, first + count)]

    def _cut(self, other: Seeds) -> Iterator[tuple[Span, bool]]:
        """These seeds in pieces, each wholly inside `other` or wholly outside."""
        edges = other._edges if self.spans else []
        for first, count in self.spans:
            stop = first + count
            while first < stop:
                index = bisect_right(edges, first)
                end = min(stop, edges[index]) if index < len(edges) else stop
                yield (first, end - first), index % 2 == 1
                first = end


def spell(seed: int) -> str:
    return f"0x{seed:X}" if seed >= 2**24 else str(seed)
