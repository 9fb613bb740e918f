"""Notices changes to entries, and uploads that are still under way."""

from __future__ import annotations

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

PARTIAL = (".part", ".partial", ".filepart", ".crdownload")
_QUIET_SECONDS = 1.5
_LONGEST_WAIT = 6.0
_RECENT_SECONDS = 3_600


def stamps(
    paths: Iterable[Path], leave_out: Callable[[Path], bool] = lambda path: False
) -> dict[str, tuple[int, int]]:
    """When each file under these paths last changed, and its size."""
    found = {}
    for path in (each for top in paths for each in _everything(top, leave_out)):
        with contextlib.suppress(OSError):
            status = os.stat(path)  # noqa: PTH116
            found[path] = status.st_ctime_ns, status.st_size
    return found


def still_arriving(entries: Sequence[Path]) -> set[Path]:
    """Waits a little for copies that are under way, and returns those that have not ended."""
    deadline, arriving = time.monotonic() + _LONGEST_WAIT, set(entries)
    while (arriving := _unsettled(arriving)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return arriving


def _unsettled(entries: set[Path]) -> set[Path]:
    now, files = time.time(), {entry: stamps([entry]) for entry in entries}
    ages = {
        entry: min((abs(now - changed / 1e9) for changed, _ in own.values()), default=math.inf)
        for entry, own in files.items()
    }
    recent = [entry for entry, age in ages.items() if age < _RECENT_SECONDS]
    written = _open_for_writing() if recent else set()
    return {
        entry
        for entry in recent
        if ages[entry] < _QUIET_SECONDS
        or any(path in written or path.endswith(PARTIAL) for path in files[entry])
    }


def _open_for_writing() -> set[str]:
    """A slow upload may pause for longer than the quiet time."""
    import psutil

    processes = psutil.process_iter(["open_files"], ad_value=None)
    files = (file for each in processes for file in each.info["open_files"] or ())
    return {file.path for file in files if getattr(file, "mode", "r") != "r"}


def _everything(top: Path, leave_out: Callable[[Path], bool]) -> Iterator[str]:
    if not top.is_dir():  # A folder's own stamp would change with each of Arena's drafts and locks.
        yield str(top)
    with contextlib.suppress(RecursionError):
        for folder, folders, names in os.walk(top):
            inner = (it for it in folders if it not in (".git", "__pycache__"))
            folders[:] = [it for it in inner if not leave_out(Path(folder, it))]
            own = (it for it in names if not it.endswith((".lock", ".tmp")))
            yield from (f"{folder}/{it}" for it in own if not leave_out(Path(folder, it)))
