"""Decides when finished games are stored: at once, or in cohort order for a sequential test."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from arena.coordinator.schedule import Batch
from arena.design.runs import Run
from arena.hosts.faults import Fault
from arena.judging.tally import Tally, Trace, traces_of
from arena.play.records import Record


@dataclass
class PendingWrites:
    """What is ready to be stored, by lineup."""

    games: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    faults: list[tuple[int, Fault]] = field(default_factory=list)


def as_they_come(batches: list[Batch]) -> PendingWrites:
    pending = PendingWrites()
    for batch in batches:
        pending.games[batch.lineup] += batch.records
        if batch.fault:
            pending.faults.append((batch.lineup, batch.fault))
    return pending


class InCohortOrder:
    """Holds games back until their turn in the cohort.

    Short games finish first, so the order of arrival would bias the test. And games past the
    stopping point are never stored, so a run holds the same ones with any number of workers.
    """

    def __init__(self, run: Run) -> None:
        self.tally = Tally(run, run.part.format.meetings, run.sprt)
        self._games = run.store.games
        # Another run may store a different version of one of these games first.
        self._open = {it.id: it for it in run.lineups if not (it.shared or run.part.limits.timed)}
        self._lineups = {slot: run.lineups[slot].id for slot in self.tally.slots}
        # A trace stands for a game that is stored already.
        self._waiting: dict[tuple[int, int], Trace | Record | Fault] = {
            (lineup.id, position): trace
            for lineup in run.lineups
            for position, trace in traces_of(run, lineup, len(run.seeds))
        }
        self.admit([])

    def admit(self, batches: list[Batch]) -> PendingWrites:
        for batch in batches:
            for position, record in zip(batch.positions, batch.records, strict=True):
                self._waiting[batch.lineup, position] = record
            if batch.fault:
                self._waiting[batch.lineup, batch.fault_position] = batch.fault
        pending = PendingWrites()
        while not self.tally.stopped and self._take_block(pending):
            pass
        return pending

    def _take_block(self, pending: PendingWrites) -> bool:
        """Whether the next block was complete."""
        position, block = len(self.tally.counted), {}
        for slot, lineup in self._lineups.items():
            match self._waiting.get((lineup, position)):
                case Fault() as fault:
                    pending.faults.append((lineup, fault))
                    return False
                case Record() as record:
                    if lineup in self._open:
                        stored = self._games.get(self._open[lineup], record.seed)
                        record = replace(stored, luck=record.luck) if stored else record
                    block[slot] = Trace.of(record)
                case Trace() as trace:
                    block[slot] = trace
                case None:
                    return False
        for lineup in dict.fromkeys(self._lineups.values()):
            if isinstance(game := self._waiting.pop((lineup, position)), Record):
                pending.games[lineup].append(game)
        self.tally.add(block)
        return True
