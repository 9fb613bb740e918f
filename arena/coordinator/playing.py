"""Plays whatever games a registered run still lacks. What is left is read from the store alone."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import operator
from collections import Counter, defaultdict
from collections.abc import Generator

import numpy as np
from msgspec.structs import replace

from arena.checks.audit import Audit, Audited
from arena.checks.practice import Practice
from arena.checks.repeatability import late_leaks
from arena.coordinator.failures import Failures
from arena.coordinator.lane_schedule import LaneSchedule
from arena.coordinator.schedule import Backlog, Batch, Schedule
from arena.coordinator.sequence import InCohortOrder, PendingWrites, as_they_come
from arena.coordinator.spending import limit_reached, spend_limits
from arena.design.loader import Loader
from arena.design.model import Part
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution, GamesStored, PlayEnded, PlayStarted, WorkerOutput, busy
from arena.hosts.faults import Fault
from arena.play.playing import Play
from arena.play.records import Decision, Machine
from arena.play.seating import plays_in_step
from arena.seeds.ranges import spell
from arena.specs.unlisted import Libraries
from arena.store.inputs import InputRow
from arena.store.runs import Lineup
from arena.workers.dispatch import Workers
from arena.workers.lane_pool import LanePool

_TURNS = 32
_USUAL_IN_FLIGHT = 16


class Playing:
    """`part` is the run's own, with its files where they now lie."""

    def __init__(
        self,
        loader: Loader,
        workers: Workers,
        libraries: Libraries,
        request: Request,
        run: Run,
        part: Part,
    ) -> None:
        self._in_flight, self._spend_limits = request.concurrency, spend_limits(request)
        self._outage: str | None = None  # why the run must stop
        self._store, self._emit, self._ledger = loader.store, loader.emit, loader.ledger(part.game)
        self._workers, self._libraries = workers, libraries
        self._run, self._part, self._limits = run, part, part.limits
        self._lineups = {lineup.id: lineup for lineup in run.lineups}
        self._failures = Failures(workers, run, part.policies)
        # By lineup, seed and seat: the kinds of the faults whose games went with their workers.
        self._forfeits: dict[int, dict[int, dict[int, str]]] = defaultdict(dict)
        self._programs: dict[int, int] = {}  # by lineup: how many its group keeps running
        self._inputs: dict[int, set[InputRow]] = defaultdict(set)  # those recorded, by lineup
        self._played: set[int] = set()  # lineups
        self._machines: dict[Machine, int] = {}  # with their rows in the store
        self._sequence = InCohortOrder(run) if run.design.sprt else None

    def prepare(self) -> None:
        if self._limits.work is not None and not self._failures.any_stand:
            with busy(self._emit, "Auditing how the policies keep to a work budget"):
                self._audit()
        with self._store.writing():
            self._mark_seeds()

    def left(self, used: int) -> list[Backlog]:
        """What there is to play on so many of the first seeds, which may be nothing."""
        backlogs = [] if self._is_over() else self._backlogs(min(used, len(self._run.seeds)))
        return backlogs if any(len(each.ahead) for each in backlogs) else []

    def check_last_games(self) -> None:
        """Of every lineup that it may have played, even before it was interrupted."""
        run, practice = self._run, Practice(self._workers, self._emit)
        own = (it for it in run.lineups if it.first_run == run.row.id)
        played = {it.id for it in own if self._part.is_played(it.policies)} | self._played
        leaks = (
            []
            if self._failures.any_stand and run.design.paired
            else list(late_leaks(practice, run, self._part, played))
        )
        with self._store.writing():
            for policy, message in dict(leaks).items():
                self._failures.add_in_check(policy, "state", message)

    def play(self, backlogs: list[Backlog]) -> Generator[Schedule, None, None]:
        """Yields its schedule whenever it has to wait for games."""
        row, seeds = self._run.row, self._run.seeds.array()
        games, left = len(backlogs) * len(seeds), sum(len(each.ahead) for each in backlogs)
        with contextlib.ExitStack() as stack:
            self._emit(PlayStarted(title=row.step or row.kind, games=games, stored=games - left))
            stack.callback(self._emit, PlayEnded())
            stack.callback((schedule := self._schedule(backlogs)).close)
            while not (schedule.is_done or self._is_over()):
                if stop := self._outage or limit_reached(self._spend_limits, self._run):
                    schedule.is_held = True
                    if schedule.is_quiet:
                        raise InputError(stop)
                schedule.tend()
                yield schedule
                self._store_games(schedule, self._take_from(schedule))
            # The replies that are on their way have been paid for, and a later run may use them.
            schedule.is_held = True
            while schedule.has_own_worker and not schedule.is_quiet:
                schedule.tend()
                yield schedule
                self._take_from(schedule)

    def _schedule(self, backlogs: list[Backlog]) -> Schedule:
        watchdog, seeds = self._workers.watchdog(self._part.longest_limits), self._run.seeds.array()
        if not self._part.waits:
            return Schedule(self._workers.dispatcher, watchdog, seeds, backlogs)
        lanes = self._in_flight or _USUAL_IN_FLIGHT
        pool = LanePool(lanes, watchdog, lambda text: self._emit(WorkerOutput(text)))
        return LaneSchedule(pool, watchdog, seeds, backlogs)

    def _take_from(self, schedule: Schedule) -> list[Batch]:
        """Its finished batches, once all that has been decided and paid is stored."""
        batches, unsaved, id = schedule.take_finished(), schedule.take_unsaved(), self._run.row.id
        paid = [each for each in (unsaved.paid, *(it.paid for it in batches)) if each]
        if paid or unsaved.decisions:
            with self._store.writing():
                for task, decision in unsaved.decisions:
                    self._store.decisions.add(id, task.lineup or 0, task.seeds[0], decision)
                for each in paid:
                    self._store.spending.add(id, each)
        return batches

    def _store_games(self, schedule: Schedule, batches: list[Batch]) -> None:
        if not batches:
            return
        self._note_inputs(batches)
        self._note_machines(batches)
        admit = self._sequence.admit if self._sequence else as_they_come
        with self._store.writing():  # No other run can store one of these games meanwhile.
            pending = admit([self._settle(schedule, each) for each in batches])
            self._store_now(pending)
        for lineup in self._lineups.values() if pending.faults else ():
            if self._failures.stops(lineup):
                schedule.drop(lineup.id)

    def _mark_seeds(self) -> None:
        if self._sequence:
            self._ledger.reach(self._run.row.id, self._run.seeds, len(self._sequence.tally.counted))

    def _note_inputs(self, batches: list[Batch]) -> None:
        """Records what the games used beyond their fingerprints, before they are stored."""
        libraries = self._libraries
        for batch in (each for each in batches if each.libraries and each.records):
            names = [*libraries.always, *batch.libraries]
            rows = {InputRow("", "library", name, libraries.version_of(name)) for name in names}
            rows |= {InputRow(it.fingerprint, it.kind, it.name, it.version) for it in batch.inputs}
            if new := rows - self._inputs[batch.lineup]:
                with self._store.writing():
                    self._store.inputs.add(batch.lineup, new)
                self._inputs[batch.lineup] |= new

    def _note_machines(self, batches: list[Batch]) -> None:
        for batch in batches:
            if (machine := batch.machine) is None:
                continue
            if machine not in self._machines:
                with self._store.writing():
                    self._machines[machine] = self._store.games.machine_id(machine)
            id = self._machines[machine]
            for record in filter(None, [*batch.records, batch.forfeited]):
                record.machine = id

    def _is_over(self) -> bool:
        """A tournament outlives a failure, and a match does not."""
        failed = self._run.design.paired and self._failures.any_stand
        return failed or (self._sequence is not None and self._sequence.tally.stopped)

    def _audit(self) -> None:
        game, policies = self._part.game, self._part.policies
        trusted, slack = self._run.design.trust_work, self._limits.work_slack
        # One at a time, since they measure time.
        results = [
            None
            if each.scores_from or each.traits.waits
            else self._workers.run(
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
                    message = f"failed the budget audit: it {result.message}"
                    self._failures.add_in_check(index, result.kind, message, result.detail)

    def _backlogs(self, used: int) -> list[Backlog]:
        """A match is one group, whose games go in step. A tournament has one for each meeting."""
        backlogs: dict[int, Backlog] = {}
        run, policies = self._run, self._part.policies
        # A drift in the machine's speed must not pass for a difference between sides.
        take_turns = self._limits.timed and not run.part.sides_meet
        whole = [range(len(run.lineups))]
        meetings = sorted(run.part.format.meetings, key=lambda it: _nearness(it.sides))
        groups = whole if run.design.paired else [it.slots for it in meetings]
        for group, slots in enumerate(groups):
            lineups = [run.lineups[slot] for slot in slots]
            instances = functools.reduce(operator.or_, (Counter(it.policies) for it in lineups))
            for lineup in lineups:
                is_due = self._part.is_played(lineup.policies) and not self._failures.stops(lineup)
                if is_due and lineup.id not in backlogs:
                    missing = np.ones(len(run.seeds), bool)
                    missing[self._store.games.positions(run.selection(lineup))] = False
                    in_step = plays_in_step(len(lineup.policies), self._limits)
                    self._programs[lineup.id] = instances.total()
                    backlogs[lineup.id] = Backlog(
                        lineup=lineup.id,
                        group=group,
                        task=functools.partial(self._task, self._lineups[lineup.id]),
                        ahead=np.flatnonzero(missing[:used]),
                        turn=max(1, used // _TURNS) if take_turns else len(run.seeds),
                        rows=(in_step and policies[lineup.policies[0]].traits.batch_size) or 1,
                    )
        return list(backlogs.values())

    def _task(self, lineup: Lineup, seeds: list[int]) -> Play:
        task, luck = (
            self._part.play_task(lineup.policies, seeds),
            self._part.luck_task(lineup.policies),
        )
        # An earlier run may have played these games without measuring their luck.
        games = [self._store.games.get(lineup, seed) for seed in seeds] if luck else []
        stored = {game.seed: game for game in games if game}
        lost, is_journalled = self._forfeits[lineup.id], self._part.waits_in(lineup.policies)
        return replace(
            task,
            key=lineup.key,
            luck=luck,
            speed=self._part.speed_task(),
            stored=stored,
            forfeits={seed: lost[seed] for seed in lost.keys() & seeds},
            patience=self._workers.patience(self._limits),
            programs_kept=0 if self._part.waits else self._programs[lineup.id],
            lineup=lineup.id if is_journalled else None,
            decisions=self._decisions(lineup, seeds[0]) if is_journalled else [],
        )

    def _decisions(self, lineup: Lineup, seed: int) -> list[Decision]:
        """None if the game would not go the same way again."""
        if not self._part.game.deterministic or seed in self._forfeits[lineup.id]:
            return []
        return self._store.decisions.resumed(self._run.row.id, lineup.id, seed)

    def _settle(self, schedule: Schedule, batch: Batch) -> Batch:
        """A game with a fault is played again, or forfeited, or else its fault stands."""
        fault, lost = batch.fault, self._forfeits[batch.lineup]
        if fault is None or fault.kind == "changed" or fault.seat in lost.get(fault.seed or 0, ()):
            return batch
        lineup = self._lineups[batch.lineup]
        side = None if fault.seat is None else self._part.policies[lineup.policies[fault.seat]]
        if fault.kind == "unavailable":
            self._outage = self._outage or (
                f"{side.title if side else 'The game'} {fault.message.rstrip('.')}.\nThat was on"
                f" seed {spell(fault.seed or 0)}, move {fault.move}. It is not scored, and"
                " nothing is lost: once that is put right, repeat the command to carry on."
            )
            schedule.again(batch.lineup, batch.fault_position)
            return dataclasses.replace(batch, fault=None)
        # A signal may be the machine's doing, so such a game always has a second chance.
        chances = max(self._limits.retries, fault.kind == "killed")
        again = self._failures.times_retried(batch.lineup, fault.seed) < chances
        again &= not (
            side and (fault.kind == "illegal" or (fault.kind == "budget" and side.traits.waits))
        )
        if not (again or (side and self._limits.forfeits(fault.kind, side.traits.waits))):
            return batch
        with self._store.writing():
            self._failures.add_in_game(lineup, fault, "retried" if again else "forfeited")
            for later in () if again else batch.later_faults:
                self._failures.add_in_game(lineup, later, "forfeited")
        if not again and batch.forfeited:
            positions = [*batch.positions, batch.fault_position]
            records = [*batch.records, batch.forfeited]
            return dataclasses.replace(batch, fault=None, positions=positions, records=records)
        if not again and fault.seat is not None:
            lost.setdefault(fault.seed or 0, {})[fault.seat] = fault.kind
        schedule.again(batch.lineup, batch.fault_position)
        return dataclasses.replace(batch, fault=None)

    def _store_now(self, pending: PendingWrites) -> None:
        if not (pending.games or pending.faults):
            return
        with self._store.writing():
            for lineup, records in pending.games.items():
                self._store.games.add(self._run.selection(self._lineups[lineup]), records)
                if self._part.waits:
                    self._store.decisions.remove(lineup, (each.seed for each in records))
            self._mark_seeds()
            self._played.update(pending.games)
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


def _nearness(sides: list[int]) -> int:
    """Morton's order, in which any stretch of meetings needs few sides to be loaded."""
    spread = (int(f"{side:b}", 4) for side in sorted(sides)[-2:])
    return sum(each << place for place, each in enumerate(spread))
