"""A book's openings in a file from which any one can be read alone.

The file holds a record for each line of the book, with a checksum; then the start and end of each
distinct opening's record, in the book's order; then a trailer.
Reading uses `pread`, so it takes no memory.
"""

import os
import struct
import weakref
import zlib
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import IO, NoReturn

import arena
from arena_chess.openings import Opening

VERSION = 2  # Raise it whenever a book would be read differently, or stored differently.

_MAGIC = b"openings"
_CHECKSUM_BYTES = 4
_SPAN = struct.Struct("<QQ")
_TRAILER = struct.Struct("<8sQQ")  # the magic, where the spans begin, and how many there are


def order_of(position: str) -> bytes:
    return blake2b(position.encode(), digest_size=16).digest()


def _sealed(text: bytes) -> bytes:
    return text + zlib.crc32(text).to_bytes(_CHECKSUM_BYTES)


class Index:
    def __init__(self, file: IO[bytes]) -> None:
        """Raises ValueError unless the file is a whole index. The caller may then close it."""
        self._descriptor, self._name = os.dup(file.fileno()), file.name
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
        start, end = _SPAN.unpack(self._read(place, place + _SPAN.size))
        record = self._read(start, end) if start < end <= self._spans else b""
        text = record[:-_CHECKSUM_BYTES]
        if not text or _sealed(text) != record:
            self._discard()
        fen, passant, route = text.decode().split("\t")
        return f"{fen.rsplit(' ', 3)[0]} {passant.strip()}", fen, route

    def _discard(self) -> NoReturn:
        if isinstance(self._name, str):
            Path(self._name).with_suffix(".index").unlink(missing_ok=True)
        raise arena.InputError(
            "the book's index was damaged, and has been removed. Repeat the command with --retry."
        )

    def _read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, end - start, start)


def write_index(file: IO[bytes], openings: Iterable[Opening]) -> None:
    """Only hashes and offsets are held in memory. Of equal positions, the least record is kept."""
    import numpy as np  # here, because a process that only reads an index starts faster without

    hashes, offsets, size = bytearray(), array("Q", [0]), 0
    for position, fen, route in openings:
        hashes += order_of(position)
        size += file.write(_sealed(f"{fen}\t{position[-2:]}\t{route}".encode()))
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
            key=lambda span: os.pread(file.fileno(), span[1] - span[0] - _CHECKSUM_BYTES, span[0]),
        )
    spans = np.delete(spans, repeats, axis=0)
    file.write(spans.tobytes())
    file.write(_TRAILER.pack(_MAGIC, size, len(spans)))
    file.flush()
