"""Plays whatever games a registered run still lacks. What is left is read from the store alone."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import operator
import time
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from arena.play.audit import Audit, Audited
from arena.play.playing import Play
from arena.play.records import Fault
from arena.play.seating import plays_in_step
from arena.running.events import Caution, GamesStored, PlayEnded, PlayStarted
from arena.running.failures import Failures
from arena.running.runs import Run, adjust_task, longest_budget, play_task
from arena.running.sequence import InCohortOrder, PendingWrites, as_they_come
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.store.inputs import InputRow
from arena.store.runs import Lineup
from arena.workers.schedule import Backlog, Batch, Schedule

_TICK_SECONDS = 0.25


class Runner:
    """`participants` are the run's own, with their files where they now lie."""

    def __init__(self, workspace: Workspace, run: Run, participants: Participants) -> None:
        self._workspace, self._store, self._emit = workspace, workspace.store, workspace.emit
        self._run, self._participants, self._limits = run, participants, run.registration.limits
        self._lineups = {lineup.id: lineup for lineup in run.lineups}
        self._failures = Failures(workspace, run, participants.policies)
        self._forfeits: dict[int, dict[int, Fault]] = defaultdict(dict)  # by lineup and seed
        self._programs: dict[int, int] = {}  # by lineup: how many its group keeps running
        self._inputs: dict[int, set[InputRow]] = defaultdict(set)  # those recorded, by lineup
        self._sequence = InCohortOrder(self._store, run) if run.registration.sprt else None

    def play(self, now_and_then: Callable[[], None] = lambda: None) -> None:
        if self._limits.work is not None and not self._failures.any_stand:
            with self._workspace.busy("Auditing how the policies keep to a work budget"):
                self._audit()
        backlogs = self._backlogs()
        left = sum(len(each.ahead) for each in backlogs)
        if not left or self._is_over():
            return
        executor, stage = self._workspace.executor, self._run.registration.stage
        threads = max(each.traits.threads for each in self._participants.policies)
        self._workspace.fit_workers(threads, self._limits.timed)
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
                self._follow(schedule, now_and_then)
        finally:
            self._emit(PlayEnded())

    def _follow(self, schedule: Schedule, now_and_then: Callable[[], None]) -> None:
        admit = self._sequence.admit if self._sequence else as_they_come
        due = 0.0
        for batches in schedule.batches():
            if time.monotonic() >= due:
                now_and_then()
                due = time.monotonic() + _TICK_SECONDS
            self._note_inputs(batches)
            pending = admit([self._settle(schedule, each) for each in batches])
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
        game, policies = self._participants.game, self._participants.policies
        trusted, slack = self._run.registration.trust_work, self._limits.work_slack
        # One at a time, since they measure time.
        results = [
            self._workspace.run_tasks(
                [Audit(game=game, policy=each.recipe, trust_work=trusted, slack=slack)]
            )[0]
            for each in policies
        ]
        for side, result in zip(policies, results, strict=True):
            if isinstance(result, Audited) and result.stunted:
                self._emit(Caution(f"{side.title} {result.text}"))
        outlives_faults = self._limits.forfeit is not None or self._limits.retries > 0
        with self._store.writing():
            for index, result in enumerate(results):
                # Where faults have a rule, it applies once they happen in a game.
                if isinstance(result, Fault) and (result.kind == "budget" or not outlives_faults):
                    self._failures.add_in_audit(index, result)

    def _backlogs(self) -> list[Backlog]:
        """A match is one group, whose games go in step. A tournament has one for each meeting."""
        backlogs: dict[int, Backlog] = {}
        run, policies = self._run, self._participants.policies
        whole = [range(len(run.lineups))]
        groups = whole if run.row.kind == "match" else [it.slots for it in run.format.meetings]
        for group, slots in enumerate(groups):
            lineups = [run.lineups[slot] for slot in slots]
            instances = functools.reduce(operator.or_, (Counter(it.policies) for it in lineups))
            for lineup in lineups:
                if lineup.id not in backlogs and not self._failures.stops(lineup):
                    missing = np.ones(len(run.seeds), bool)
                    missing[self._store.games.positions(run.selection(lineup))] = False
                    in_step = plays_in_step(len(lineup.policies), self._limits)
                    self._programs[lineup.id] = instances.total()
                    backlogs[lineup.id] = Backlog(
                        lineup=lineup.id,
                        group=group,
                        task=functools.partial(self._task, self._lineups[lineup.id]),
                        ahead=np.flatnonzero(missing),
                        rows=(in_step and policies[lineup.policies[0]].traits.batch_size) or 1,
                    )
        return list(backlogs.values())

    def _task(self, lineup: Lineup, seeds: list[int]) -> Play:
        task = play_task(self._participants, lineup.policies, self._limits, seeds)
        adjust = adjust_task(self._participants, self._limits)
        # An earlier run may have played these games without adjusting them.
        games = [self._store.games.get(lineup.id, seed) for seed in seeds] if adjust else []
        stored = {game.seed: game for game in games if game}
        lost = self._forfeits[lineup.id]
        return replace(
            task,
            key=lineup.key,
            adjust=adjust,
            stored=stored,
            forfeits={seed: lost[seed] for seed in lost.keys() & seeds},
            patience=self._workspace.execution.patience(self._limits),
            programs_kept=self._programs[lineup.id],
        )

    def _settle(self, schedule: Schedule, batch: Batch) -> Batch:
        """A game with a fault is played again, or forfeited, or else its fault stands."""
        fault, lost = batch.fault, self._forfeits[batch.lineup]
        if fault is None or fault.kind == "changed" or fault.seed in lost:
            return batch
        # A signal may be the machine's doing, so such a game always has a second chance.
        chances = max(self._limits.retries, fault.kind == "killed")
        again = self._failures.times_retried(batch.lineup, fault.seed) < chances
        if not again and (self._limits.forfeit is None or fault.seat is None):
            return batch
        with self._store.writing():
            lineup = self._lineups[batch.lineup]
            self._failures.add_in_game(lineup, fault, "retried" if again else "forfeited")
        if not again and batch.forfeited:
            positions = [*batch.positions, batch.fault_position]
            records = [*batch.records, batch.forfeited]
            return dataclasses.replace(batch, fault=None, positions=positions, records=records)
        if not again:
            lost[fault.seed or 0] = fault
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
                    self._failures.add_in_game(self._lineups[lineup], fault)
        test = self._sequence and self._sequence.tally.test
        self._emit(
            GamesStored(
                count=sum(map(len, pending.games.values())),
                llr=test.llr if test else None,
                thresholds=test.thresholds if test else None,
            )
        )
