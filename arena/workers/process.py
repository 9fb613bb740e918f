"""One worker process, as the coordinator sees it: from outside."""

from __future__ import annotations

import contextlib
import json
import mmap
import os
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from multiprocessing.connection import Pipe
from typing import TYPE_CHECKING

from arena.hosts.faults import Fault, FaultKind, fault_at
from arena.hosts.guard import cause_of_death
from arena.hosts.pulse import (
    BEAT,
    GUARD,
    MEMORY_MB,
    PULSE_BYTES,
    REFEREE,
    RUNNING,
    SEED,
    WAIT_MS,
    WAITS,
)
from arena.hosts.scratch import FOLDER_VARIABLE, remove_tree
from arena.hosts.tenants import TENANT_VARIABLE

if TYPE_CHECKING:
    from arena.play.tasks import Task

# What Arena imports is never garbage. Frozen, it costs the collector nothing, at exit or in a fork.
_START = (
    "import gc; gc.disable(); import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from arena.workers.main import serve; gc.freeze(); gc.enable(); serve(*map(int, sys.argv[2:]))"
)
# Workers fill the cores already; and the order of a set must not differ between them.
_DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}
_TAIL_BYTES = 4000


class WorkerProcess:
    """Leads a process group of its own, which its engines and their children join."""

    def __init__(self, cores: list[int]) -> None:
        """With no `cores`, it may use any."""
        self.connection, far_end = Pipe()
        lifeline, self._lifeline = os.pipe()
        self.output, output = os.pipe()
        os.set_blocking(self.output, False)
        pulse = _shared_memory()
        self._pulse = memoryview(mmap.mmap(pulse, PULSE_BYTES)).cast("q")
        handed = [far_end.fileno(), lifeline, pulse]
        self._folder = tempfile.mkdtemp(prefix="arena-")
        # A second Ctrl-C may cut `kill` short.
        self._tidy_at_exit = weakref.finalize(self, remove_tree, self._folder)
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-Pu",
                "-c",
                _START,
                json.dumps(list(map(str, sys.path))),
                *map(str, handed + cores),
            ],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=handed,
            env=_DEFAULT_ENVIRONMENT | dict(os.environ) | {FOLDER_VARIABLE: self._folder},
            start_new_session=True,
        )
        far_end.close()
        for descriptor in (lifeline, output, pulse):
            os.close(descriptor)
        self.task: Task | None = None
        self.tail = b""
        self._seen = (0, 0, 0)
        self._still = 0.0

    def send(
        self, task: Task | None, memory_mb: int | None = None, wait_seconds: float | None = None
    ) -> None:
        self.task, self.tail, self._still = task, b"", 0.0
        self._pulse[SEED], self._pulse[BEAT] = -1, 0
        self._pulse[MEMORY_MB] = memory_mb or 0
        self._pulse[WAIT_MS] = int(1000 * min(wait_seconds or 0, 1e9))
        with contextlib.suppress(OSError):  # A dead worker is noticed when it is next read.
            self.connection.send(task)

    def read_output(self) -> bytes:
        try:
            data = os.read(self.output, 2**16)
        except BlockingIOError:
            return b""
        self.tail = (self.tail + data)[-_TAIL_BYTES:]
        return data

    @property
    def building(self) -> bool:
        return self._pulse[SEED] < 0

    def still_for(self, elapsed: float) -> float:
        """How long the pulse has not moved, given the time since the last look."""
        seen = (self._pulse[SEED], self._pulse[BEAT], self._pulse[WAITS])
        self._still = self._still + elapsed if seen == self._seen else 0.0
        self._seen = seen
        return self._still

    def excess_memory(self, limit_mb: int | None) -> int | None:
        """The bytes of the process that runs the task, if they are too many. Tenants are apart."""
        from arena.hosts import usage  # A short run ends before it needs psutil.

        def is_its_own(pid: int) -> bool:
            return pid != self._pulse[GUARD] and not usage.has_variable(pid, TENANT_VARIABLE)

        referee = self._pulse[REFEREE] or self.process.pid
        return usage.excess_memory(usage.family_of([referee], keep=is_its_own)[0], limit_mb)

    def fault(self, kind: FaultKind, message: str) -> Fault:
        if kind == "hang":
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pulse[RUNNING] or self.process.pid, signal.SIGUSR1)
            time.sleep(0.05)
        self.read_output()
        return fault_at(self._pulse, kind, message, self.tail.decode(errors="replace"))

    def death(self) -> Fault:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        return self.fault(*cause_of_death(self.process.returncode))

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.connection.close()
        os.close(self.output)
        os.close(self._lifeline)
        remove_tree(self._folder)
        self._tidy_at_exit.detach()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _shared_memory() -> int:
    with tempfile.TemporaryFile() as file:
        file.write(bytes(PULSE_BYTES))
        return os.dup(file.fileno())
