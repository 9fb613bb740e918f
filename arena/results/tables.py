"""Groups runs by their setting, and finds each policy's games among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.running.registration import Run
from arena.running.tally import Sheet, sheets_of, tally_of
from arena.seeds.ranges import Seeds
from arena.specs.entries import Entry
from arena.store.runs import Lineup
from arena.store.store import Store


@dataclass(frozen=True)
class Source:
    """Where one policy's games, or one pairing's, lie in the store."""

    run: Run
    lineups: list[Lineup]
    sheets: list[Sheet]  # a side each
    repeats: int = 0

    @property
    def entries(self) -> list[Entry]:
        return [self.run.details.policies[index] for index in self.lineups[0].policies]

    @property
    def missing(self) -> int:
        """Seeds still to be played."""
        return int((~self.sheets[0].played).sum()) - self.repeats


@dataclass
class Field:
    """The runs of one setting."""

    seeds: Seeds
    runs: list[Run] = field(default_factory=list)


def fields_of(store: Store, runs: Sequence[Run]) -> list[Field]:
    fields: dict[object, Field] = {}
    for run in runs:
        seeds = run.seeds_used(store)
        key = (run.registration.game, seeds, run.registration.limits, run.registration.luck_model)
        fields.setdefault(key, Field(seeds)).runs.append(run)
    return list(fields.values())


def sources_of(
    store: Store, field: Field, metrics: Sequence[str], only: set[str] | None
) -> list[Source]:
    """For each policy or pairing, its fullest games; among equals, the newest."""
    best: dict[frozenset[str], Source] = {}
    for run in reversed(field.runs):
        seats = run.details.game.seats
        for start in range(0, len(run.lineups), seats):
            lineups = run.lineups[start : start + seats]
            key = frozenset(run.registration.policies[index] for index in lineups[0].policies)
            if (
                len(key) < seats
                or (only is not None and not key <= only)
                or (key in best and not best[key].missing)
            ):
                continue
            source = _source(store, run, lineups, len(field.seeds), metrics)
            if key not in best or source.missing < best[key].missing:
                best[key] = source
    return list(best.values())


def _source(
    store: Store, run: Run, lineups: list[Lineup], used: int, metrics: Sequence[str]
) -> Source:
    sheets = sheets_of(store, run, lineups, used, metrics)
    if len(lineups) == 1:
        return Source(run, lineups, sheets)
    repeats = np.flatnonzero(~np.array(tally_of(store, run, lineups, used).counted, bool))
    for column in (column for sheet in sheets for column in sheet.columns.values()):
        column[repeats] = np.nan
    return Source(run, lineups, sheets, len(repeats))


def pooled(sources: Sequence[Source]) -> dict[str, Sheet]:
    """Each policy's outcomes, against all its opponents, by fingerprint."""
    parts: dict[str, list[Sheet]] = defaultdict(list)
    for source in sources:
        for entry, sheet in zip(source.entries, source.sheets, strict=True):
            parts[entry.fingerprint].append(sheet.only(sheet.played))
    return {
        fingerprint: sheets[0]
        if len(sheets) == 1
        else Sheet(
            {name: np.concatenate([each[name] for each in sheets]) for name in sheets[0].columns}, 2
        )
        for fingerprint, sheets in parts.items()
    }
