"""A worker's built components, kept between tasks."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from typing import Any

from arena.play.records import Fault, FaultKind, Limits, RuleBroken
from arena.play.referee import BEAT, GAME, SEED, Player, Referee
from arena.specs.build import Built
from arena.specs.recipe import File, Recipe

_KEPT = 8
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep  # noqa: PTH120


class ComponentCache:
    def __init__(self, pulse: memoryview) -> None:
        self.pulse = pulse
        self._built: dict[object, Built] = {}
        self._stamps: dict[File, tuple[int, ...]] = {}

    def get(self, recipe: Recipe, actor: int, copy: int = 0) -> Built:
        """The component, built once. Each `copy` is a separate instance."""
        self.pulse[SEED], self.pulse[BEAT] = -1, actor
        # A frozen copy has its original's fingerprint, but must be built from its own files.
        key = (recipe.fingerprint, tuple(recipe.all_files()), copy)
        if key not in self._built:
            self.check_files(recipe, actor)
            if len(self._built) >= _KEPT:
                self._built.pop(next(iter(self._built))).close()
            self._built[key] = Built(recipe)
        self._built[key] = self._built.pop(key)  # now the most recently used
        return self._built[key]

    def referee(self, game: Recipe, policies: Sequence[Recipe], limits: Limits) -> Referee:
        players = []
        for seat, recipe in enumerate(policies):
            twin = seat > 0 and recipe.fingerprint == policies[0].fingerprint
            built = self.get(recipe, seat, int(twin))
            players.append(Player(built.component, built.traits.reads_hidden, limits))
        return Referee(self.get(game, GAME).component, players, limits, self.pulse)

    def check_files(self, recipe: Recipe, actor: int) -> None:
        """Hash again whatever has been touched since it was last seen whole."""
        for file in recipe.all_files():
            stamp = _stamp(file.path)
            if self._stamps.get(file) != stamp and not file.unchanged():
                self.pulse[BEAT] = actor
                raise RuleBroken(
                    "changed",
                    f"uses {file.path}, which changed during the run. A spec names only files that"
                    " are read; pass the name of an output in the environment",
                )
            self._stamps[file] = stamp

    def fault(self, error: BaseException) -> Fault:
        if isinstance(error, RuleBroken):
            return fault_at(self.pulse, error.kind, str(error))
        kind: FaultKind = "memory" if isinstance(error, MemoryError) else "crash"
        message = f"raised {type(error).__name__}: {error}".removesuffix(": ")
        return fault_at(self.pulse, kind, message, _traceback(error))

    def close(self) -> None:
        while self._built:
            self._built.popitem()[1].close()


def fault_at(pulse: memoryview, kind: FaultKind, message: str, detail: str = "") -> Fault:
    move, actor = divmod(pulse[BEAT], 4)
    seat, seed = None if actor == GAME else actor, None if pulse[SEED] < 0 else pulse[SEED]
    return Fault(kind, _storable(message[:2000]), seat, seed, move, _storable(detail[-8000:]))


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _traceback(error: BaseException) -> str:
    """The traceback without Arena's own frames, which are no help to a bot's author."""
    report: Any = traceback.TracebackException.from_exception(error)
    ours = (_PACKAGE, "arena/", "<frozen")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(report.format())
