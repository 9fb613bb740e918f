"""A resolved spec: all that it takes to build a component, and the fingerprint of that."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from arena.errors import InputError
from arena.plugin.registry import Kind

FINGERPRINT_SCHEME = 1
PICKLE = ":<pickle>"  # the suffix of its files, in place of an object's name
OWN_PACKAGES = ("arena", "builtin_policies")


class File(Struct, frozen=True):
    path: str
    sha256: str

    @classmethod
    def at(cls, path: Path) -> File:
        try:
            with path.open("rb") as file:
                return cls(str(path), hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def unchanged(self) -> bool:
        try:
            return File.at(Path(self.path)) == self
        except InputError:
            return False


class Files(Struct, frozen=True, tag="files"):
    """A file or folder that a parameter names, with the local modules that it imports.

    The factory receives `prefix + path + suffix`, or a `Path` if `typed`.
    """

    path: str
    members: dict[str, File]  # by a name that is the same wherever the files lie
    prefix: str = ""
    suffix: str = ""
    typed: bool = False
    word: str = ""  # a bare word may name a file by chance, so it is passed on as typed
    installed: bool = False  # runs in place while unchanged: an interpreter needs its surroundings
    roots: tuple[str, ...] = ()  # the folders that its imports were found in
    scratch: bool = False  # a roster's copy: each game sees it afresh, and may write to it


class Quota(Struct, frozen=True, omit_defaults=True):
    """What one entry of a contest may take of the machine."""

    memory_mb: int = 2_048
    processes: int = 256  # with their threads
    disk_mb: int = 1_024
    ponder: bool = False  # whether it may run when it is not its turn, under a time budget


class Items(Struct, frozen=True, tag="items"):
    items: list[Value]


class Table(Struct, frozen=True, tag="table"):
    items: dict[str, Value]


class Argv(Struct, frozen=True, tag="argv"):
    items: list[Value]


class Recipe(Struct, frozen=True, tag="recipe", dict=True):
    kind: Kind
    name: str
    entry: str  # of the supplying plugin
    parameters: dict[str, Value]
    code: int | Files  # the declared revision, or else the source
    files: list[Files]  # from `files=[...]`
    cwd: str
    sandbox: list[str] | None = None  # if it runs in one: the folders to keep out of its sight
    log: str | None = None  # a file for what it prints
    quota: Quota | None = None

    @cached_property
    def fingerprint(self) -> str:
        return digest([FINGERPRINT_SCHEME, _identity(self)])

    @cached_property
    def located(self) -> tuple[str, ...]:
        """Equal files in two places have one fingerprint, but may find other files beside them."""
        return self.fingerprint, *(each.path for each in self.file_groups())

    def parts(self) -> Iterator[Recipe]:
        """This recipe and those nested in it."""
        return (value for value in _walk(self) if isinstance(value, Recipe))

    def free_text(self) -> Iterator[str]:
        """The words of its own commands and tables that name no file."""
        groups = (each for each in self.parameters.values() if isinstance(each, Table | Argv))
        return (value for group in groups for value in _walk(group) if isinstance(value, str))

    def file_groups(self) -> list[Files]:
        return [value for value in _walk(self) if isinstance(value, Files)]

    @property
    def scratch_source(self) -> str | None:
        return next((each.path for each in self.files if each.scratch), None)

    def all_files(self) -> list[File]:
        groups = self.file_groups()
        return list(dict.fromkeys(file for group in groups for file in group.members.values()))

    @property
    def revised(self) -> bool:
        """Whether revisions vouch for all its play. Files may hold code, so none may be named."""
        return all(
            isinstance(value.code, int) if isinstance(value, Recipe) else value.typed
            for value in _walk(self)
            if isinstance(value, Recipe | Files)
        )

    @property
    def bundled(self) -> bool:
        """Whether all its code is Arena's own."""
        return self.revised and all(it.entry.split(".")[0] in OWN_PACKAGES for it in self.parts())

    @property
    def targets(self) -> list[Files]:
        """The users' Python files that it loads into its process, each with an object's name."""
        return [each for each in self.file_groups() if each.suffix and self.sandbox is None]

    @property
    def has_target(self) -> bool:
        return bool(self.targets)

    @property
    def own_code(self) -> tuple[object, ...]:
        """Equal for recipes that load the same users' code, whatever their parameters."""
        return tuple(
            (each.suffix, *(() if each.suffix == PICKLE else each.members.values()))
            for each in self.targets
        )

    @property
    def imports_files(self) -> bool:
        """Whether it loads a user's modules. A pickle brings its code with it."""
        return any(each.suffix != PICKLE for each in self.targets)

    @property
    def runs_unvouched_code(self) -> bool:
        """Whether it runs Python in its process that no revision vouches for."""
        unrevised = not all(isinstance(part.code, int) for part in self.parts())
        return self.sandbox is None and (self.has_target or unrevised)

    @property
    def starts_programs(self) -> bool:
        return self.sandbox is not None or any(isinstance(each, Argv) for each in _walk(self))


Value = bool | int | float | str | Files | Items | Table | Argv | Recipe | None


def digest(document: object) -> str:
    """The SHA-256 of canonical JSON."""
    text = json.dumps(document, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _identity(value: Value) -> object:
    """What the fingerprint covers: contents, and never paths."""
    match value:
        case Recipe():
            return {
                "component": [value.kind, value.name],
                "parameters": {key: _identity(item) for key, item in value.parameters.items()},
                "code": _identity(value.code),
                "files": [_identity(files) for files in value.files],
                **({} if value.sandbox is None else {"sandbox": True}),
                **to_builtins(value.quota or Quota()),  # Other limits may give other forfeits.
            }
        case Files():
            contents = {name: file.sha256 for name, file in value.members.items()}
            return {"contents": contents, "text": [value.prefix, value.word, value.suffix]}
        case Table():
            return {"table": {key: _identity(item) for key, item in value.items.items()}}
        case Items() | Argv():
            return [_identity(item) for item in value.items]
    return value


def _walk(value: Value) -> Iterator[Value]:
    yield value
    children: list[Value] = []
    match value:
        case Recipe():
            children = [*value.parameters.values(), value.code, *value.files]
        case Table():
            children = list(value.items.values())
        case Items() | Argv():
            children = value.items
    for child in children:
        yield from _walk(child)


def under(folder: Path, path: str) -> str:
    """Copies mirror whole paths, so that relative references between files still hold."""
    return os.path.normpath(f"{folder}/{path}")


def with_paths(
    recipe: Recipe, change: Callable[[str], str], stays: Callable[[Files], bool] = lambda _: False
) -> Recipe:
    """The same component, reading its files from other places."""

    def move_files(files: Files) -> Files:
        if stays(files) or change(files.path) == files.path:
            return files
        return replace(
            files,
            path=change(files.path),
            members={name: File(change(it.path), it.sha256) for name, it in files.members.items()},
            roots=tuple(map(change, files.roots)),
            installed=False,
        )

    def move(value: Value) -> Value:
        match value:
            case Recipe():
                return with_paths(value, change, stays)
            case Files():
                return move_files(value)
            case Table():
                return Table({key: move(item) for key, item in value.items.items()})
            case Items() | Argv():
                return replace(value, items=[move(item) for item in value.items])
        return value

    if not recipe.all_files():
        return recipe
    return replace(
        recipe,
        parameters={key: move(value) for key, value in recipe.parameters.items()},
        code=recipe.code if isinstance(recipe.code, int) else move_files(recipe.code),
        files=[move_files(files) for files in recipe.files],
        cwd=change(recipe.cwd),
    )
