"""What runs on a Dask worker: local workers of its own, so that faults are caught as at home."""

from __future__ import annotations

import functools
import platform
import re
import socket
import threading
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import get_worker

from arena.errors import InputError
from arena.play.pool import LocalPool, Watch
from arena.play.records import Fault
from arena.play.tasks import Inspect, Task, recipes_of, with_recipes
from arena.plugin import copies
from arena.plugin.recipe import Recipe

_IDLE_SECONDS = 3.0


@dataclass(frozen=True)
class Parcel:
    """Opaque to Dask, which would otherwise search the task for keys."""

    coordinator: str
    version: str
    task: Task
    watch: Watch


def run(parcel: Parcel, contents: dict[str, bytes]) -> object:
    """`contents` are the task's files, by hash."""
    worker = get_worker()
    if (own := own_version()) != parcel.version:
        raise InputError(
            f"{socket.gethostname()} has Arena {own}, not {parcel.version}. Install the same."
        )
    outpost = vars(worker).setdefault("arena_outpost", _Outpost(Path(worker.local_directory)))
    return outpost.run(parcel, contents, worker.state.tasks[worker.get_current_task()])


@functools.cache
def own_version() -> str:
    return version("probe-arena")


def machine() -> str:
    try:
        model = re.search("model name.*", Path("/proc/cpuinfo").read_text())
    except OSError:
        model = None
    return model[0] if model else platform.processor()


class _Post:
    """One local worker, and the recipes that it has proved."""

    def __init__(self, coordinator: str) -> None:
        self.coordinator = coordinator
        self.pool = LocalPool(1)
        self.proved: dict[str, Recipe] = {}
        self.uses = 0

    def play(self, task: Task, watch: Watch, status: Any) -> object:
        self.pool.submit(task, watch)
        while not (finished := self.pool.collect()):
            if status.state == "cancelled":  # as when the coordinator has gone, however it went
                self.pool.cancel()
                raise InterruptedError
        return finished[0][1]


class _Outpost:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._idle: list[_Post] = []
        self._lock = threading.Lock()

    def run(self, parcel: Parcel, contents: dict[str, bytes], status: Any) -> object:
        with self._lock:
            post = next(
                (each for each in self._idle if each.coordinator == parcel.coordinator), None
            )
            if post:
                self._idle.remove(post)
            post = post or _Post(parcel.coordinator)
            post.uses += 1
        try:
            for recipe in recipes_of(parcel.task):
                if recipe.fingerprint not in post.proved:
                    post.proved[recipe.fingerprint] = self._prove(
                        post, recipe, contents, parcel.watch, status
                    )
            task = with_recipes(parcel.task, lambda recipe: post.proved[recipe.fingerprint])
            return post.play(task, parcel.watch, status)
        finally:
            with self._lock:
                self._idle.append(post)
            timer = threading.Timer(_IDLE_SECONDS, self._retire, (post, post.uses))
            timer.daemon = True
            timer.start()

    def _prove(
        self, post: _Post, recipe: Recipe, contents: dict[str, bytes], watch: Watch, status: Any
    ) -> Recipe:
        """Building it checks every file's hash and every component's revision on this machine."""
        shelf = self._folder / "arena-files"

        def write(sha256: str, draft: Path) -> None:
            draft.write_bytes(contents[sha256])
            draft.chmod(0o755)

        copies.keep(recipe, shelf, lambda file, draft: write(file.sha256, draft))
        local = copies.kept(recipe, shelf)
        result = post.play(Inspect(local), watch, status)
        if isinstance(result, Fault) and result.kind == "killed":
            raise ChildProcessError(result.message)
        if isinstance(result, Fault):
            raise InputError(
                f"{socket.gethostname()} cannot build {recipe.name} ({recipe.fingerprint[:12]}): "
                f"{result.message}\nInstall the same packages there, and list every file that it "
                "reads with files=[...]."
            )
        return local

    def _retire(self, post: _Post, uses: int) -> None:
        with self._lock:
            if post.uses != uses:
                return
            self._idle.remove(post)
        post.pool.close()
