"""Runs a side's build, within an entry's limits, and never for longer than Arena itself runs."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.hosts import sandbox, toolchains
from arena.hosts.scratch import Scratch
from arena.hosts.tenants import POLL_SECONDS, Tenant
from arena.plugin.output_log import OutputLog
from arena.specs.recipe import Quota

_SECONDS, _ENTRY_SECONDS = 1_800, 300
# Its input is a pipe that closes when Arena ends, however that comes about.
_WITH_LIFELINE = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'


@dataclass(frozen=True)
class Build:
    command: str
    folder: Path
    hidden: list[str] | None  # if it is to run in a sandbox: the folders to hide
    quota: Quota | None

    def run(self, log: OutputLog, stop: threading.Event) -> None:
        scratch = Scratch(None)
        tenant = Tenant(self.quota, scratch, [self.folder])
        try:
            status = self._status(tenant, log, stop)
        finally:
            scratch.remove()
        if tenant.breach:
            how = str(tenant.breach)
        elif status is None:
            how = f"did not end within {self._seconds // 60} minutes"
        elif status:
            how = f"failed with status {status}"
        else:
            return
        output = log.tail.decode(errors="replace")
        raise InputError(f"The build `{self.command}` {how}:\n{output}")

    @property
    def _seconds(self) -> int:
        return _ENTRY_SECONDS if self.quota else _SECONDS

    def _status(self, tenant: Tenant, log: OutputLog, stop: threading.Event) -> int | None:
        with subprocess.Popen(
            ["/bin/sh", "-c", _WITH_LIFELINE, "sh", *self._argv(tenant.scratch)],
            cwd=self.folder,
            env={**os.environ, **dict(tenant.variables())},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        ) as process:
            tenant.adopt(process.pid)
            reader = threading.Thread(target=shutil.copyfileobj, args=(process.stdout, log))
            reader.start()
            deadline = time.monotonic() + self._seconds
            while process.poll() is None and time.monotonic() < deadline and not stop.is_set():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
                if self.quota:
                    tenant.enforce()
            status = process.returncode
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            reader.join()
        return status

    def _argv(self, scratch: Scratch | None) -> list[str]:
        argv = ["sh", "-c", self.command]
        if self.hidden is None:
            return argv
        named = re.findall(r"(?:^|[;&|(])\s*([\w.+-]+)", self.command)
        return sandbox.confined(
            argv,
            cwd=str(self.folder),
            hidden=self.hidden,
            readable=sandbox.arena_itself(),
            programs=toolchains.on_path([*toolchains.USUAL_TOOLS, *named]),
            scratch=scratch,
            writable=[str(self.folder)],
        )
