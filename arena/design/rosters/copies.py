"""Each version of a side's source is copied beside the store, and built there once.

It plays from that copy, so that nothing which happens to the original can disturb a run.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import shutil
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.design.rosters.builds import Build
from arena.design.rosters.languages import is_executable
from arena.errors import InputError
from arena.hosts.scratch import INTERMEDIATE, remove_tree
from arena.plugin.output_log import OutputLog
from arena.specs.recipe import File, Files, Quota, digest
from arena.specs.sources import files_under
from arena.textfile import write_text

_LONGEST_SCRIPT = 2**20


class StillArriving(Exception):
    """The source changed while it was being copied."""


@dataclass(frozen=True)
class Source:
    version: str
    write_to: Callable[[Path], None]


def from_files(files: Mapping[str, Path], exact: bool = True) -> Source:
    """It need not be `exact` if only what is built from it will be fingerprinted."""
    hashes = {name: "" if it.is_dir() else File.at(it).sha256 for name, it in files.items()}

    def write_to(folder: Path) -> None:
        for name, path in files.items():
            copy = folder / name
            (copy.parent if hashes[name] else copy).mkdir(parents=True, exist_ok=True)
            if not hashes[name]:
                continue
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(path, copy)
                copy.chmod(0o755 if is_executable(copy) else 0o644)
            if exact and not File(str(copy), hashes[name]).unchanged():
                raise StillArriving
            _mend_script(copy)

    return Source(digest(hashes), write_to)


def _mend_script(path: Path) -> None:
    """A shell cannot read the line ends or the byte-order mark that Windows gave it."""
    if path.is_file() and path.stat().st_size < _LONGEST_SCRIPT:
        text = path.read_bytes()
        is_script = path.suffix == ".sh" or (text.startswith(b"#!") and path.suffix != ".py")
        if is_script and b"\0" not in text:
            path.write_bytes(text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


@dataclass(frozen=True)
class Copy:
    source: Source
    build: str | None
    sandbox: list[str] | None  # if the build is to run in one: the folders to hide
    quota: Quota | None = None

    @property
    def key(self) -> str:
        return digest([self.source.version, self.build, self.sandbox is not None, "hashed"])[:16]

    def made(
        self, frozen_folder: Path, log: str, on_build: Callable[[], None], stop: threading.Event
    ) -> Files:
        """One that is no longer as its build left it is made again."""
        folder = frozen_folder / self.key
        listing = folder.with_suffix(".json")  # written last, so a build cut short is done again
        frozen_folder.mkdir(exist_ok=True)
        with folder.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with contextlib.suppress(OSError, ValueError, InputError):
                if json.loads(listing.read_text()) == _hashes(files := self._files_in(folder)):
                    return files
            listing.unlink(missing_ok=True)
            remove_tree(folder)
            folder.mkdir()
            try:
                self.source.write_to(folder)
                if self.build:
                    on_build()
                    Build(self.build, folder, self.sandbox, self.quota).run(OutputLog(log), stop)
                files = self._files_in(folder)
            except Exception:
                if self.quota:  # It may have filled the disk.
                    remove_tree(folder)
                raise
            write_text(listing, [json.dumps(_hashes(files))])
            return files

    def _files_in(self, folder: Path) -> Files:
        found = files_under(folder, confined=self.sandbox is not None).items()
        members = {name: File.at(it) for name, it in found if not name.endswith(INTERMEDIATE)}
        return Files(str(folder), members)


def _hashes(files: Files) -> dict[str, str]:
    return {name: file.sha256 for name, file in files.members.items()}
