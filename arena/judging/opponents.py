"""Each side's results against each opponent, which a ranking averages away."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from msgspec import Struct

from arena.judging.blocks import Blocks
from arena.judging.outcomes import MeetingOutcomes
from arena.play.games import ADJUSTED
from arena.stats.bounds import Sample
from arena.stats.cycles import significant_cycles


class CrossResult(Struct, frozen=True, kw_only=True, gc=False):
    """One side's results against another. Games are counted only in a game of outcomes."""

    id: str
    other_id: str
    mean_score: float
    other_mean_score: float
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    # The other's own record, which is no mirror image where both can win or both can lose.
    other_wins: int | None = None
    other_draws: int | None = None
    other_losses: int | None = None


def _scores(blocks: Blocks) -> Sample:
    """Those that a ranking goes by."""
    return blocks[ADJUSTED if ADJUSTED in blocks.metrics else "score"]


def cross_table(meetings: Sequence[MeetingOutcomes]) -> Iterator[CrossResult]:
    for meeting in (each for each in meetings if len(each.blocks) == 2 and each.counted.any()):
        (id, own), (other_id, other) = (
            (key, it.only(meeting.counted)) for key, it in meeting.blocks.items()
        )
        yield CrossResult(
            id=id,
            other_id=other_id,
            mean_score=float(_scores(own).mean()),
            other_mean_score=float(_scores(other).mean()),
            **own.results(),
            **{f"other_{name}": count for name, count in other.results().items()},
        )


class Opponents:
    """From the whole meetings among `ranked`. Sides that played apart have none.

    A repeated game counts here each time: that a side always loses it is the very thing to show.
    """

    def __init__(self, meetings: Sequence[MeetingOutcomes], ranked: Collection[str]) -> None:
        parts: dict[tuple[str, str], list[Sample]] = defaultdict(list)
        for meeting in meetings:
            if meeting.played.all() and all(id in ranked for id in meeting.blocks):
                for id, other in itertools.permutations(meeting.blocks, 2):
                    parts[id, other].append(_scores(meeting.blocks[id]))
        # On each seed: the first side's mean score at the tables that it shared with the second.
        self._scores = {pair: sum(each[1:], each[0]) / len(each) for pair, each in parts.items()}

    def worst(self) -> dict[str, tuple[float, str]]:
        """Each side's lowest mean score against one opponent, and that opponent."""
        results: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for (id, other), scores in self._scores.items():
            results[id].append((float(np.mean(scores)), other))
        return {id: min(each) for id, each in results.items()}

    def cycles(self) -> list[list[str]]:
        return significant_cycles(
            {
                (id, other): scores - self._scores[other, id]
                for (id, other), scores in self._scores.items()
                if id < other
            }
        )
