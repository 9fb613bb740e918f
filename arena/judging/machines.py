"""A run's games by the machine that played them, and whether any machine's results differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.design.runs import Run
from arena.judging.blocks import figures_of
from arena.play.records import Machine
from arena.stats.strata import Results, odd_sources

FALSE_FLAGS = 0.01  # the chance that a run on like machines has one flagged
Columns = dict[str, NDArray[Any]]


class MachineRow(Struct, frozen=True, kw_only=True):
    name: str
    processor: str
    games: int
    clock_scale: float  # the mean
    candidate_score: float | None  # its mean here, in a match
    faults: int  # forfeits and losses on time
    work_per_second: float | None
    differs: list[str]  # `scores`, `faults`, both or neither


def machines_of(holders: Sequence[Run]) -> list[MachineRow]:
    """The busiest first. A store that knows one machine, and no scaled clock, has no rows."""
    known = holders[0].store.games.machines() if holders else {}
    if len(known) < 2 and all(each.clock_scale == 1 for each in known.values()):
        return []
    if not (parts := [each for each in _seats(holders) if len(each["machine"])]):
        return []
    table = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
    names = list(dict.fromkeys((each.name, each.processor) for each in known.values()))
    sources, scales = np.zeros(max(known) + 1, np.int64), np.ones(max(known) + 1)
    for id, each in known.items():
        sources[id], scales[id] = names.index((each.name, each.processor)), each.clock_scale
    table |= {"source": sources[table["machine"]], "scale": scales[table["machine"]]}
    differs = _differences(table)
    rows = [
        _row(Machine(*name), {key: it[own] for key, it in table.items()}, differs[source])
        for source, name in enumerate(names)
        if (own := table["source"] == source).any()
    ]
    return sorted(rows, key=lambda row: -row.games)


def _seats(holders: Sequence[Run]) -> Iterator[Columns]:
    """For each seat of each lineup, a row for each game whose machine is known."""
    subjects: dict[object, int] = {}
    stratum, offset = 0, 0
    for run in holders:
        used = len(run.seeds_used())
        for slot in {lineup.id: slot for slot, lineup in enumerate(run.lineups)}.values():
            lineup = run.lineups[slot]
            machines = run.store.games.machines_in(run.selection(lineup, used))
            machines[: lineup.repeated] = 0
            for seat, own in enumerate(figures_of(run, slot, used).seats if machines.any() else ()):
                side, kept = run.seated(lineup)[seat], (machines > 0) & np.isfinite(own["score"])
                facts = {
                    "stratum": (stratum := stratum + 1),
                    "subject": subjects.setdefault(side.group or side.player, len(subjects)),
                    "is_first": seat == 0,
                    "is_candidate": side.role == "candidate" and run.design.paired,
                }
                yield {
                    "machine": machines[kept],
                    "block": offset + np.flatnonzero(kept),
                    "fault": (own["forfeit"] | own["lost_on_time"])[kept] * 1.0,
                    **{name: own[name][kept] for name in ("score", "work", "seconds")},
                    **{name: np.full(kept.sum(), value) for name, value in facts.items()},
                }
        offset += used


def _differences(table: Columns) -> dict[int, list[str]]:
    found: dict[int, list[str]] = defaultdict(list)
    tests = {"scores": table["subject"], "faults": np.zeros_like(table["subject"])}
    for name, subjects in tests.items():
        blocks = subjects * (table["block"].max() + 1) + table["block"]
        results = Results(
            values=table[name.removesuffix("s")],
            sources=table["source"],
            strata=table["stratum"],
            subjects=subjects,
            clusters=np.unique(blocks, return_inverse=True)[1],
        )
        for source in odd_sources(results, FALSE_FLAGS / len(tests), only_higher=name == "faults"):
            found[source].append(name)
    return found


def _row(machine: Machine, own: Columns, differs: list[str]) -> MachineRow:
    metered, scores = np.isfinite(own["work"]), own["score"][own["is_candidate"]]
    seconds = own["seconds"][metered].sum()
    return MachineRow(
        name=machine.name,
        processor=machine.processor,
        games=int(own["is_first"].sum()),
        clock_scale=float(own["scale"].mean()),
        candidate_score=float(scores.mean()) if len(scores) else None,
        faults=int(own["fault"].sum()),
        work_per_second=float(own["work"][metered].sum() / seconds) if seconds else None,
        differs=differs,
    )
