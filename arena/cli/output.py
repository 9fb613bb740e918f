"""A command's own output, kept apart from whatever plugins print."""

from __future__ import annotations

import errno
import io
import itertools
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.report.results import Printable

_STATUSES = {"fail": 1, "invalid": 3, "inconclusive": 4}


def status_of(verdict: str) -> int:
    return _STATUSES.get(verdict, 0)


class _Forgiving(io.FileIO):
    """Drops what nobody is left to read."""

    unread = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO, errno.EBADF):
                raise
            self.unread = True
            return len(data)


def _stream(raw: _Forgiving, **options: Any) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(raw), errors="backslashreplace", **options)


def outlast_readers() -> None:
    """Let a command run to its verdict after `| head`, a hang-up, or with an output closed."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # The next file to be opened would take its place, and be written to.
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    encoding = getattr(sys.stderr, "encoding", None)
    sys.stdout, sys.stderr = (
        _stream(_Forgiving(it, "w", closefd=False), encoding=encoding, line_buffering=True)
        for it in (1, 2)
    )


class Output:
    """Takes stdout for itself. From then on, all else that the process prints goes to stderr."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self._raw = _Forgiving(os.dup(1), "w", closefd=False)
        self.stream = _stream(self._raw, encoding="utf-8", newline="")
        os.dup2(2, 1)

    def write(self, chunks: Iterable[str]) -> None:
        self.stream.writelines(itertools.takewhile(lambda _: not self._raw.unread, chunks))
        self.stream.flush()

    def report(self, result: Printable, as_json: bool = False) -> int:
        """Returns the exit status of the result's verdict, if it has one."""
        from arena.report import files, terminal
        from arena.report.results import blocks_of

        if as_json:
            text = files.to_json(result.to_dict())
        elif self.stream.isatty():
            width = os.get_terminal_size(self.stream.fileno()).columns
            text = terminal.render(blocks_of(result), width, colour="NO_COLOR" not in os.environ)
        else:
            text = terminal.render(blocks_of(result))
        self.write([text])
        return status_of(getattr(result, "verdict", ""))
