"""Loading, checking and freezing one component."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from arena.api.opening import open_workspace
from arena.errors import InputError, suggest
from arena.experiments import checking
from arena.experiments.entrants import Asked
from arena.plugin.registry import PLURALS, Kind
from arena.report.document import Block, Code, Grid, Heading, Lead, Line, counted
from arena.report.results import Printable
from arena.running import freeze as freezing
from arena.running.events import Caution
from arena.running.execution import Execution
from arena.running.naming import texts_of
from arena.running.options import Options
from arena.running.workspace import PathLike


def load(kind: Kind, spec: str, *, db: PathLike | None = None) -> Any:
    """Build a game, policy, evaluator or objective in this process. `db` supplies frozen names."""
    if kind not in PLURALS:
        raise InputError(f"Unknown kind {kind!r}. {suggest(kind, PLURALS)}")
    with open_workspace(db) as workspace:
        return workspace.build(workspace.resolver.resolve(kind, spec)).component


class Frozen(Struct, Printable, frozen=True):
    name: str
    kind: str
    spec: str
    fingerprint: str
    files: int

    def _blocks(self) -> Iterator[Block]:
        copied = f", with copies of {counted(self.files, 'file')}" if self.files else ""
        yield Line(
            f"{self.name} is frozen as {self.spec}{copied}. Fingerprint: {self.fingerprint[:12]}"
        )


def freeze(name: str, spec: Any, *, kind: Kind | None = None, db: PathLike | None = None) -> Frozen:
    """Copy a policy's or evaluator's files beside the store, under a name that plays the copies."""
    with open_workspace(db, Execution(workers=1)) as workspace:
        entry = freezing.freeze(workspace, name, texts_of(workspace, [spec])[0], kind)
        for warning in entry.traits.warnings:
            workspace.emit(Caution(f"{entry.label}: {warning}"))
    recipe = entry.recipe
    return Frozen(
        name=name.strip(),
        kind=recipe.kind,
        spec=entry.label,
        fingerprint=entry.fingerprint,
        files=len(recipe.all_files()),
    )


class CheckResult(checking.CheckReport, Printable, frozen=True):
    def _blocks(self) -> Iterator[Block]:
        failed = counted(sum(each.status == "failed" for each in self.checks), "check")
        yield (
            Lead("pass", "Every check passed.")
            if self.passed
            else Lead("fail", f"{failed} failed.")
        )
        yield Heading(self.spec)
        yield Line(
            f"{self.kind} {self.fingerprint[:12]} · checked in {self.game} (see --game)", "quiet"
        )
        rows = [
            [each.component, each.check, each.status, each.detail.partition("\n")[0]]
            for each in self.checks
        ]
        yield Grid(["component", "check", "result", ""], rows, "llll")
        for each in self.checks:
            if more := each.detail.partition("\n")[2]:
                yield from [Line(each.component, "warning")] * (self.kind == "roster")
                yield Code(more)


def check(
    spec: str | None = None,
    *,
    roster: PathLike | None = None,
    kind: Kind | None = None,
    game: str | None = None,
    work: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    db: PathLike | None = None,
) -> CheckResult:
    """Test a policy, evaluator, game or objective against its contract. Nothing is stored.

    With a roster, try all its sides, or the one that `spec` names.
    """
    if roster is not None:
        asked = Asked.of(Options.among(locals()), roster)
        with open_workspace(asked.options.db, Execution.among(asdict(asked.options))) as workspace:
            return CheckResult._of(checking.check_roster(workspace, asked, spec))
    if spec is None:
        raise InputError("Say what to check: a spec, or --roster FILE.")
    with open_workspace(db, Execution(workers=1, timeout=timeout, memory=memory)) as workspace:
        return CheckResult._of(checking.check(workspace, spec, kind=kind, game=game, work=work))
