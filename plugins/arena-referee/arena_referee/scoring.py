"""Turns a referee's results into each seat's score."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

import arena
from arena_referee.results import RefereeError, Result


@dataclass(frozen=True)
class Places:
    """The share of the other seats that a seat beat, with a tie as half. With two, an outcome."""

    name: str
    range = (0.0, 1.0)

    def scores(self, results: Sequence[Result], failed: Collection[int]) -> list[float]:
        merits = _means([_shares(_merits(result)) for result in results])
        shares = _shares([-1.0 if seat in failed else each for seat, each in enumerate(merits)])
        return [0.0 if seat in failed else share for seat, share in enumerate(shares)]


@dataclass(frozen=True)
class Points:
    """The referee's own scores."""

    range: tuple[float, float] | None
    name = "points"

    def scores(self, results: Sequence[Result], failed: Collection[int]) -> list[float]:
        given = [result.scores for result in results if result.scores]
        if len(given) < len(results):
            raise RefereeError(
                "the referee printed `ranks` but no `scores`, which a game of points or of one seat"
                " needs. Have it print them, or score by places"
            )
        scores = _means(given)
        if self.range is None:
            return scores
        return [self.range[0] if seat in failed else each for seat, each in enumerate(scores)]


Scoring = Places | Points


def scoring_for(seats: int, points: bool, score_range: list[float] | None) -> Scoring:
    if not points and seats > 1:
        if score_range is not None:
            raise arena.InputError(
                "score_range is for the referee's own scores, and places run from 0 to 1. Add"
                " points=true, or leave it out."
            )
        return Places("outcome" if seats == 2 else "points")
    match score_range:
        case None:
            return Points(None)
        case [low, high] if low < high and math.isfinite(high - low):
            return Points((low, high))
    raise arena.InputError("score_range takes the lowest and the highest score: [0, 100].")


def _merits(result: Result) -> list[float]:
    """Ranks come first, since they may hold the game's tie-breaks."""
    return [-rank for rank in result.ranks] if result.ranks else result.scores or []


def _shares(merits: Sequence[float]) -> list[float]:
    beaten = (sum(own > each for each in merits) + (merits.count(own) - 1) / 2 for own in merits)
    return [count / (len(merits) - 1) for count in beaten]


def _means(games: Sequence[Sequence[float]]) -> list[float]:
    return [fmean(seat) for seat in zip(*games, strict=True)]
