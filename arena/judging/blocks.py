"""From stored games to samples: each side's outcome on each seed of a meeting."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.design.formats import Meeting
from arena.design.runs import Run
from arena.design.sides import Side
from arena.play.games import ADJUSTED
from arena.stats.luck_fit import fitted
from arena.store.games import Figures

_charges_of = attrgetter("charges")
Mask = NDArray[np.bool_]
Columns = dict[str, NDArray[Any]]
_CHARGE = "charge."  # before its name, among columns
_RESULTS = {"wins": 1.0, "draws": 0.5, "losses": 0.0}  # in a game of outcomes
_RATES = {"forfeits": "forfeit", "time_losses": "lost_on_time"}
# What is kept of a seat's record, as what a missing game has there. Small types save memory.
_SEAT_FIELDS = {
    **dict.fromkeys(("score", "seconds", "work"), np.float64("nan")),
    "turns": np.int32(0),
    **dict.fromkeys(_RATES.values(), np.False_),
}


@dataclass(frozen=True)
class Blocks:
    """One side's results, a row for each seed. A seed that lacks a game has no score."""

    metrics: Columns  # each the mean over the seats that count for the side
    totals: Columns  # the sums that `count` and `per_move` go by

    def __getitem__(self, metric: str) -> NDArray[np.float64]:
        return self.metrics[metric]

    @classmethod
    def joined(cls, parts: Sequence[Blocks]) -> Blocks:
        """With the figures that every part has, and the charges that any has."""

        def join(tables: list[Columns]) -> Columns:
            charges = {name: None for each in tables for name in each if name.startswith(_CHARGE)}
            blanks = (dict.fromkeys(charges, np.zeros(len(it["score"]))) for it in parts)
            tables = (
                [blank | each for blank, each in zip(blanks, tables, strict=True)]
                if charges
                else tables
            )
            names = (name for name in tables[0] if all(name in each for each in tables))
            return {name: np.concatenate([each[name] for each in tables]) for name in names}

        if len(parts) == 1:
            return parts[0]
        return cls(join([it.metrics for it in parts]), join([it.totals for it in parts]))

    @property
    def played(self) -> Mask:
        return np.isfinite(self["score"])

    def only(self, kept: Mask) -> Blocks:
        if kept.all():
            return self
        return Blocks(
            {name: column[kept] for name, column in self.metrics.items()},
            {name: column[kept] for name, column in self.totals.items()},
        )

    def count(self, total: str) -> int:
        return int(self.totals[total].sum())

    def results(self) -> dict[str, int]:
        """The games won, drawn and lost, where scores mean that."""
        return {name: self.count(name) for name in _RESULTS if name in self.totals}

    def costs(self) -> dict[str, Any]:
        """Its mishaps and its thinking, as reports name them."""
        metered = self.count("metered") > 0
        return {
            "capped": self.count("capped"),
            "forfeits": self.count("forfeit"),
            "time_losses": self.count("lost_on_time"),
            "metered": metered,
            "work_per_move": self.per_move("work") if metered else None,
            "ms_per_move": 1000 * self.per_move("seconds") if len(self["score"]) else None,
            "charges": self.charges(),
        }

    def charges(self) -> dict[str, float]:
        """Each as the mean of a seat in a game."""
        own = {key: it for key, it in self.totals.items() if key.startswith(_CHARGE)}
        seats = max(self.count("seats"), 1) if own else 1
        return {key.removeprefix(_CHARGE): float(it.sum()) / seats for key, it in own.items()}

    def per_move(self, total: str) -> float:
        return float(np.nansum(self.totals[total]) / max(self.count("turns"), 1))


@dataclass(frozen=True)
class SeatingFigures:
    """The games of one seating, with a row for each seed. Work that was not reported is NaN."""

    shared: Columns  # moves and capped; and luck_seconds, if there is luck
    seats: list[Columns]  # the numbers of a SeatRecord, the game's metrics, and any luck


def blocks_of(run: Run, meeting: Meeting, used: int, metrics: Sequence[str] = ()) -> list[Blocks]:
    """For each side of the meeting, on the first `used` seeds: the core metrics, and these."""
    games = {slot: figures_of(run, slot, used, metrics) for slot in meeting.slots}
    return [_blocks(run, games, seats, metrics) for seats in meeting.seats.values()]


def imported_blocks(run: Run, side: Side, used: int) -> tuple[Blocks, bool]:
    """Its scores on the first `used` seeds. If it lacks any: all that it has, and True."""
    own, seeds = run.store.scores.get(side.fingerprint), run.seeds.head(used).array().tolist()
    by_seed = dict(zip(own.seeds or (), own.scores, strict=False))
    is_paired = all(seed in by_seed for seed in seeds)
    scores = np.array([by_seed[seed] for seed in seeds] if is_paired else own.scores, float)
    unknown = dict.fromkeys(("work", "seconds", "moves"), np.full(len(scores), np.nan))
    none = dict.fromkeys((*_SEAT_FIELDS, "metered", "capped"), np.zeros(len(scores)))
    return Blocks(
        {"score": scores} | unknown, none | dict.fromkeys(("games", "seats"), np.ones(len(scores)))
    ), not is_paired


def figures_of(run: Run, slot: int, used: int, metrics: Sequence[str] = ()) -> SeatingFigures:
    lineup, games = run.lineups[slot], run.store.games
    own = [name for name in metrics if name in run.part.game.metrics]
    blank = _SEAT_FIELDS | {f"game.{name}": np.float64("nan") for name in own}
    figures = SeatingFigures(
        {"moves": np.full(used, np.nan), "capped": np.zeros(used, bool)},
        [{name: np.full(used, value) for name, value in blank.items()} for _ in lineup.policies],
    )
    for chunk in games.figures(run.selection(lineup, used)):
        _fill_in(figures, chunk, own)
    if run.part.luck_model:
        luck = games.luck(run.selection(lineup, used))
        table = np.full((used, 1 + len(lineup.policies)), np.nan)
        for position, each in luck.items():
            table[position] = each.seconds, *each.points
        figures.shared["luck_seconds"] = table[:, 0]
        for seat, points in zip(figures.seats, table.T[1:], strict=True):
            seat["score"][np.isnan(points)] = np.nan  # A game counts once its luck is known.
            seat["luck"] = points
    return figures


def _fill_in(figures: SeatingFigures, chunk: Figures, metrics: Sequence[str]) -> None:
    at = np.array(chunk.positions)
    figures.shared["moves"][at] = chunk.moves
    figures.shared["capped"][at] = [end == "cap" for end in chunk.ends]
    shared = msgspec.json.decode(f"[{','.join(chunk.metrics)}]") if metrics else []
    for columns, records in zip(figures.seats, zip(*chunk.seats, strict=True), strict=True):
        for name in _SEAT_FIELDS:
            values = list(map(attrgetter(name), records))
            if values.count(None) < len(values):  # which is far quicker than converting each None
                columns[name][at] = np.array(values, columns[name].dtype)
        for name in dict.fromkeys(itertools.chain(*filter(None, map(_charges_of, records)))):
            column = columns.setdefault(_CHARGE + name, np.zeros(len(columns["score"])))
            column[at] = [each.charges.get(name, 0.0) for each in records]
        for name in metrics:
            pairs = zip(records, shared, strict=True)
            columns[f"game.{name}"][at] = [it.metrics.get(name, game[name]) for it, game in pairs]


def _blocks(
    run: Run,
    games: dict[int, SeatingFigures],
    seats: Sequence[tuple[int, int]],
    metrics: Sequence[str],
) -> Blocks:
    figures = [_of_seat(run, games[slot], seat, metrics) for slot, seat in seats]
    means, totals = (_sums([each[part] for each in figures]) for part in (0, 1))
    totals["seats"] = _sum([np.isfinite(each["score"]) for each, _ in figures])
    # A game counts once, however many of its seats the side holds.
    whole_games = [games[slot].shared for slot in dict.fromkeys(slot for slot, _ in seats)]
    totals["capped"] = _sum([each["capped"] for each in whole_games])
    totals["games"] = _sum([np.isfinite(each["moves"]) for each in whole_games])
    if len(seats) > 1:
        means = {name: column / len(seats) for name, column in means.items()}
    return Blocks(means, totals)


def _of_seat(
    run: Run, games: SeatingFigures, seat: int, asked: Sequence[str]
) -> tuple[Columns, Columns]:
    """One seat's metrics, and its part of the totals."""
    own = games.seats[seat]
    metrics = {name: own[name] for name in ("score", "work", "seconds")}
    # A seat that never had a turn did no work, and that says nothing of its policy.
    own["work"][(own["turns"] == 0) & np.isnan(own["work"]) & np.isfinite(own["score"])] = 0
    metrics["moves"] = games.shared["moves"]
    metrics |= {name: own[field] * 1.0 for name, field in _RATES.items() if name in asked}
    metrics |= {name: own[f"game.{name}"] for name in asked if f"game.{name}" in own}
    for name in (each for each in asked if each in run.part.charges):
        metrics[name] = own.get(_CHARGE + name, 0.0) + 0 * own["score"]  # NaN with no game
    totals = {name: own[name] for name in _SEAT_FIELDS if name != "score"}
    totals |= {name: column for name, column in own.items() if name.startswith(_CHARGE)}
    totals["metered"] = np.isfinite(own["work"]) & (own["turns"] > 0)
    if run.part.game.scoring == "outcome":
        totals |= {name: own["score"] == score for name, score in _RESULTS.items()}
    if "luck" in own:
        score, luck = own["score"], own["luck"]
        metrics[ADJUSTED] = fitted(score, luck) if run.part.fits_luck else score - luck
        totals["luck_seconds"] = games.shared["luck_seconds"]
    return metrics, totals


def _sums(tables: list[Columns]) -> Columns:
    names = dict.fromkeys(itertools.chain(*tables))
    return {name: _sum([each[name] for each in tables if name in each]) for name in names}


def _sum(columns: list[NDArray[Any]]) -> NDArray[Any]:
    return np.sum(columns, axis=0) if columns[1:] else columns[0]
