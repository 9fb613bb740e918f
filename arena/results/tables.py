"""Groups runs into tables by their setting, and finds the games of each meeting among them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena.results.outcomes import Mask, Outcomes, outcomes_of
from arena.results.scoring import Scoring, scoring_of
from arena.running.formats import Meeting
from arena.running.runs import Run
from arena.running.sides import Side, SideKey, without_repeats
from arena.running.tally import may_repeat, tally_of
from arena.seeds.ranges import Seeds
from arena.store.store import Store


@dataclass(frozen=True)
class Table:
    """The runs of one setting, oldest first. It has a row for each side, known by an id."""

    seeds: Seeds
    runs: list[Run]
    interim: bool = False  # whether to rank an unfinished run on its games so far

    @property
    def scoring(self) -> Scoring:
        return scoring_of(self.runs[-1].details.game.scoring)

    @cached_property
    def rows(self) -> dict[str, Side]:
        """An id is a fingerprint, with #2, #3 and so on for further sides that share it."""
        newest_first = [side for run in reversed(self.runs) for side in run.details.sides]
        rows, uses = {}, Counter[str]()
        for side in without_repeats(newest_first):
            uses[side.fingerprint] += 1
            count = uses[side.fingerprint]
            rows[f"{side.fingerprint}#{count}" if count > 1 else side.fingerprint] = side
        return rows

    @cached_property
    def _ids(self) -> dict[SideKey, str]:
        """A side with no name shares the row of one that plays the same games."""
        unnamed: dict[SideKey, str] = {
            (None, *side.player): id for id, side in reversed(self.rows.items())
        }
        return {**unnamed, **{side.key: id for id, side in self.rows.items()}}

    def id_of(self, side: Side) -> str:
        return self._ids[side.key]


@dataclass(frozen=True, kw_only=True)
class Source:
    """The games of one meeting, from the run that has most of them."""

    run: Run
    meeting: Meeting
    outcomes: dict[str, Outcomes]  # by row, in the order of the meeting's sides
    played: Mask
    counted: Mask  # played, and no repeat of an earlier block

    @cached_property
    def missing(self) -> int:
        """Games still to be played."""
        if self.run.registration.imported:
            return 0
        return int((~self.played).sum()) * len(self.meeting.slots)


def tables_of(store: Store, runs: Sequence[Run]) -> list[Table]:
    tables: dict[object, Table] = {}
    for run in runs:
        seeds, details, registration = run.seeds_used(store), run.details, run.registration
        field = tuple(each and each.player for each in details.field_members)
        adjuster = details.adjuster.fingerprint if details.adjuster else None
        key = (registration.game, seeds, registration.limits, adjuster, run.format.name, field)
        tables.setdefault(
            (key, details.luck_fit, registration.imported), Table(seeds, [])
        ).runs.append(run)
    return list(tables.values())


def sources_of(
    store: Store, table: Table, metrics: Sequence[str], only: Collection[object] | None
) -> list[Source]:
    """Among runs with as many games, the newest. `only` are the keys of the sides to keep."""
    sides = (side for run in table.runs for side in run.details.sides)
    wanted = {table.id_of(side) for side in sides if only is None or side.key in only}
    best: dict[frozenset[str], Source] = {}
    for run in reversed(table.runs):
        for meeting in run.format.meetings:
            ids = [table.id_of(run.details.policies[side]) for side in meeting.sides]
            key = frozenset(ids)
            if len(key) < len(ids) or not key <= wanted or (key in best and not best[key].missing):
                continue
            outcomes = list(outcomes_of(store, run, meeting, len(table.seeds), metrics).values())
            played = np.all([each.played for each in outcomes], axis=0)
            source = Source(
                run=run,
                meeting=meeting,
                outcomes=dict(zip(ids, outcomes, strict=True)),
                played=played,
                counted=played,
            )
            if key not in best or source.missing < best[key].missing:
                best[key] = source
    return _without_repeats(store, table, list(best.values()))


def _without_repeats(store: Store, table: Table, sources: list[Source]) -> list[Source]:
    repeats = [np.zeros(len(table.seeds), bool) for _ in sources]
    for mask, source in zip(repeats, sources, strict=True):
        if may_repeat(store, source.run, source.meeting):
            counted = tally_of(store, source.run, [source.meeting], len(table.seeds)).counted
            mask[: len(counted)] = np.logical_not(counted)
    if not sources:
        return []
    left_out = table.scoring.left_out(repeats, [each.played for each in sources])
    return [
        replace(source, counted=source.played & ~mask)
        for source, mask in zip(sources, left_out, strict=True)
    ]


def pooled(sources: Sequence[Source]) -> dict[str, Outcomes]:
    """Each row's outcomes in all its meetings."""
    parts: dict[str, list[Outcomes]] = defaultdict(list)
    for source in sources:
        for id, outcomes in source.outcomes.items():
            parts[id].append(outcomes.only(source.counted))
    return {id: Outcomes.joined(each) for id, each in parts.items()}
