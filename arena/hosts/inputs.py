"""Notices the local files and the libraries that components really use, through an audit hook."""

from __future__ import annotations

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import BEAT, MOVE
from arena.hosts.variables import watch_variables
from arena.plugin.credentials import holds_credential, is_credential_file
from arena.specs.recipe import OWN_PACKAGES, Recipe
from arena.specs.sources import is_file, is_library, is_system_file
from arena.specs.unlisted import name_in, stamp_of, version_of

_CODE = (".py", ".so")
_LARGEST_KEY_FILE = 4096


class Input(Struct, frozen=True, array_like=True):
    """A file or a variable that a component read, and that its fingerprint does not cover."""

    fingerprint: str
    name: str
    version: str
    kind: Literal["file", "variable"] = "file"


class InputWatch:
    """A read belongs to whichever actor the pulse says is running."""

    def __init__(self, pulse: memoryview) -> None:
        self._pulse = pulse
        self.actors: dict[int, tuple[str, ...]] = {}  # each game in flight swaps in its own
        self._read: dict[tuple[str, ...], set[str]] = defaultdict(set)  # by component
        self._modules: set[str] = set()  # which load once, for every component that needs them
        self._written: set[str] = set()
        self._covered: set[str] = set()
        self._packages = set(OWN_PACKAGES)
        self._versions: dict[str, tuple[object, str]] = {}
        self._verdicts: dict[str, bool] = {}
        self._libraries: dict[str, bool] = {}  # by module, since every batch asks
        self._variables: dict[tuple[str, str], str] = {}
        self._hooked = False

    def admit(self, recipe: Recipe) -> None:
        """Its own files are covered, as is the package of any part that declares a revision."""
        self._covered.update(file.path for file in recipe.all_files())
        revised = (part for part in recipe.parts() if isinstance(part.code, int))
        self._packages.update(part.entry.split(":")[0].split(".")[0] for part in revised)
        if not (self._hooked or recipe.bundled):  # A hook slows a process, and cannot be removed.
            sys.addaudithook(self._hear)
            self._variables, self._hooked = watch_variables(self._is_local), True

    def assign(self, actor: int, recipe: Recipe) -> None:
        self.actors[actor] = recipe.located

    def assign_running(self, recipe: Recipe) -> None:
        self.assign(self._pulse[BEAT] % MOVE, recipe)

    def unlisted(self, recipe: Recipe) -> list[str]:
        """The local files that it has read, beyond those in any fingerprint."""
        if recipe.bundled:
            return []
        read = self._read[recipe.located] | (self._modules if recipe.imports_files else set())
        return sorted(path for path in read - self._covered - self._written if self._is_local(path))

    def inputs(self, recipe: Recipe) -> list[Input]:
        """A variable counts for the components that have its reader, or for all if none has."""
        files = [(name_in(recipe, path), self._version(path)) for path in self.unlisted(recipe)]
        others = self._covered - {file.path for file in recipe.all_files()}
        read = self._variables.items() if recipe.runs_unvouched_code else ()
        variables = {name: it for (file, name), it in read if file not in others}.items()
        own = recipe.fingerprint
        return [
            *(Input(own, *it) for it in files),
            *(Input(own, *it, "variable") for it in variables),
        ]

    def libraries(self) -> list[str]:
        """The installed top-level modules that this process has imported."""
        for name in sys.modules.keys() - self._libraries.keys() if self._hooked else ():
            place = "." not in name and name not in sys.stdlib_module_names and _place_of(name)
            self._libraries[name] = bool(place and is_library(place))
        return [name for name, installed in self._libraries.items() if installed]

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], writes=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "import":  # has a path only for an extension module
            self._note(arguments[1], writes=False)
        elif event == "ctypes.dlopen":
            self._note(arguments[0], writes=False)

    def _note(self, given: object, writes: bool) -> None:
        if not isinstance(given, str | bytes | os.PathLike):
            return
        with contextlib.suppress(OSError, ValueError):
            path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100 - links must stay as they are
            if path.startswith("/proc/"):  # where the warden keeps reading
                return
            if writes:
                self._written.add(path)
            elif owner := self.actors.get(self._pulse[BEAT] % MOVE):
                path = source_from_cache(path) if "/__pycache__/" in path else path
                self._read[owner].add(path)
                self._modules.update([path] if path.endswith(_CODE) else ())

    def _is_local(self, path: str) -> bool:
        if path not in self._verdicts:
            vouched = any(map(Path(path).is_relative_to, _homes(self._packages)))
            self._verdicts[path] = not (
                vouched or is_library(path) or is_system_file(path) or _holds_a_key(path)
            )
        return self._verdicts[path] and is_file(Path(path))

    def _version(self, path: str) -> str:
        stamp = stamp_of(path)
        known_stamp, known = self._versions.get(path, (None, None))
        if known is None or known_stamp != stamp:
            actors, self.actors = self.actors, {}  # Hashing it is nobody's read.
            self._versions[path] = stamp, version_of(path)
            self.actors = actors
        if known not in (None, self._versions[path][1]):
            raise RuleBroken("changed", f"read {path}, which changed during the run")
        return self._versions[path][1]


def _holds_a_key(path: str) -> bool:
    """Such a file may be rotated, and must never be copied."""
    file = Path(path)
    with contextlib.suppress(OSError):
        if file.suffix not in _CODE and file.stat().st_size < _LARGEST_KEY_FILE:
            return is_credential_file(file.name) or holds_credential(file.read_bytes())
    return False


def _place_of(module: str) -> str | None:
    """Read from its namespace, since a lazy module may run code for any attribute."""
    names = getattr(sys.modules.get(module), "__dict__", {})
    place = names.get("__file__") or next(iter(names.get("__path__") or ()), None)
    return place if isinstance(place, str) else None


def _homes(packages: Iterable[str]) -> list[Path]:
    places = (Path(place) for name in packages if (place := _place_of(name)))
    return [place.parent if place.stem == "__init__" else place for place in places]
