"""A run's failures: recording each with a command that reproduces it, and what they stop."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from typing import Literal

from arena.design.runs import Run
from arena.design.sides import Side
from arena.hosts.faults import Fault
from arena.plugin.output_log import MOST_OUTPUT_BYTES, OutputLog
from arena.seeds.ranges import spell
from arena.store.runs import FailureRow, Lineup
from arena.workers.dispatch import Workers

Fate = Literal["stands", "retried", "forfeited"]


class Failures:
    """A failure stands until it is retried. Recording one needs a write transaction."""

    def __init__(self, workers: Workers, run: Run, policies: list[Side]) -> None:
        self._policies = policies  # with their files where they now lie
        self._store, self._workers, self._run = run.store, workers, run
        self._stopped_lineups: set[int | None] = set()
        self._stopped_players: set[tuple[str, float]] = set()
        self._retries = Counter[tuple[int | None, int | None]]()  # by lineup and seed
        for failure in run.failures():
            self._note(failure)

    @property
    def any_stand(self) -> bool:
        return bool(self._stopped_lineups)

    def stops(self, lineup: Lineup) -> bool:
        """Whether this lineup, or a policy in it, has a standing failure."""
        players = (each.player for each in self._run.seated(lineup))
        return lineup.id in self._stopped_lineups or not self._stopped_players.isdisjoint(players)

    def times_retried(self, lineup: int, seed: int | None) -> int:
        return self._retries[lineup, seed]

    def add_in_game(self, lineup: Lineup, fault: Fault, fate: Fate = "stands") -> None:
        words = ["replay", self._run.row.name, "--live", "--seed", spell(fault.seed or 0)]
        for side in self._run.seated(lineup):
            words += ["--policy", self._handle(side)]
        self._add(
            FailureRow(
                lineup=lineup.id,
                policy=None if fault.seat is None else lineup.policies[fault.seat],
                seed=fault.seed,
                move=fault.move,
                kind=fault.kind,
                message=fault.message,
                detail=fault.detail,
                command=self._command(*words),
                seat=fault.seat,
                retried=fate == "retried",
                forfeited=fate == "forfeited",
            )
        )

    def add_in_check(self, policy: int | None, kind: str, message: str, detail: str = "") -> None:
        part = self._run.part
        spec = part.game.spec if policy is None else part.policies[policy].spec
        command = self._command("check", spec, "--game", part.game.spec)
        self._add(
            FailureRow(policy=policy, kind=kind, message=message, detail=detail, command=command)
        )

    def _add(self, failure: FailureRow) -> None:
        self._store.runs.add_failure(self._run.row.id, failure)
        self._note(failure)
        if failure.policy is not None and (log := self._policies[failure.policy].recipe.log):
            where = "" if failure.seed is None else f" on seed {spell(failure.seed)}"
            text = f"\n{failure.kind}{where}, move {failure.move}: {failure.message}\n"
            again = f"\nTo see it again: {failure.command}\n"
            # There is room for errors even after a flood of output.
            OutputLog(log, 2 * MOST_OUTPUT_BYTES).write(f"{text}{failure.detail}{again}".encode())

    def _note(self, failure: FailureRow) -> None:
        self._retries[failure.lineup, failure.seed] += failure.retried
        if failure.stands:
            self._stopped_lineups.add(failure.lineup)
            if failure.policy is not None:
                self._stopped_players.add(self._run.part.policies[failure.policy].player)

    def _handle(self, side: Side) -> str:
        """What picks this side out. Twins at different odds share a fingerprint."""
        twins = (it for it in self._run.part.policies if it.fingerprint == side.fingerprint)
        if all(each.odds == side.odds for each in twins):
            return side.fingerprint[:12]
        return side.name or side.role

    def _command(self, *words: str) -> str:
        options = {"--timeout": self._workers.timeout, "--memory": self._workers.memory}
        given = [word for key, value in options.items() if value for word in (key, f"{value:g}")]
        return shlex.join(["arena", *words, *given, "--db", os.path.relpath(self._store.path)])
