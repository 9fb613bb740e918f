"""A file that keeps what one policy prints, apart from everyone else's."""

from __future__ import annotations

import contextlib
import io
from pathlib import Path
from typing import Any

from arena.plugin.credentials import scrubbed_bytes

MOST_OUTPUT_BYTES = 2**20
_TAIL_BYTES = 2_000


class OutputLog(io.RawIOBase):
    """Drops whatever comes once the file is full. Several workers may add to one file."""

    def __init__(self, path: str, most: int = MOST_OUTPUT_BYTES) -> None:
        self._path, self._most, self._full = Path(path), most, False
        self.tail = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        """For code that insists on a descriptor. What it writes there is not kept."""
        return 2

    def write(self, data: Any) -> int:
        size, data = len(data), scrubbed_bytes(bytes(data))
        self.tail = (self.tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if not self._full:
            # A cluster's machine may lack the folder.
            with contextlib.suppress(OSError), self._path.open("ab") as file:
                room = self._most - file.tell()
                self._full = len(data) >= room
                if room > 0:
                    file.write(data[:room])
                    file.write(b"\n(Further output is not kept.)\n" * self._full)
        return size

    def as_text(self) -> io.TextIOWrapper[Any]:
        buffer = io.BufferedWriter(self)
        return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True)
