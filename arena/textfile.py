"""Text files: read as editors, Windows and spreadsheets save them; written whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from arena.errors import InputError

MAX_TEXT_BYTES = 256 * 2**20
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")  # in order, where there is no byte-order mark
_WRITTEN = "user.arena.written"  # an extended attribute

PathLike = str | os.PathLike[str]


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a user's file, whatever its encoding, with `\\n` line ends and no BOM."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    # Imported here, because every command and worker imports this module and few read a file.
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or "" if data else ""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def write_text(path: str | os.PathLike[str], chunks: Iterable[str]) -> None:
    """Write UTF-8. An old file stays whole until the new one is complete; a store is refused."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # such as /dev/stdout
            _write(target, chunks)
            return
        target = target.resolve()
        if target.exists() and _is_database(target):
            raise InputError(f"{path} is a database. Export to another file.")
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            _write(draft, chunks)
            if target.exists():
                shutil.copymode(target, draft)
            with contextlib.suppress(AttributeError, OSError):  # Not every system has these.
                os.setxattr(draft, _WRITTEN, _stamp(draft))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Check its folder and the disk."
        ) from None


def was_written_here(path: Path) -> bool:
    """Whether `write_text` made this file, and nothing has changed it since."""
    with contextlib.suppress(AttributeError, OSError):
        return os.getxattr(path, _WRITTEN) == _stamp(path)
    return False


def _stamp(path: Path) -> bytes:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def _write(path: Path, chunks: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(chunks)


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
