"""Names and versions for what a component uses and its fingerprint does not cover."""

from __future__ import annotations

import functools
import os
import platform
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import InputError
from arena.specs.recipe import File, Recipe
from arena.specs.sources import locate

if TYPE_CHECKING:
    from importlib.metadata import Distribution

# Raise it with any change to Arena that can change how users' code plays. Stored games are then
# played again, as after an upgrade of a library, before any is reused.
#   2: each seat, and the game, has global random generators of its own.
#   3: searches allow for a sum of scores that is not zero.
#   4: Arena draws the actions of a policy that has `probabilities`.
PLAY_VERSION = 4
_MOST_HASHED_BYTES = 2**28


def name_in(recipe: Recipe, path: str) -> str:
    """A file beside a component's own is named from there, so a copy elsewhere finds its own."""
    home = _home_of(recipe)
    name = str(Path(path).relative_to(home)) if Path(path).is_relative_to(home) else path
    return name.encode(errors="backslashreplace").decode()


def path_in(recipe: Recipe, name: str) -> str:
    return str(_home_of(recipe) / name)


def stamp_of(path: str) -> tuple[int, ...]:
    """Changes whenever the file may have."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def version_of(path: str) -> str:
    """Its hash; or, for a file too large to hash in passing, its size and time."""
    stamp = stamp_of(path)
    if stamp and stamp[1] > _MOST_HASHED_BYTES:
        return f"{stamp[1]} bytes at {stamp[2]}"
    try:
        return File.at(Path(path)).sha256
    except InputError:
        return "missing"


class Libraries:
    """The versions of what is installed here, by the names of top-level modules."""

    def __init__(self) -> None:
        self._versions = {"python": platform.python_version(), "arena": str(PLAY_VERSION)}
        self.always = list(self._versions)

    def version_of(self, module: str) -> str:
        if module not in self._versions:
            self._versions[module] = self._look_up(module)
        return self._versions[module]

    def _look_up(self, module: str) -> str:
        from importlib import metadata  # which is slow to load, and no use to a worker

        try:
            return metadata.version(module)
        except (metadata.PackageNotFoundError, ValueError):
            starts = f"\n{module}/", f"\n{module}."
            owners = [it for it, files in self._installed if any(map(files.__contains__, starts))]
            if owners:
                return " ".join(sorted({each.version for each in owners}))
        file = locate(module, [])
        return version_of(str(file)) if file else "missing"

    @functools.cached_property
    def _installed(self) -> list[tuple[Distribution, str]]:
        """Each with the text of its list of files. To parse them all would slow every run."""
        from importlib.metadata import distributions

        return [(it, f"\n{it.read_text('RECORD')}") for it in distributions()]


def _home_of(recipe: Recipe) -> Path:
    return Path(recipe.targets[0].path).parent if recipe.targets else Path(recipe.cwd)
