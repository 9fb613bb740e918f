"""What every kind of run goes through: it is registered, locked, played and judged."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import msgspec
from msgspec import Struct

from arena.errors import Interrupted
from arena.running.events import Notice
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.specs.recipe import digest
from arena.store.runs import RunRow, VerdictRow


class Experiment(Protocol):
    def register(self) -> RunRow:
        """The run that an earlier command began, or else a new one."""

    def play(self, row: RunRow) -> None:
        """Whatever games the run still lacks."""

    def judge(self, row: RunRow) -> VerdictRow:
        """From the stored games alone."""


def run_experiment(workspace: Workspace, experiment: Experiment) -> RunRow:
    """Start the run, carry it on, or leave it be if it has its verdict."""
    store, row = workspace.store, experiment.register()
    if store.runs.verdict(row.id) and not workspace.execution.retry:
        if row.parent is None:
            text = (
                "is finished, so all its games are reused and none is played. --fresh plays anew."
            )
            workspace.emit(Notice(f"Run {row.name} {text}"))
        return row
    store.flush()  # so that no copy of the store can lack the seeds that the run has taken
    with store.claim(row.name):
        try:
            if workspace.execution.retry:
                _reopen_if_failed(workspace, row)
            if store.runs.verdict(row.id) is None:
                experiment.play(row)
                verdict = experiment.judge(row)
                with store.writing():
                    store.runs.add_verdict(row.id, verdict)
        except KeyboardInterrupt:
            raise Interrupted from None
    return row


def register_parent(
    workspace: Workspace,
    kind: str,
    document: Struct,
    details: Callable[[], Participants],
    request: str | None = None,
) -> RunRow:
    """Register a run whose games are played by its parts. Only a new one calls for `details`."""
    store, plain = workspace.store, msgspec.to_builtins(document)

    def earlier() -> RunRow | None:
        return None if workspace.execution.fresh else store.runs.latest(hash=digest(plain))

    if row := earlier():
        return row
    known = details()
    with store.writing():  # Another command may have registered it meanwhile.
        return earlier() or store.runs.add(
            kind, plain, known, request=request or digest(plain), family=known.game.family
        )


def _reopen_if_failed(workspace: Workspace, row: RunRow) -> None:
    store = workspace.store
    verdict = store.runs.verdict(row.id)
    failed = any(each.stands for each in store.runs.failures(row.id))
    if failed or (verdict and verdict.verdict == "invalid"):
        with store.writing():
            store.runs.add_retry(row.id)
