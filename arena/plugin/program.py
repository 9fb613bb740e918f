"""External programs that speak a line protocol, such as chess engines. Compiled."""

from __future__ import annotations

import contextlib
import os
import select
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from arena.plugin.output_log import OutputLog

MAX_LINE_BYTES = 2**20
_GRACE_SECONDS = 0.25


@dataclass(frozen=True)
class Command:
    """The type of a parameter that names a program and its arguments.

    Arena splits the user's text as a shell would, makes paths absolute, and fingerprints the
    program and every argument that names a file.
    """

    argv: tuple[str, ...]
    cwd: str | None = None
    python_path: tuple[str, ...] = ()  # folders to put first on PYTHONPATH
    name: str | None = None  # what messages call it, if not by its words
    log: str | None = None  # the file for its stderr, if that is not to be the worker's
    variables: tuple[tuple[str, str], ...] = ()  # to add to its environment
    on_start: Callable[[int], None] | None = None  # must be told its process, to hold it to limits

    def environment(self) -> dict[str, str]:
        """The variables that it needs, beyond the present ones."""
        folders = [*self.python_path, os.environ.get("PYTHONPATH", "")]
        path = os.pathsep.join(each for each in folders if each)
        return dict(self.variables) | ({"PYTHONPATH": path} if self.python_path else {})

    def write_log(self, output: bytes) -> None:
        """For whoever starts it in another way: adds what it printed to its log, if it has one."""
        if self.log:
            OutputLog(self.log).write(output)

    def start(self) -> Program:
        return Program(self)


class Program:
    """A running command.

    Reads block without a deadline: the coordinator watches the worker from outside, collects the
    program's stderr, and ends the worker's whole process group.
    """

    def __init__(self, command: Command, own_group: bool = False) -> None:
        self._name = command.name or shlex.join(command.argv)
        try:
            self._process = subprocess.Popen(
                command.argv,
                cwd=command.cwd,
                env={**os.environ, **command.environment()},
                process_group=0 if own_group else None,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if command.log else None,
            )
        except OSError as error:
            raise ValueError(
                f"cannot start {self._name}: {error.strerror}. "
                "It must be a program for this machine, or a script with a #! line"
            ) from None
        if command.on_start is not None:
            command.on_start(self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._log = OutputLog(command.log) if command.log else None
        self._drain: threading.Thread | None = None
        if self._log is not None:
            pipe = self._process.stderr
            self._drain = threading.Thread(target=_copy, args=(pipe, self._log), daemon=True)
            self._drain.start()

    def send(self, text: str) -> None:
        """Write `text` and a line end."""
        data = f"{text}\n".encode()
        try:
            while data:
                data = data[os.write(self._input.fileno(), data) :]
        except BrokenPipeError:
            raise self._ended() from None

    def receive(self) -> str:
        """The next line, stripped. Raises EOFError, with the exit status, if there is none."""
        line = self._output.readline(MAX_LINE_BYTES)
        if not line:
            raise self._ended()
        if len(line) == MAX_LINE_BYTES:
            raise ValueError(f"{self._name} wrote a line over the limit of {MAX_LINE_BYTES} bytes")
        return line.decode(errors="replace").strip()

    def _hang_up(self, farewell: str) -> None:
        """Send a last line, unless it is empty, and close its input."""
        with contextlib.suppress(EOFError, ValueError, BlockingIOError):
            os.set_blocking(self._input.fileno(), False)  # It may have stopped reading.
            if farewell:
                self.send(farewell)
        self._input.close()

    def close(self, farewell: str = "quit") -> None:
        """Ask the program to end. If it lingers, kill it and whatever it has started."""
        self._hang_up(farewell)
        if self._wait() is None:
            kill_with_descendants(self._process.pid)
            self._process.wait()
        self._output.close()

    def _wait(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
            if self._drain is not None:
                self._drain.join(_GRACE_SECONDS)
        return self._process.returncode

    def _ended(self) -> EOFError:
        status = self._wait()
        if status is None:
            return EOFError(f"{self._name} closed its pipes")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if 128 < status < 160:  # This is how a shell or a sandbox passes a signal on.
            how += f", as after signal {status - 128}"
        error = EOFError(f"{self._name} {how}")
        if self._log is not None and self._log.tail:
            error.add_note(self._log.tail.decode(errors="replace").strip())
        return error


class BotProgram(Program):
    """What Arena's own protocol needs beyond the public `Program`."""

    @property
    def name(self) -> str:
        return self._name

    def answers_within(self, seconds: float) -> bool:
        """Whether it writes, or ends, that soon. It must have no line waiting to be received."""
        poll = select.poll()
        poll.register(self._output, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def unread(self) -> bytes:
        """Some of what it has written and has not been received, which stays to be received."""
        descriptor = self._output.fileno()
        os.set_blocking(descriptor, False)
        try:
            reader: Any = self._output
            return bytes(reader.peek(1))
        finally:
            os.set_blocking(descriptor, True)

    def take_pipes(self) -> tuple[int, int]:
        """Its output and its input, for a protocol that is not of lines."""
        pipes = os.dup(self._output.fileno()), os.dup(self._input.fileno())
        self._output.close()
        self._input.close()
        return pipes

    def ended(self) -> EOFError:
        """Why it has closed its output."""
        return self._ended()

    def kill(self) -> None:
        """At once, for a program whose children end with it."""
        self._process.kill()
        self._process.wait()

    def log(self, line: str) -> None:
        """Keep a line that is no part of the protocol, with the program's stderr."""
        if self._log is None:
            sys.stderr.write(f"{line}\n")
        else:
            self._log.write(f"{line}\n".encode())

    def hang_up(self, farewell: str) -> None:
        self._hang_up(farewell)


def kill_with_descendants(pid: int) -> None:
    psutil = import_module("psutil")  # which is slow to load, and seldom needed
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in [*first.children(recursive=True), first]:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _copy(pipe: Any, log: OutputLog) -> None:
    with pipe:
        shutil.copyfileobj(pipe.raw, log)
