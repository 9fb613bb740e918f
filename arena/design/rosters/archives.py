"""Unpacks a zip that somebody handed in, and trusts nothing that it says."""

from __future__ import annotations

import io
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena.errors import InputError
from arena.specs.sources import MAX_FOLDER_FILES

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_MOST_INDEX_BYTES = 2**23
_DEEPEST = 50
_ENCRYPTED = 1


class _Archive(io.BufferedReader):
    """`zipfile` reads its whole index at once, and then keeps an object for each of its rows."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _MOST_INDEX_BYTES:
            raise _too_many_files()
        return super().read(size)


def unpack(path: Path, folder: Path, most_mb: int | None) -> None:
    try:
        with _Archive(io.FileIO(path)) as file, zipfile.ZipFile(file) as archive:
            members = {_place_of(each): each for each in archive.infolist()}
            _check(list(members.values()), most_mb)
            folder.mkdir(parents=True)
            for place, member in members.items():
                target = folder / place
                if member.filename.endswith(("/", "\\")):
                    target.mkdir(parents=True, exist_ok=True)
                    continue
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("wb") as copy:
                    shutil.copyfileobj(packed, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise InputError(f"The zip is damaged: {error}. Make it again.") from None
    except OSError as error:
        raise InputError(f"The zip cannot be unpacked: {error.strerror}.") from None


def _place_of(member: zipfile.ZipInfo) -> PurePosixPath:
    """Some Windows tools write backslashes."""
    place = PurePosixPath(member.filename.replace("\\", "/"))
    is_absolute = place.is_absolute() and place.name
    if is_absolute or ".." in place.parts or PureWindowsPath(member.filename).drive:
        raise InputError(f"The zip has a path that leads outside it: {member.filename[:100]!r}.")
    if len(place.parts) > _DEEPEST:
        raise InputError(f"The zip has folders over {_DEEPEST} deep.")
    return place.relative_to(place.anchor)


def _check(members: list[zipfile.ZipInfo], most_mb: int | None) -> None:
    """`zipfile` never gives more of a member than its stated size."""
    if len(members) > MAX_FOLDER_FILES:
        raise _too_many_files()
    if most_mb and (size := sum(each.file_size for each in members)) > most_mb << 20:
        raise InputError(
            f"The zip unpacks to {size >> 20:,} MB, and the limit is {most_mb:,} (see `disk`)."
        )
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise InputError("The zip has a password. Make it again without one.")
    # The other methods unpack a block of any size in memory.
    if any(it.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for it in members):
        raise InputError("The zip has an unusual compression. Make it again with Deflate.")


def _too_many_files() -> InputError:
    return InputError(f"The zip holds over {MAX_FOLDER_FILES:,} files. Hand in fewer.")
