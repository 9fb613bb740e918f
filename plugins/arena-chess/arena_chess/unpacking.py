"""The text of a file that may be compressed. Its content says how, and not its name."""

import contextlib
import gzip
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO

import arena

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP, _ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
_ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")  # pzstd begins with a skippable frame
# zipfile raises RuntimeError for a password, and a subclass of it for an unknown method.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, zstd.ZstdError)
_SUFFIXES = (".epd", ".fen", ".pgn")
_MOST_MEGABYTES = 512  # more than `arena.read_text` takes, so a text that is cut short is refused


def text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise arena.InputError(f"Cannot read {path}: {error.strerror}. Name one file.") from None
    if not magic.startswith((_GZIP, *_ZIP, *_ZSTD)):
        return arena.read_text(path)
    with tempfile.TemporaryFile() as plain:  # It has no name, so a kill leaves nothing behind.
        _unpack(path, magic, plain)
        plain.seek(0)
        name = f"/dev/fd/{plain.fileno()}"
        try:
            return arena.read_text(name)
        except arena.InputError as error:
            raise arena.InputError(str(error).replace(name, f"What {path} holds")) from None


def _unpack(path: Path, magic: bytes, plain: IO[bytes]) -> None:
    try:
        with _opened(path, magic) as packed:
            for _ in range(_MOST_MEGABYTES):
                if not plain.write(packed.read(2**20)):
                    break
    except _DAMAGE as error:
        raise arena.InputError(
            f"Cannot unpack {path}: {error}. Fetch it again, or unpack it yourself."
        ) from None


@contextlib.contextmanager
def _opened(path: Path, magic: bytes) -> Iterator[IO[bytes] | BufferedIOBase]:
    if magic in _ZIP:
        with zipfile.ZipFile(path) as archive, archive.open(_member(path, archive)) as member:
            yield member
    else:
        with zstd.ZstdFile(path) if magic in _ZSTD else gzip.GzipFile(path) as stream:
            yield stream


def _member(path: Path, archive: zipfile.ZipFile) -> str:
    """A licence may lie beside the book, and macOS adds hidden files of its own."""
    files = [name for name in archive.namelist() if not name.endswith("/")]
    files = [name for name in files if not PurePosixPath(name).name.startswith(".")]
    books = [name for name in files if name.lower().endswith(_SUFFIXES)] or files
    if len(books) != 1:
        held = ", ".join(map(repr, books[:5])) or "no file"
        raise arena.InputError(f"{path} holds {held}. Give an archive of one EPD or PGN file.")
    return books[0]
