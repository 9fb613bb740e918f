"""External programs that speak a line protocol, such as chess engines. Compiled."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
from dataclasses import dataclass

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

    def start(self) -> Program:
        return Program(self)


class Program:
    """A running command.

    Reads block without a deadline: the coordinator watches the worker from outside, collects the
    program's stderr, and ends the worker's whole process group.
    """

    def __init__(self, command: Command) -> None:
        self._name = shlex.join(command.argv)
        environment = dict(os.environ)
        if command.python_path:
            folders = [*command.python_path, environment.get("PYTHONPATH", "")]
            environment["PYTHONPATH"] = os.pathsep.join(each for each in folders if each)
        try:
            self._process = subprocess.Popen(
                command.argv,
                cwd=command.cwd,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        except OSError as error:
            raise ValueError(
                f"cannot start {self._name}: {error.strerror}. "
                "It must be a program for this machine, or a script with a #! line"
            ) from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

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

    def close(self, farewell: str = "quit") -> None:
        """Ask the program to end, and kill it if it lingers."""
        with contextlib.suppress(EOFError, ValueError):
            self.send(farewell)
        self._input.close()
        if self._wait() is None:
            self._process.kill()
            self._process.wait()
        self._output.close()

    def _wait(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        return self._process.returncode

    def _ended(self) -> EOFError:
        status = self._wait()
        if status is None:
            return EOFError(f"{self._name} closed its pipes")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return EOFError(f"{self._name} {how}")
