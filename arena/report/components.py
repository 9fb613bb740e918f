"""The reports of checking and of freezing one component."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from arena.checks.checking import CheckReport
from arena.report.document import Block, Code, Grid, Heading, Lead, Line, counted
from arena.report.results import Printable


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


class CheckResult(CheckReport, Printable, frozen=True):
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
