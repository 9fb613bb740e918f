"""Verifying a store."""

from __future__ import annotations

from collections.abc import Iterator

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments.verify import Verification, Verifier
from arena.report.document import Block, Facts, Grid, Lead, counted
from arena.report.results import Printable
from arena.running.execution import Execution
from arena.running.workspace import PathLike

_SHOWN_PROBLEMS = 50


class VerifyResult(Verification, Printable, frozen=True):
    def _blocks(self) -> Iterator[Block]:
        again = f", {self.played_again:,} of them played again" if self.played_again else ""
        scope = f"{counted(self.runs, 'run')} and {counted(self.games, 'game')}{again}"
        if self.passed:
            yield Lead("pass", f"Verified {scope}: nothing has been altered.")
        else:
            yield Lead("fail", f"Found {counted(len(self.problems), 'problem')} in {scope}.")
        if self.problems:
            rows = [
                [each.table, each.row, each.problem] for each in self.problems[:_SHOWN_PROBLEMS]
            ]
            yield Grid(["table", "row", "problem"], rows, "lll")
        if self.skipped:
            yield Facts([("Not checked", each) for each in self.skipped])
        if self.outdated:
            yield Facts([("Outdated", each) for each in self.outdated])


def verify(
    run: str | None = None,
    *,
    sample: int = 0,
    workers: int | None = None,
    db: PathLike | None = None,
) -> VerifyResult:
    """Recompute hashes and verdicts, and replay stored moves: of one run, or of the whole store.

    Each policy or pairing also plays `sample` of its games again.
    """
    if sample < 0:
        raise InputError(f"sample is a number of games, not {sample}.")
    with open_workspace(db, Execution(workers=workers)) as workspace, workspace.store.reading():
        return VerifyResult._of(Verifier(workspace, sample).verify(run))
