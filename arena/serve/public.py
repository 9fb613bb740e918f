"""What a reader without the token may see: no log, no source, and no seed of an unfinished run."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.procedures.lines import RunLine
from arena.report.run_result import result_of, unfinished
from arena.report.site import without_logs


def is_open_to_all(run: Run) -> bool:
    """Whether its seeds may be shown. A step's are its whole run's."""
    return run.store.runs.verdict(run.row.root) is not None


def public_line(line: RunLine) -> Any:
    """The name of a cohort may spell out its seeds."""
    is_open = line.verdict != "unfinished" and line.parent is None
    error = line.error and "The error is shown to those who have the token."
    return replace(line, cohort=line.cohort if is_open else "", error=error)


def public_result(loader: Loader, run: Run) -> Any:
    if is_open_to_all(run):
        return without_logs(result_of(run, loader.resolver))
    return replace(public_line(unfinished(run, loader.resolver)), setting=None)
