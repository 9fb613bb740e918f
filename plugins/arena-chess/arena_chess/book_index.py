"""A book's openings in a file from which any one can be read alone.

The file holds a record for each line of the book, then the start and end of each distinct opening's
record in the book's order, then a trailer. Reading uses `pread`, so it takes no memory.
"""

import os
import struct
import weakref
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from typing import IO

from arena_chess.openings import Opening

VERSION = 1  # Raise it whenever a book would be read differently, or stored differently.

_MAGIC = b"openings"
_SPAN = struct.Struct("<QQ")
_TRAILER = struct.Struct("<8sQQ")  # the magic, where the spans begin, and how many there are


def order_of(position: str) -> bytes:
    return blake2b(position.encode(), digest_size=16).digest()


class Index:
    def __init__(self, file: IO[bytes]) -> None:
        """Raises ValueError unless the file is a whole index. The caller may then close it."""
        self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        last = os.fstat(self._descriptor).st_size - _TRAILER.size
        trailer = self._read(last, last + _TRAILER.size) if last > 0 else bytes(_TRAILER.size)
        magic, self._spans, self._count = _TRAILER.unpack(trailer)
        if magic != _MAGIC or self._spans + self._count * _SPAN.size != last:
            raise ValueError("not a whole index")

    def __len__(self) -> int:
        return int(self._count)

    def __getitem__(self, index: int) -> Opening:
        if not 0 <= index < self._count:
            raise IndexError(index)
        place = self._spans + index * _SPAN.size
        span = _SPAN.unpack(self._read(place, place + _SPAN.size))
        fen, passant, route = self._read(*span).decode().split("\t")
        return f"{fen.rsplit(' ', 3)[0]} {passant.strip()}", fen, route

    def _read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, end - start, start)


def write_index(file: IO[bytes], openings: Iterable[Opening]) -> None:
    """Only hashes and offsets are held in memory. Of equal positions, the least record is kept."""
    import numpy as np  # here, because a process that only reads an index starts faster without

    hashes, offsets, size = bytearray(), array("Q", [0]), 0
    for position, fen, route in openings:
        hashes += order_of(position)
        size += file.write(f"{fen}\t{position[-2:]}\t{route}".encode())
        offsets.append(size)
    file.flush()
    keys = np.frombuffer(hashes, "S16")
    order = keys.argsort()
    keys, bounds = keys[order], np.frombuffer(offsets, np.uint64)
    spans = np.column_stack([bounds[order], bounds[order + 1]]).astype("<u8", copy=False)
    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    for row in repeats.tolist():  # The least is carried forward to the last of its equals.
        spans[row + 1] = min(
            spans[row : row + 2].tolist(),
            key=lambda span: os.pread(file.fileno(), span[1] - span[0], span[0]),
        )
    spans = np.delete(spans, repeats, axis=0)
    file.write(spans.tobytes())
    file.write(_TRAILER.pack(_MAGIC, size, len(spans)))
    file.flush()
