"""From stored games to samples: each side's outcome on each seed of a meeting."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.play.games import ADJUSTED
from arena.running.formats import Meeting
from arena.running.runs import Run
from arena.running.sides import Side
from arena.stats.luck_fit import fitted
from arena.store.games import Columns, GameColumns
from arena.store.store import Store

Mask = NDArray[np.bool_]
_RESULTS = {"wins": 1.0, "draws": 0.5, "losses": 0.0}  # in a game of outcomes


@dataclass(frozen=True)
class Outcomes:
    """One side's results, a row for each seed. A seed that lacks a game is NaN throughout."""

    metrics: Columns  # each the mean over the seats that count for the side
    totals: Columns  # the sums that `count` and `per_move` go by

    def __getitem__(self, metric: str) -> NDArray[np.float64]:
        return self.metrics[metric]

    @classmethod
    def joined(cls, parts: Sequence[Outcomes]) -> Outcomes:
        if len(parts) == 1:
            return parts[0]
        return cls(
            {name: np.concatenate([it.metrics[name] for it in parts]) for name in parts[0].metrics},
            {name: np.concatenate([it.totals[name] for it in parts]) for name in parts[0].totals},
        )

    @property
    def played(self) -> Mask:
        return np.isfinite(self["score"])

    def only(self, kept: Mask) -> Outcomes:
        if kept.all():
            return self
        return Outcomes(
            {name: column[kept] for name, column in self.metrics.items()},
            {name: column[kept] for name, column in self.totals.items()},
        )

    def count(self, total: str) -> int:
        return round(float(np.nansum(self.totals[total])))

    def results(self, scoring: str | None) -> dict[str, int]:
        """The games won, drawn and lost, where scores mean that."""
        return {name: self.count(name) for name in _RESULTS if scoring == "outcome"}

    @property
    def metered(self) -> bool:
        return self.count("metered") > 0

    def per_move(self, total: str) -> float:
        return float(np.nansum(self.totals[total]) / max(self.count("turns"), 1))


def outcomes_of(
    store: Store, run: Run, meeting: Meeting, used: int, metrics: Sequence[str] = ()
) -> dict[int, Outcomes]:
    """By side, over the first `used` seeds. They have the core metrics, and these of the game's."""
    own = [name for name in metrics if name in run.details.game.metrics]
    games = {slot: columns_of(store, run, slot, used, own) for slot in meeting.slots}
    return {side: _outcomes(games, seats) for side, seats in meeting.seats.items()}


def columns_of(
    store: Store, run: Run, slot: int, used: int, metrics: Sequence[str] = ()
) -> GameColumns:
    """The games of one seating, with a row for each seed, and NaN where a game is missing."""
    lineup = run.lineups[slot]
    games = store.games.columns(run.selection(lineup, used), len(lineup.policies), metrics)
    if run.details.luck_fit:
        scores = games.seats[0]["score"]
        games.shared["adjustment"] = scores - fitted(scores, games.shared["adjustment"])
    positions = games.shared["position"].astype(np.int64)
    if len(positions) == used:
        return games

    def spread(columns: Columns) -> Columns:
        full = {name: np.full(used, np.nan) for name in columns}
        for name, column in columns.items():
            full[name][positions] = column
        return full

    return GameColumns(
        spread(games.shared), list(map(spread, games.seats)), list(map(spread, games.metrics))
    )


def own_outcomes(store: Store, run: Run, metrics: Sequence[str]) -> dict[object, Outcomes]:
    """By each side's key, for those that have all their games.

    Where the sides meet the baseline, the others are measured against it, and it has no entry.
    """
    found: dict[object, Outcomes] = {}
    for meeting in run.format.meetings:
        for index, outcomes in outcomes_of(store, run, meeting, len(run.seeds), metrics).items():
            side: Side = run.details.policies[index]
            if outcomes.played.all() and not (run.format.sides_meet and side.role == "baseline"):
                found[side.key] = outcomes
    return found


def _outcomes(games: dict[int, GameColumns], seats: Sequence[tuple[int, int]]) -> Outcomes:
    figures = [_figures(games[slot], seat) for slot, seat in seats]
    metrics, totals = (
        {name: _sum([each[part][name] for each in figures]) for name in figures[0][part]}
        for part in (0, 1)
    )
    # A game counts once, however many of its seats the side holds.
    whole_games = [games[slot].shared for slot in dict.fromkeys(slot for slot, _ in seats)]
    totals["capped"] = _sum([each["capped"] for each in whole_games])
    totals["games"] = np.where(np.isfinite(totals["capped"]), len(whole_games), np.nan)
    if len(seats) > 1:
        metrics = {name: column / len(seats) for name, column in metrics.items()}
    return Outcomes(metrics, totals)


def _figures(games: GameColumns, seat: int) -> tuple[Columns, Columns]:
    """One seat's metrics, and its part of the totals."""
    own, shared = games.seats[seat], games.shared
    metrics = {name: own[name] for name in ("score", "work", "seconds")}
    metrics |= {"moves": shared["moves"], **games.metrics[seat]}
    totals = {name: own[name] for name in ("turns", "work", "seconds", "lost_on_time", "forfeited")}
    # A seat that never had a turn did no work, and that says nothing of its policy.
    totals["metered"] = (own["work"] + own["turns"] > 0).astype(np.float64)
    totals |= {name: (own["score"] == score) * 1.0 for name, score in _RESULTS.items()}
    if "adjustment" in shared:
        metrics[ADJUSTED] = own["score"] - shared["adjustment"]
        totals["adjustment_seconds"] = shared["adjustment_seconds"]
    return metrics, totals


def _sum(columns: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    return functools.reduce(np.add, columns)
