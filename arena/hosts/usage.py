"""What a family of processes takes of the machine."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import psutil

_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


def family_of(
    roots: Iterable[int], most: float = float("inf"), keep: Callable[[int], bool] = bool
) -> tuple[list[int], int]:
    """The processes that still run, with their descendants; and how many threads they have.

    It stops counting beyond `most` threads, and leaves out the descendants that are not to `keep`.
    """
    family, threads, waiting = [], 0, list(roots)
    while waiting and threads <= most:
        with contextlib.suppress(OSError, psutil.Error):
            children, count = _children_and_threads(pid := waiting.pop())
            family.append(pid)
            threads += count
            waiting += filter(keep, children)
    return family, threads


def _children_and_threads(pid: int) -> tuple[list[int], int]:
    if not _LISTS_CHILDREN:  # psutil reads every process of the machine for this.
        process = psutil.Process(pid)
        return [each.pid for each in process.children()], process.num_threads()
    threads, children = list(Path(f"/proc/{pid}/task").iterdir()), list[int]()
    for thread in threads:
        with contextlib.suppress(OSError):
            children += map(int, (thread / "children").read_bytes().split())
    return children, len(threads)


def memory_of(family: Iterable[int], precisely: bool = False) -> int:
    """Without the libraries' code. Only `precisely` are pages that forks share counted once."""
    total = 0
    for pid in family:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            memory = process.memory_info()
            own = memory.rss - getattr(memory, "shared", 0)
            with contextlib.suppress(psutil.AccessDenied):
                own = (
                    min(own, getattr(process.memory_full_info(), "pss", own)) if precisely else own
                )
            total += own
    return total


def excess_memory(family: list[int], limit_mb: int | None) -> int | None:
    """Their bytes, if that is more than they may have."""
    limit = limit_mb << 20 if limit_mb else _share_when_short()
    if limit is None or memory_of(family) <= limit:
        return None
    return used if (used := memory_of(family, precisely=True)) > limit else None


def _share_when_short() -> int | None:
    """With no limit given, there is one only when the machine is about to run out."""
    machine = psutil.virtual_memory()
    return None if machine.available > machine.total // 10 else share_of_memory(2)


def share_of_memory(parts_a_core: int) -> int:
    return int(psutil.virtual_memory().total) // (parts_a_core * (os.cpu_count() or 1))


def bytes_unlinked(family: Iterable[int]) -> int:
    """Of the files that they hold open with no name, which no listing shows."""
    sizes = {}
    for pid in family:
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_dev, status.st_ino] = status.st_size
    return sum(sizes.values())


def has_variable(pid: int, name: str) -> bool:
    with contextlib.suppress(psutil.Error):
        return name in psutil.Process(pid).environ()
    return False
