"""A policy's own copy of its files, and its temporary folder: all that it may write to."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from arena.errors import InputError

FOLDER_VARIABLE = "ARENA_TMPDIR"  # a worker's temporary folder, which goes when the worker does
MOST_FILES = 50_000
INTERMEDIATE = (".o", ".d", ".pyc")  # what a build leaves, and no policy needs

Listing = dict[str, tuple[int, int]]  # by path: the size, and the time of the last change


class TooManyFiles(Exception):
    """Or they lie too deep, or cannot be listed."""


class Scratch:
    """With no `source` it has only the temporary folder."""

    def __init__(self, source: str | None) -> None:
        self._root = Path(
            tempfile.mkdtemp(prefix="arena-scratch-", dir=os.environ.get(FOLDER_VARIABLE))
        )
        self.source, self.files, self.temporary = source, self._root / "files", self._root / "tmp"
        self.temporary.mkdir()
        self._temporary_prefix = str(self.temporary)
        try:
            if source:
                self._copy(source)
            self._as_copied = self.listing()
            del self._as_copied[self._temporary_prefix]
        except BaseException:
            self.remove()
            raise

    def listing(self) -> Listing:
        return listing_of(self._root)

    def is_as_copied(self, listing: Listing) -> bool:
        """A sandbox leaves its empty mount points in the temporary folder, as Java does its own."""
        inside = self._temporary_prefix
        kept = {at: it for at, it in listing.items() if it[0] or not at.startswith(inside)}
        return kept == self._as_copied

    def place_of(self, path: str) -> str:
        """Where a file of the source lies in this copy. Any other stays where it is."""
        if self.source and Path(path).is_relative_to(self.source):
            return str(self.files / Path(path).relative_to(self.source))
        return path

    def remove(self) -> None:
        remove_tree(self._root)

    def _copy(self, source: str) -> None:
        left_out = shutil.ignore_patterns(*(f"*{each}" for each in INTERMEDIATE))
        shutil.copytree(source, self.files, symlinks=True, ignore=left_out)
        runs_programs = not os.statvfs(self._root).f_flag & getattr(os, "ST_NOEXEC", 0)
        if not runs_programs and any(it.stat().st_mode & 0o100 for it in self.files.glob("*")):
            raise InputError(
                f"Programs cannot run in {tempfile.gettempdir()}. Set TMPDIR to another folder."
            )


def listing_of(top: Path) -> Listing:
    """Everything beneath a folder, which a running program may be changing."""
    found: Listing = {}
    folders = [str(top)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                        found[entry.path] = 0, 0
                    else:
                        status = entry.stat(follow_symlinks=False)
                        found[entry.path] = status.st_size, status.st_mtime_ns
                    if len(found) > MOST_FILES:
                        raise TooManyFiles
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            raise TooManyFiles from None
    return found


def remove_tree(folder: str | Path) -> None:
    """Even one that a program has locked, or nested more deeply than `rmtree` can go."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        script = 'chmod -R u+rwx -- "$1"; rm -rf -- "$1"'
        subprocess.run(["/bin/sh", "-c", script, "sh", folder], capture_output=True, check=False)
