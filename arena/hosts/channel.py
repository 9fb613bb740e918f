"""Whole messages between two processes, over a pair of pipes. Compiled."""

from __future__ import annotations

import os
import select
from time import perf_counter
from typing import Any, Final

_AWAKE_SECONDS: Final = 2e-4
_TIME_SLICE_SECONDS: Final = 1e-3
_SLICES_TO_BACK_OFF: Final = 2
_BACKING_OFF: Final = 20
_HEADER_BYTES: Final = 4
_READ_BYTES: Final = 2**16
_MOST_BYTES: Final = 2**32 - 1


class Channel:
    """The two ends take turns, so a read never runs into a second message.

    To wake an idle core takes longer than a quick move. So while messages come quickly, it waits
    for the next without sleeping, and gives way to any process that has work. A busy stranger
    would keep the core for its whole time slice, so if that keeps happening it sleeps for a while.
    """

    def __init__(self, incoming: int, outgoing: int, most_bytes: int = _MOST_BYTES) -> None:
        os.set_inheritable(incoming, False)
        os.set_inheritable(outgoing, False)
        self._incoming, self._outgoing, self._most_bytes = incoming, outgoing, most_bytes
        poll = select.poll()
        poll.register(incoming, select.POLLIN)
        self._poll: Any = poll.poll
        self._read: Any = os.read
        self._write: Any = os.write
        self._give_way: Any = os.sched_yield
        self._last_wait = self._sleeps_until = 0.0
        self._slices_lost = 0  # in a row

    def send(self, message: bytes) -> None:
        data = len(message).to_bytes(_HEADER_BYTES, "big") + message
        sent: int = self._write(self._outgoing, data)
        while sent < len(data):
            sent += self._write(self._outgoing, memoryview(data)[sent:])

    def receive(self) -> bytes:
        started: float = perf_counter()
        stays_awake = self._last_wait < _AWAKE_SECONDS and started > self._sleeps_until
        if stays_awake:
            self._give_way()
            while not self._poll(0) and perf_counter() - started < _AWAKE_SECONDS:
                self._give_way()
            lost: float = perf_counter() - started
            self._slices_lost = self._slices_lost + 1 if lost > _TIME_SLICE_SECONDS else 0
            if self._slices_lost >= _SLICES_TO_BACK_OFF:
                self._sleeps_until = started + min(_BACKING_OFF * lost, 1.0)
        data = self._more()
        self._last_wait = perf_counter() - started
        while len(data) < _HEADER_BYTES:
            data += self._more()
        size = (data[0] << 24) | (data[1] << 16) | (data[2] << 8) | data[3]
        if size > self._most_bytes:
            raise ValueError(f"its answer is over the limit of {self._most_bytes:,} bytes")
        parts, have = [data[_HEADER_BYTES:]], len(data) - _HEADER_BYTES
        while have < size:
            parts.append(self._more())
            have += len(parts[-1])
        return b"".join(parts)

    def close(self) -> None:
        if self._incoming >= 0:
            os.close(self._incoming)
            os.close(self._outgoing)
            self._incoming = self._outgoing = -1

    def _more(self) -> bytes:
        data: bytes = self._read(self._incoming, _READ_BYTES)
        if not data:
            raise EOFError
        return data
