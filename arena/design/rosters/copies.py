"""Each version of a side's source is copied beside the store, and built there once.

It plays from that copy, so that nothing which happens to the original can disturb a run.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.design.rosters.folder import is_executable
from arena.errors import InputError
from arena.hosts.sandbox import arena_itself, confined
from arena.plugin.output_log import OutputLog
from arena.specs.recipe import File, Files, digest
from arena.specs.sources import files_under
from arena.textfile import write_text

_BUILD_SECONDS = 1_800
_INTERMEDIATE = (".o", ".d", ".pyc")


class StillArriving(Exception):
    """The source changed while it was being copied."""


@dataclass(frozen=True)
class Source:
    version: str
    write_to: Callable[[Path], None]
    files: Mapping[str, Path]  # by their names in the copy; unknown for a revision in git


def from_files(files: Mapping[str, Path], exact: bool = True) -> Source:
    """It need not be `exact` if only what is built from it will be fingerprinted."""
    hashes = {name: File.at(path).sha256 for name, path in files.items()}

    def write_to(folder: Path) -> None:
        for name, path in files.items():
            copy = folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(path, copy)
                copy.chmod(0o755 if is_executable(copy) else 0o644)
            if exact and not File(str(copy), hashes[name]).unchanged():
                raise StillArriving

    return Source(digest(hashes), write_to, files)


def from_git(repository: Path, revision: str) -> Source:
    """The repository, its work tree and its index are only read."""

    def git(*words: str, **environment: str) -> str:
        command = ["git", "-C", str(repository), *words]
        try:
            done = subprocess.run(
                command, capture_output=True, errors="replace", env=os.environ | environment
            )
        except FileNotFoundError:
            raise InputError("A side from git needs the program git. Install it.") from None
        if done.returncode:
            raise InputError(
                f"git cannot find {revision!r} in {repository}: {done.stderr.strip()}\nWrite the"
                " folder of a clone, then @ and a branch, tag or commit."
            )
        return done.stdout.strip()

    commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    tree, top = git("rev-parse", f"{commit}^{{tree}}"), git("rev-parse", "--show-cdup")

    def write_to(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            whole = ("-C", top or ".", f"--work-tree={folder}")
            git(*whole, "read-tree", "--reset", "-u", tree, GIT_INDEX_FILE=f"{scratch}/index")

    return Source(tree, write_to, {})


@dataclass(frozen=True)
class Copy:
    source: Source
    build: str | None
    sandbox: list[str] | None  # if the build is to run in one: the folders to hide

    @property
    def key(self) -> str:
        return digest([self.source.version, self.build, self.sandbox is not None])[:16]

    def made(
        self, frozen_folder: Path, log: str, on_build: Callable[[], None], stop: threading.Event
    ) -> Files:
        """The copy's files as the build left them, whatever its policy has written there since."""
        folder = frozen_folder / self.key
        listing = folder.with_suffix(".json")  # written last, so a build cut short is done again
        frozen_folder.mkdir(exist_ok=True)
        with folder.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            names = json.loads(listing.read_text()) if listing.exists() else []
            if not (names and all((folder / name).is_file() for name in names)):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                self.source.write_to(folder)
                if self.build:
                    on_build()
                    self._run_build(self.build, folder, OutputLog(log), lock.fileno(), stop)
                names = self._names_in(folder)
                write_text(listing, [json.dumps(names)])
        return Files(str(folder), {name: File.at(folder / name) for name in names})

    def _names_in(self, folder: Path) -> list[str]:
        files = files_under(folder, confined=self.sandbox is not None)
        return [name for name in files if not name.endswith(_INTERMEDIATE)]

    def _run_build(
        self, build: str, folder: Path, log: OutputLog, lock: int, stop: threading.Event
    ) -> None:
        """It holds the lock too, in case it outlives this process."""
        argv = ["sh", "-c", build]
        if self.sandbox is not None:
            place = str(folder)
            argv = confined(
                argv, cwd=place, hidden=self.sandbox, readable=arena_itself(), writable=[place]
            )
        with subprocess.Popen(
            argv,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],
            process_group=0,
        ) as process:
            assert process.stdout
            reader = threading.Thread(target=shutil.copyfileobj, args=(process.stdout, log))
            reader.start()
            deadline = time.monotonic() + _BUILD_SECONDS
            while process.poll() is None and time.monotonic() < deadline and not stop.wait(0.01):
                pass
            status = process.returncode
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            reader.join()
        if status != 0:
            how = f"failed with status {status}" if status else "did not end in time"
            raise InputError(f"The build `{build}` {how}:\n{log.tail.decode(errors='replace')}")
