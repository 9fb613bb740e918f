"""Plays whatever games a registered run still lacks. What is left is read from the store alone."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
import shlex
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from arena.play.audit import Audit
from arena.play.records import Fault, Luck, Record
from arena.play.tasks import Play
from arena.running.registration import Proposal, Run
from arena.running.tally import Tally, Trace, traces_of
from arena.running.workspace import Workspace, tell
from arena.seeds.ranges import spell
from arena.store.runs import FailureRow, Lineup
from arena.store.store import Store
from arena.workers.pool import run_all
from arena.workers.schedule import Backlog, Outcome, Schedule


@dataclass
class _Haul:
    """What is ready to be stored, by lineup."""

    games: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    luck: dict[int, list[Luck]] = field(default_factory=lambda: defaultdict(list))
    faults: list[tuple[int, Fault]] = field(default_factory=list)


class Runner:
    """The `proposal` has the run's own components, with their files where they now lie."""

    def __init__(self, workspace: Workspace, run: Run, proposal: Proposal) -> None:
        self._workspace, self._store, self._run = workspace, workspace.store, run
        self._game, self._policies, self._luck_model = (
            proposal.game,
            proposal.policies,
            proposal.luck_model,
        )
        self._limits = run.registration.limits
        self._watchdog = workspace.execution.watchdog(self._limits)
        self._lineups = {lineup.id: lineup for lineup in run.lineups}
        self._failures = self._store.runs.failures(run.row.id)
        self._seeds = run.seeds.array()

    def play(self) -> None:
        if self._limits.work is not None and not self._failures_stand():
            self._audit()
        sequence = _Sequence(self._store, self._run) if self._run.registration.sprt else None
        backlogs = [
            self._backlog(each) for each in self._lineups.values() if not self._barred(each)
        ]
        total, left = len(backlogs) * len(self._seeds), sum(len(each.ahead) for each in backlogs)
        if not left or self._over(sequence):
            return
        executor, stage = self._workspace.executor, self._run.registration.stage
        if self._limits.timed and not executor.uniform:
            tell(
                "Warning: the cluster's machines differ, so equal time is not equal effort. Prefer"
                " --work."
            )
        bar = self._workspace.execution.progress(
            stage[1] if stage else self._run.row.kind, total, total - left
        )
        with (
            contextlib.closing(
                Schedule(executor, self._watchdog, self._seeds, backlogs)
            ) as schedule,
            bar as advance,
        ):
            for outcomes in schedule.outcomes():
                outcomes = [self._second_chance(schedule, each) for each in outcomes]
                haul = sequence.admit(outcomes) if sequence else _as_they_come(outcomes)
                self._keep(haul)
                advance(sum(map(len, haul.games.values())), sequence.note if sequence else "")
                if self._over(sequence):
                    break
                for lineup in filter(self._barred, self._lineups.values()) if haul.faults else ():
                    schedule.drop(lineup.id)

    def _over(self, sequence: _Sequence | None) -> bool:
        """A tournament outlives a failure, and a match does not."""
        failed = self._run.row.kind == "match" and self._failures_stand()
        return failed or (sequence is not None and sequence.tally.stopped)

    def _failures_stand(self) -> bool:
        return any(not failure.retried for failure in self._failures)

    def _barred(self, lineup: Lineup) -> bool:
        return any(
            failure.lineup == lineup.id or failure.policy in lineup.policies
            for failure in self._failures
            if not failure.retried
        )

    def _audit(self) -> None:
        seed = self._game.practice_seed
        trusted = self._run.registration.trust_work
        audits = [Audit(self._game.recipe, each.recipe, seed, trusted) for each in self._policies]
        # One at a time, since they measure time.
        results = [
            run_all(self._workspace.executor, [audit], self._watchdog)[0] for audit in audits
        ]
        with self._store.writing():
            for index, fault in enumerate(results):
                if isinstance(fault, Fault):
                    command = self._command(
                        "check", self._policies[index].spec, "--game", self._game.spec
                    )
                    message = f"failed the budget audit: it {fault.message}"
                    self._record(
                        FailureRow(
                            None, index, None, 0, fault.kind, message, fault.detail, command, False
                        )
                    )

    def _backlog(self, lineup: Lineup) -> Backlog:
        missing = np.ones(len(self._seeds), bool)
        missing[self._store.games.positions(self._run.row.id, lineup.id, len(self._seeds))] = False
        recipes = tuple(self._policies[index].recipe for index in lineup.policies)
        model = self._luck_model.recipe if self._luck_model else None
        template = Play(
            lineup.id, lineup.key, self._game.recipe, recipes, self._limits, [], luck_model=model
        )
        return Backlog(template, np.flatnonzero(missing), functools.partial(self._stored, lineup))

    def _stored(self, lineup: Lineup, seeds: list[int]) -> dict[int, Record]:
        """Games that an earlier run played without this luck model."""
        games = (self._store.games.get(lineup.id, seed) for seed in seeds if self._luck_model)
        return {game.seed: game for game in games if game}

    def _second_chance(self, schedule: Schedule, outcome: Outcome) -> Outcome:
        """A signal may be the machine's doing, so such a game is played once more."""
        fault = outcome.fault
        if fault is None or fault.kind != "killed":
            return outcome
        if any(
            (f.lineup, f.seed, f.kind) == (outcome.lineup, fault.seed, "killed")
            for f in self._failures
        ):
            return outcome
        with self._store.writing():
            self._record(self._failure(outcome.lineup, fault, retried=True))
        schedule.again(outcome.lineup, outcome.fault_position)
        return dataclasses.replace(outcome, fault=None)

    def _keep(self, haul: _Haul) -> None:
        if not (haul.games or haul.faults):
            return
        with self._store.writing():
            for lineup, records in haul.games.items():
                self._store.games.add(lineup, records)
                if self._luck_model:
                    model = self._luck_model.fingerprint
                    self._store.games.add_luck(lineup, model, haul.luck[lineup])
            for lineup, fault in haul.faults:
                # Batches that were under way when a policy failed would only say the same again.
                if not self._barred(self._lineups[lineup]):
                    self._record(self._failure(lineup, fault, retried=False))

    def _record(self, failure: FailureRow) -> None:
        self._store.runs.add_failure(self._run.row.id, failure)
        self._failures.append(failure)

    def _failure(self, lineup: int, fault: Fault, retried: bool) -> FailureRow:
        seated = self._lineups[lineup].policies
        words = ["replay", self._run.row.name, "--live", "--seed", spell(fault.seed or 0)]
        for index in seated:
            words += ["--policy", self._policies[index].fingerprint[:12]]
        culprit = None if fault.seat is None else seated[fault.seat]
        return FailureRow(
            lineup,
            culprit,
            fault.seed,
            fault.move,
            fault.kind,
            fault.message,
            fault.detail,
            self._command(*words),
            retried,
        )

    def _command(self, *words: str) -> str:
        execution = self._workspace.execution
        options = {"--timeout": execution.timeout, "--memory": execution.memory}
        given = [word for key, value in options.items() if value for word in (key, f"{value:g}")]
        return shlex.join(["arena", *words, *given, "--db", os.path.relpath(self._store.path)])


def _as_they_come(outcomes: list[Outcome]) -> _Haul:
    haul = _Haul()
    for outcome in outcomes:
        haul.games[outcome.lineup] += outcome.records
        haul.luck[outcome.lineup] += outcome.luck.values()
        if outcome.fault:
            haul.faults.append((outcome.lineup, outcome.fault))
    return haul


class _Sequence:
    """Holds games back until their turn in the cohort.

    Short games finish first, so the order of arrival would bias the test. And games past the
    stopping point are never stored, so a run holds the same ones with any number of workers.
    """

    def __init__(self, store: Store, run: Run) -> None:
        self.tally = Tally(run.details.game.seats, run.registration.sprt)
        self._lineups = [lineup.id for lineup in run.lineups]
        self._waiting: dict[tuple[int, int], Trace | tuple[Record, Luck | None] | Fault] = {
            (lineup, position): trace
            for lineup in self._lineups
            for position, trace in traces_of(store, run, lineup, len(run.seeds))
        }
        self.admit([])

    @property
    def note(self) -> str:
        assert self.tally.test
        low, high = self.tally.test.sprt.thresholds
        return f"LLR {self.tally.test.llr:+.2f} ({low:.2f}, {high:.2f})"

    def admit(self, outcomes: list[Outcome]) -> _Haul:
        for outcome in outcomes:
            for position, record in zip(outcome.positions, outcome.records, strict=True):
                self._waiting[outcome.lineup, position] = record, outcome.luck.get(record.seed)
            if outcome.fault:
                self._waiting[outcome.lineup, outcome.fault_position] = outcome.fault
        haul = _Haul()
        while not self.tally.stopped and self._advance(haul):
            pass
        return haul

    def _advance(self, haul: _Haul) -> bool:
        position = len(self.tally.counted)
        traces = []
        for lineup in self._lineups:
            match self._waiting.get((lineup, position)):
                case Fault() as fault:
                    haul.faults.append((lineup, fault))
                    return False
                case (record, luck):
                    traces.append(Trace.of(record, luck))
                case Trace() as trace:
                    traces.append(trace)
                case None:
                    return False
        for lineup in dict.fromkeys(self._lineups):
            if isinstance(game := self._waiting.pop((lineup, position)), tuple):
                haul.games[lineup].append(game[0])
                haul.luck[lineup] += filter(None, game[1:])
        self.tally.add(*traces)
        return True
