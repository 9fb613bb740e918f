"""Plays whatever games a registered run still lacks. What is left is read from the store alone."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from arena.play.audit import Audit
from arena.play.records import Fault
from arena.play.tasks import Play
from arena.running.events import Caution, GamesStored, PlayEnded, PlayStarted
from arena.running.failures import Failures
from arena.running.runs import Run, adjust_task, longest_budget, play_task
from arena.running.sequence import InCohortOrder, PendingWrites, as_they_come
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.store.inputs import InputRow
from arena.store.runs import Lineup
from arena.workers.schedule import Backlog, Batch, Schedule


class Runner:
    """`participants` are the run's own, with their files where they now lie."""

    def __init__(self, workspace: Workspace, run: Run, participants: Participants) -> None:
        self._workspace, self._store, self._emit = workspace, workspace.store, workspace.emit
        self._run, self._participants, self._limits = run, participants, run.registration.limits
        self._lineups = {lineup.id: lineup for lineup in run.lineups}
        self._failures = Failures(workspace, run)
        self._inputs: dict[int, set[InputRow]] = defaultdict(set)  # those recorded, by lineup
        self._sequence = InCohortOrder(self._store, run) if run.registration.sprt else None

    def play(self) -> None:
        if self._limits.work is not None and not self._failures.any_stand:
            self._audit()
        backlogs = self._backlogs()
        left = sum(len(each.ahead) for each in backlogs)
        if not left or self._is_over():
            return
        executor, stage = self._workspace.executor, self._run.registration.stage
        if self._limits.timed and not executor.uniform:
            text = (
                "the cluster's machines differ, so equal time is not equal effort. Prefer --work."
            )
            self._emit(Caution(text))
        budget = longest_budget(self._participants, self._limits)
        watchdog, seeds = self._workspace.execution.watchdog(budget), self._run.seeds.array()
        games, title = len(backlogs) * len(seeds), stage[1] if stage else self._run.row.kind
        self._emit(PlayStarted(title=title, games=games, stored=games - left))
        try:
            with contextlib.closing(Schedule(executor, watchdog, seeds, backlogs)) as schedule:
                self._follow(schedule)
        finally:
            self._emit(PlayEnded())

    def _follow(self, schedule: Schedule) -> None:
        admit = self._sequence.admit if self._sequence else as_they_come
        for batches in schedule.batches():
            self._note_inputs(batches)
            pending = admit([self._second_chance(schedule, each) for each in batches])
            self._store_now(pending)
            if self._is_over():
                return
            if pending.faults:
                for lineup in filter(self._failures.stops, self._lineups.values()):
                    schedule.drop(lineup.id)

    def _note_inputs(self, batches: list[Batch]) -> None:
        """Records what the games used beyond their fingerprints, before they are stored."""
        libraries = self._workspace.libraries
        for batch in (each for each in batches if each.libraries and each.records):
            names = [*libraries.always, *batch.libraries]
            rows = {InputRow("", "library", name, libraries.version_of(name)) for name in names}
            rows |= {InputRow(it.fingerprint, "file", it.name, it.version) for it in batch.inputs}
            if new := rows - self._inputs[batch.lineup]:
                with self._store.writing():
                    self._store.inputs.add(batch.lineup, new)
                self._inputs[batch.lineup] |= new

    def _is_over(self) -> bool:
        """A tournament outlives a failure, and a match does not."""
        failed = self._run.row.kind == "match" and self._failures.any_stand
        return failed or (self._sequence is not None and self._sequence.tally.stopped)

    def _audit(self) -> None:
        game, trusted = self._participants.game, self._run.registration.trust_work
        # One at a time, since they measure time.
        results = [
            self._workspace.run_tasks([Audit(game=game, policy=it.recipe, trust_work=trusted)])[0]
            for it in self._participants.policies
        ]
        with self._store.writing():
            for index, result in enumerate(results):
                if isinstance(result, Fault):
                    self._failures.add_in_audit(index, result)

    def _backlogs(self) -> list[Backlog]:
        """A match is one group, whose games go in step. A tournament has one for each meeting."""
        backlogs: dict[int, Backlog] = {}
        for index, meeting in enumerate(self._run.format.meetings):
            for lineup in (self._run.lineups[slot] for slot in meeting.slots):
                if lineup.id not in backlogs and not self._failures.stops(lineup):
                    missing = np.ones(len(self._run.seeds), bool)
                    missing[self._store.games.positions(self._run.selection(lineup))] = False
                    backlogs[lineup.id] = Backlog(
                        lineup=lineup.id,
                        group=0 if self._run.row.kind == "match" else index,
                        task=functools.partial(self._task, self._lineups[lineup.id]),
                        ahead=np.flatnonzero(missing),
                    )
        return list(backlogs.values())

    def _task(self, lineup: Lineup, seeds: list[int]) -> Play:
        task = play_task(self._participants, lineup.policies, self._limits, seeds)
        adjust = adjust_task(self._participants, self._limits)
        # An earlier run may have played these games without adjusting them.
        games = [self._store.games.get(lineup.id, seed) for seed in seeds] if adjust else []
        stored = {game.seed: game for game in games if game}
        return replace(task, key=lineup.key, adjust=adjust, stored=stored)

    def _second_chance(self, schedule: Schedule, batch: Batch) -> Batch:
        """A signal may be the machine's doing, so such a game is played once more."""
        fault = batch.fault
        if (
            not fault
            or fault.kind != "killed"
            or self._failures.was_killed(batch.lineup, fault.seed)
        ):
            return batch
        with self._store.writing():
            self._failures.add_in_game(self._lineups[batch.lineup], fault, retried=True)
        schedule.again(batch.lineup, batch.fault_position)
        return dataclasses.replace(batch, fault=None)

    def _store_now(self, pending: PendingWrites) -> None:
        if not (pending.games or pending.faults):
            return
        with self._store.writing():
            for lineup, records in pending.games.items():
                self._store.games.add(self._run.selection(self._lineups[lineup]), records)
            for lineup, fault in pending.faults:
                # Batches that were under way when a policy failed would only say the same again.
                if not self._failures.stops(self._lineups[lineup]):
                    self._failures.add_in_game(self._lineups[lineup], fault, retried=False)
        test = self._sequence and self._sequence.tally.test
        self._emit(
            GamesStored(
                count=sum(map(len, pending.games.values())),
                llr=test.llr if test else None,
                thresholds=test.thresholds if test else None,
            )
        )
