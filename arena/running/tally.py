"""From stored games to samples: one outcome a seed for each policy, and which pairs count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.play.records import Luck, Record
from arena.running.registration import Run
from arena.specs.entries import ADJUSTED
from arena.stats.sequential import SequentialTest, Sprt
from arena.store.games import Columns
from arena.store.runs import Lineup
from arena.store.store import Store

_REPEATS_IN_A_ROW = 200  # after so many, a sequential test has run out of distinct games


@dataclass(frozen=True)
class Sheet:
    """One policy's outcomes over a cohort, with NaN where a game is missing.

    With two seats, an outcome is the mean over the two games of a pair.
    """

    columns: Columns
    games_a_seed: int

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return self.columns[name]

    @property
    def played(self) -> NDArray[np.bool_]:
        return np.isfinite(self["score"])

    def only(self, kept: NDArray[np.bool_]) -> Sheet:
        if kept.all():
            return self
        return Sheet(
            {name: column[kept] for name, column in self.columns.items()}, self.games_a_seed
        )

    def count(self, flag: str) -> int:
        return round(float(np.nansum(self[f":{flag}"])) * self.games_a_seed)

    @property
    def metered(self) -> bool:
        return self.count("metered") > 0

    def per_move(self, name: str) -> float:
        return float(np.nansum(self[name]) / max(np.nansum(self[":turns"]), 1))


def sheets_of(
    store: Store, run: Run, lineups: Sequence[Lineup], used: int, metrics: Sequence[str] = ()
) -> list[Sheet]:
    """For one seat, the sheet of a lineup; for two, both sides of a pairing's two lineups."""
    own = [name for name in metrics if name in run.details.game.metrics]
    tables = [store.games.columns(run.row.id, lineup.id, used, own) for lineup in lineups]
    if len(tables) == 1:
        return [Sheet(_seat(tables[0], 0, used), 1)]
    sides = [
        [_seat(table, (side + slot) % 2, used) for slot, table in enumerate(tables)]
        for side in (0, 1)
    ]
    return [Sheet({name: (one[name] + other[name]) / 2 for name in one}, 2) for one, other in sides]


def field_sheets(store: Store, run: Run, metrics: Sequence[str]) -> dict[str, Sheet]:
    """By fingerprint, for the policies that have all their games.

    With two seats, those are their games against the baseline: the first policy of a gauntlet,
    or the second of a match.
    """
    seats, sheets = run.details.game.seats, {}
    for start in range(0, len(run.lineups), seats):
        lineups = run.lineups[start : start + seats]
        side = int(seats == 2 and run.row.kind == "tournament")
        sheet = sheets_of(store, run, lineups, len(run.seeds), metrics)[side]
        if sheet.played.all():
            sheets[run.registration.policies[lineups[0].policies[side]]] = sheet
    return sheets


def _seat(table: Columns, seat: int, used: int) -> Columns:
    """The colon keeps bookkeeping apart from the names of a game's metrics."""
    work = table[f"work_{seat}"]
    columns = {
        "score": 1 - table["score"] if seat else table["score"],
        "moves": table["moves"],
        "work": work,
        "seconds": table[f"seconds_{seat}"],
        ":turns": table["moves"] - table["moves_0"] if seat else table["moves_0"],
        ":metered": np.isfinite(work),
        ":capped": table["capped"],
        ":forfeited": table["forfeited"] * (table["score"] == seat),
        **{name.removeprefix("metric:"): each for name, each in table.items() if ":" in name},
    }
    if "luck" in table:
        columns[ADJUSTED] = table["score"] - table["luck"]
        columns[":luck_seconds"] = table["luck_seconds"]
    positions = table["position"].astype(np.int64)
    spread = {name: np.full(used, np.nan) for name in columns}
    for name, column in columns.items():
        spread[name][positions] = column
    return spread


@dataclass(frozen=True)
class Trace:
    """As much of a game as counting pairs needs."""

    score: float  # less its luck, in a run that measures that
    identity: int
    has_opening: bool

    @classmethod
    def of(cls, record: Record, luck: Luck | None) -> Trace:
        return cls(
            record.score - (luck.points if luck else 0.0),
            hash((record.opening, record.actions, record.score)),
            record.opening is not None,
        )


def traces_of(store: Store, run: Run, lineup: int, used: int) -> Iterator[tuple[int, Trace]]:
    """Each stored game, with its position in the cohort."""
    luck = store.games.luck(run.row.id, lineup, used)
    for position, record in store.games.records(run.row.id, lineup, used):
        yield position, Trace.of(record, luck.get(record.seed))


class Tally:
    """Takes pairs in cohort order: drops repeats of one game, and feeds a sequential test."""

    def __init__(self, seats: int, sprt: Sprt | None = None) -> None:
        self._seats = seats
        self.test = SequentialTest(sprt) if sprt else None
        self.counted: list[bool] = []
        self._seen: set[tuple[int, int]] = set()
        self._streak = 0

    @property
    def stopped(self) -> bool:
        return self.test is not None and (
            self.test.decision is not None or self._streak >= _REPEATS_IN_A_ROW
        )

    def add(self, first: Trace, second: Trace) -> None:
        identity = (first.identity, second.identity)
        # Equal moves may hide different deals, unless the game says that the openings were equal.
        # But two seats that have only ever played one pair are taken to be repeating it.
        certain = first.has_opening or (self._seats == 2 and len(self._seen) == 1)
        repeat = certain and identity in self._seen
        self._seen.add(identity)
        self._streak = self._streak + 1 if repeat else 0
        self.counted.append(not repeat)
        if self.test and not repeat:
            # With two seats both are seat 0's scores, and so this is also the pair's margin.
            self.test.add(first.score - second.score)


def tally_of(
    store: Store, run: Run, lineups: Sequence[Lineup], used: int, sprt: Sprt | None = None
) -> Tally:
    """Over the stored pairs, up to the first that is missing or that stops the test."""
    tally = Tally(run.details.game.seats, sprt)
    streams = (traces_of(store, run, lineup.id, used) for lineup in lineups)
    for expected, ((i, first), (j, second)) in enumerate(zip(*streams, strict=False)):
        if tally.stopped or not expected == i == j:
            break
        tally.add(first, second)
    return tally


def may_repeat(store: Store, run: Run, lineup: Lineup) -> bool:
    first = store.games.some(lineup.id, 1)
    return run.details.game.seats == 2 or any(record.opening is not None for record in first)
