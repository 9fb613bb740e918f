"""Holds each policy that has processes or files of its own to its own limits.

Such a policy is a *tenant* of its worker. The worker's *warden* measures the tenants that are in
play, ends one that breaks a limit, and keeps the idle ones paused.
"""

from __future__ import annotations

import contextlib
import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import MEMORY_MB
from arena.hosts.scratch import MOST_FILES, Listing, Scratch, TooManyFiles, listing_of
from arena.specs.recipe import Quota

TENANT_VARIABLE = "ARENA_TENANT"  # marks the programs that do not count as the worker's own
POLL_SECONDS = 0.1
_ROOTS_KEPT = 16
_ROUNDS_TO_KILL = 8


class Tenant:
    """`folders` count towards its disk, beside its scratch copy."""

    def __init__(
        self, quota: Quota | None, scratch: Scratch | None, folders: Iterable[Path] = ()
    ) -> None:
        self.quota, self.scratch, self._folders = quota, scratch, list(folders)
        self.breach: RuleBroken | None = None
        self.takes_turns = False  # if so, it runs only while it is being called
        self.has_played = False
        self.bytes_held = 0  # in memory and on disk, when it was last measured
        self._roots = deque[int](maxlen=_ROOTS_KEPT)
        self._family: list[int] | None = []  # None when it has to be looked up again
        self._is_paused = self._is_spoilt = self._is_unchecked = False
        self._lock = threading.RLock()

    def variables(self) -> tuple[tuple[str, str], ...]:
        """For its programs."""
        if self.scratch is None:
            return ((TENANT_VARIABLE, "1"),)
        own = {"TMPDIR": str(self.scratch.temporary), "PYTHONDONTWRITEBYTECODE": "1"}
        return ((TENANT_VARIABLE, "1"), *own.items())

    def adopt(self, pid: int) -> None:
        with self._lock:
            self._roots.append(pid)
            self._family = None

    def begin_game(self) -> None:
        self._is_unchecked = self.has_played = True

    def end_game(self) -> None:
        """Raises its breach, if it has one."""
        self._check_files()
        if self.breach:
            raise self.breach

    @property
    def is_spoilt(self) -> bool:
        """Whether it must start again to play: it has been ended, or has written to its files."""
        if self._is_unchecked:
            self._check_files()
        return self._is_spoilt

    def in_turn(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def awake(*arguments: Any) -> Any:
            self.resume()
            try:
                return function(*arguments)
            finally:
                self.pause()

        return awake if self.takes_turns else function

    def pause(self) -> None:
        with self._lock:
            if not self._is_paused:
                self._is_paused = True
                _signal(self._look()[0] if self._family is None else self._family, signal.SIGSTOP)

    def resume(self) -> None:
        with self._lock:
            if self._is_paused:
                self._is_paused = False
                _signal(self._family or (), signal.SIGCONT)

    def kill(self) -> None:
        """All are stopped first, so that none can start another or leave one an orphan."""
        with self._lock:
            stopped = set[int]()
            for _ in range(_ROUNDS_TO_KILL):
                if not (new := set(self._look()[0]) - stopped):
                    break
                _signal(new, signal.SIGSTOP)
                stopped |= new
            _signal(stopped, signal.SIGKILL)
            self._roots.clear()
            self._family, self._is_spoilt = [], True

    def measure(self) -> None:
        from arena.hosts.usage import memory_of

        with self._lock, contextlib.suppress(TooManyFiles):
            self.bytes_held = memory_of(self._look()[0])
            self.bytes_held += _bytes_in(self._listing())

    def enforce(self, memory_mb: int | None = None) -> None:
        """`memory_mb` is for a tenant with no quota."""
        from arena.hosts.usage import bytes_unlinked, excess_memory

        quota = self.quota
        with self._lock:
            family, threads = self._look(quota.processes if quota else math.inf)
            if self._is_paused:
                _signal(family, signal.SIGSTOP)
        if quota and threads > quota.processes:
            text = f"ran over {quota.processes:,} processes and threads (see `processes`)"
            self._end(RuleBroken("limit", text))
        elif used := excess_memory(family, quota.memory_mb if quota else memory_mb):
            limit = f"over its {quota.memory_mb:,} (see `memory`)" if quota else "(see --memory)"
            self._end(RuleBroken("memory", f"took {used >> 20:,} MB of memory {limit}"))
        elif quota:
            self._check_disk(bytes_unlinked(family))

    def _check_files(self) -> None:
        self._is_unchecked = False
        if self.scratch and not self.scratch.is_as_copied(self._check_disk()):
            self._is_spoilt = True

    def _check_disk(self, unlinked: int = 0) -> Listing:
        try:
            listing = self._listing()
        except TooManyFiles:
            if self.quota:
                text = f"made over {MOST_FILES:,} files, or folders that cannot be listed"
                self._end(RuleBroken("limit", text))
            return {}
        if self.quota and _bytes_in(listing) + unlinked > self.quota.disk_mb << 20:
            self._end(
                RuleBroken("limit", f"took over {self.quota.disk_mb:,} MB of disk (see `disk`)")
            )
        return listing

    def _listing(self) -> Listing:
        listing = self.scratch.listing() if self.scratch else {}
        for folder in self._folders:
            listing |= listing_of(folder)
        return listing

    def _end(self, breach: RuleBroken) -> None:
        self.breach = self.breach or breach
        self.kill()

    def _look(self, most: float = math.inf) -> tuple[list[int], int]:
        from arena.hosts.usage import family_of  # A short run ends before it needs psutil.

        self._roots = deque(filter(_is_ours, self._roots), _ROOTS_KEPT)
        self._family, threads = family_of(self._roots, most)
        return self._family, threads


class Warden:
    """Its thread starts with the first tenant."""

    def __init__(self, pulse: memoryview) -> None:
        self._pulse, self._lock = pulse, threading.RLock()
        self._in_play: set[Tenant] = set()
        self._leaving: set[Tenant] = set()  # idle, and still to be paused
        self._thread: threading.Thread | None = None

    def wake(self, tenant: Tenant) -> None:
        with self._lock:
            self._leaving.discard(tenant)
            self._in_play.add(tenant)
            tenant.takes_turns = False
            tenant.resume()
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep_watch, daemon=True)
            self._thread.start()

    def clear_table(self) -> None:
        """Most are wanted again at once, so they are paused only a moment later."""
        with self._lock:
            self._leaving |= self._in_play
            self._in_play = set()

    def pause_idle(self) -> None:
        with self._lock:
            while self._leaving:
                (tenant := self._leaving.pop()).measure()
                tenant.pause()

    def forget(self, tenant: Tenant) -> None:
        with self._lock:
            self._leaving.discard(tenant)
            self._in_play.discard(tenant)

    def _keep_watch(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            self.pause_idle()
            for tenant in list(self._in_play):
                tenant.enforce(self._pulse[MEMORY_MB] or None)


def _bytes_in(listing: Listing) -> int:
    return sum(size for size, _ in listing.values())


def _is_ours(pid: int) -> bool:
    """The number of a process that has ended may pass to a stranger."""
    with contextlib.suppress(OSError):
        return os.getsid(pid) == os.getsid(0)
    return False


def _signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        try:  # noqa: SIM105 - this runs twice a move
            os.kill(pid, number)
        except OSError:
            pass
