"""What runs on a Dask worker: local workers of its own, so that faults are caught as at home."""

from __future__ import annotations

import functools
import logging
import threading
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import get_worker

from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.play.machines import this_machine
from arena.play.tasks import Inspect, Task, recipes_of, with_recipes
from arena.specs import frozen_files
from arena.specs.recipe import Recipe
from arena.workers.pool import LocalPool, Watchdog

_IDLE_SECONDS = 3.0
_log = logging.getLogger("distributed.worker")  # so that what policies print is in Dask's logs


@dataclass(frozen=True)
class Job:
    """Opaque to Dask, which would otherwise search the task for keys."""

    coordinator: str
    version: str
    task: Task
    watchdog: Watchdog


@dataclass(frozen=True)
class Unfit:
    """This worker cannot run the task, though another may."""

    address: str
    reason: str


def run(job: Job, contents: dict[str, bytes]) -> object:
    """`contents` are the task's files, by hash."""
    worker = get_worker()
    if (own := own_version()) != job.version:
        reason = f"{this_machine().name} has Arena {own}, not {job.version}. Install the same."
        return Unfit(worker.address, reason)
    supervisor = vars(worker).setdefault(
        "arena_supervisor", _Supervisor(Path(worker.local_directory))
    )
    try:
        return supervisor.run(job, contents, worker.state.tasks[worker.get_current_task()])
    except InputError as error:
        return Unfit(worker.address, str(error))


@functools.cache
def own_version() -> str:
    return version("probe-arena")


def _key(recipe: Recipe) -> object:
    """One coordinator may play equal policies from several places, or under several names."""
    return recipe.located, recipe.log


class _Slot:
    """One local worker, and the recipes that it has proved."""

    def __init__(self, coordinator: str) -> None:
        self.coordinator = coordinator
        self.pool = LocalPool(1, _log.info)
        self.proved: dict[object, Recipe] = {}
        self.uses = 0

    def play(self, task: Task, watchdog: Watchdog, status: Any) -> object:
        self.pool.submit(task, watchdog)
        while not (finished := self.pool.collect()):
            if status.state == "cancelled":  # as when the coordinator has gone, however it went
                self.pool.cancel({id(task)})
                raise InterruptedError
        return finished[0][1]


class _Supervisor:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._idle: list[_Slot] = []
        self._lock = threading.Lock()

    def run(self, job: Job, contents: dict[str, bytes], status: Any) -> object:
        with self._lock:
            slot = next((each for each in self._idle if each.coordinator == job.coordinator), None)
            if slot:
                self._idle.remove(slot)
            slot = slot or _Slot(job.coordinator)
            slot.uses += 1
        try:
            for recipe in recipes_of(job.task):
                if (key := _key(recipe)) not in slot.proved:
                    slot.proved[key] = self._prove(slot, recipe, contents, job.watchdog, status)
            task = with_recipes(job.task, lambda recipe: slot.proved[_key(recipe)])
            return slot.play(task, job.watchdog, status)
        finally:
            with self._lock:
                self._idle.append(slot)
            timer = threading.Timer(_IDLE_SECONDS, self._retire, (slot, slot.uses))
            timer.daemon = True
            timer.start()

    def _prove(
        self,
        slot: _Slot,
        recipe: Recipe,
        contents: dict[str, bytes],
        watchdog: Watchdog,
        status: Any,
    ) -> Recipe:
        """Building it checks every file's hash and every component's revision on this machine."""
        frozen_folder = self._folder / "arena-files"

        def write(sha256: str, draft: Path) -> None:
            draft.write_bytes(contents[sha256])
            draft.chmod(0o755)

        frozen_files.keep(recipe, frozen_folder, lambda file, draft: write(file.sha256, draft))
        local = frozen_files.kept(recipe, frozen_folder)
        result = slot.play(Inspect(local), watchdog, status)
        if isinstance(result, Fault) and result.kind == "killed":
            raise ChildProcessError(result.message)
        if isinstance(result, Fault):
            raise InputError(
                f"{this_machine().name} cannot build {recipe.name} ({recipe.fingerprint[:12]}): "
                f"{result.message}\nInstall the same packages there, and list every file that it "
                "reads with files=[...]."
            )
        return local

    def _retire(self, slot: _Slot, uses: int) -> None:
        with self._lock:
            if slot.uses != uses:
                return
            self._idle.remove(slot)
        slot.pool.close()
