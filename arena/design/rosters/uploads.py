"""From what an author handed in to the files of an entry, as they lay on the author's machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.design.rosters.archives import OTHER_ARCHIVES, unpack
from arena.errors import InputError
from arena.specs.sources import files_under, missing

MAIN = "bot"
_DOCUMENTS = (".md", ".txt", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html")
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini", ".idea", ".vscode", ".ipynb_checkpoints")
_USUAL_CASE = {"makefile": "Makefile", "cargo.toml": "Cargo.toml", "cargo.lock": "Cargo.lock"}
_PUBLIC_CLASS = re.compile(rb"^public\s+(?:final\s+)?class\s+(\w+)", re.MULTILINE)
_HEAD_BYTES = 2**20
_DEEPEST = 8

Tree = dict[str, Path]  # files and empty folders, by their names in the entry


@dataclass(frozen=True, kw_only=True)
class Unwrapper:
    """Zips are unpacked into `workspace`."""

    workspace: Path
    suffixes: Collection[str]  # of the known languages
    commands: str  # the roster's own for this entry: a file or folder that they name stays as it is
    confined: bool
    most_mb: int | None
    is_own: Callable[[Path], bool]

    def files_of(self, items: Mapping[str, Path]) -> Tree:
        """A lone file is renamed, so that two entries with one content have one fingerprint."""
        for path in items.values():
            if not path.exists():
                raise missing(path)
        tree: Tree = {}
        for name, path in items.items():
            inner = self._under(path) if path.is_dir() else {"": path}
            tree |= {f"{name}/{each}".rstrip("/"): file for each, file in inner.items()}
        is_lone = len(items) == 1 and all(path.is_file() for path in items.values())
        if len(items) == 1 and not is_lone:
            tree = _without_top(tree)
        for depth in range(_DEEPEST):
            if (inner := self._unwrapped(tree, depth)) is tree:
                break
            tree, is_lone = inner, False
        if not any(path.is_file() for path in tree.values()):
            raise InputError("It holds no files.")
        self._check_size(tree)
        if is_lone:
            [(name, path)] = tree.items()
            tree = {MAIN + Path(name).suffix.lower(): path}
        return {self._usual_name(name, path, tree): path for name, path in tree.items()}

    def _under(self, folder: Path) -> Tree:
        def leave_out(path: Path) -> bool:
            return _is_litter(path) or (self.is_own(path) and path.name not in self.commands)

        os.listdir(folder)  # noqa: PTH208 - A walk would pass over one that cannot be read.
        return files_under(folder, confined=self.confined, leave_out=leave_out, empty_folders=True)

    def _unwrapped(self, tree: Tree, depth: int) -> Tree:
        """Without the one zip or folder that holds all but its documents. Or else the same."""
        tops = {name.partition("/")[0] for name in tree}
        main = [it for it in tops if it not in tree or not _is_document(it)]
        if len(main) != 1 or re.search(
            rf"(?<![\w.-]){re.escape(main[0])}(?![\w.-])", self.commands
        ):
            return tree
        [top] = main
        documents = {name: path for name, path in tree.items() if name in tops - {top}}
        if top not in tree:
            inner = _without_top({name: tree[name] for name in tree.keys() - documents.keys()})
            return tree if "__init__.py" in inner else documents | inner
        if top.lower().endswith(OTHER_ARCHIVES):
            raise InputError(f"Arena cannot unpack {top}. Hand in a zip.")
        if not (top.lower().endswith(".zip") and tree[top].is_file()) or self.commands.count(
            ".zip"
        ):
            return tree
        unpack(tree[top], folder := self.workspace / str(depth), self.most_mb)
        return documents | self._under(folder)

    def _check_size(self, tree: Tree) -> None:
        size = sum(path.stat().st_size for path in tree.values())
        if self.most_mb and size > self.most_mb << 20:
            raise InputError(
                f"It takes {size >> 20:,} MB, and the limit is {self.most_mb:,} (see `disk`)."
            )

    def _usual_name(self, name: str, path: Path, tree: Tree) -> str:
        """Windows and macOS ignore letter case. Java insists that a file is named for its class."""
        place = Path(name)
        suffix = place.suffix.lower()
        if place.name in self.commands or not path.is_file():
            return name
        if suffix == ".java" and (found := _PUBLIC_CLASS.search(head_of(path))):
            place = place.with_stem(found[1].decode())
        if suffix[1:] in self.suffixes:
            place = place.with_suffix(suffix)
        usual = str(place.with_name(_USUAL_CASE.get(place.name.lower(), place.name)))
        return name if usual in tree else usual


def head_of(path: Path) -> bytes:
    """Its start and its end, since what lies between may be a huge table."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(max(len(head), path.stat().st_size - _HEAD_BYTES))
        return head.removeprefix(b"\xef\xbb\xbf") + file.read(_HEAD_BYTES)


def _without_top(tree: Tree) -> Tree:
    return {name.partition("/")[2]: path for name, path in tree.items() if "/" in name}


def _is_document(name: str) -> bool:
    about = name.lower() in ("readme", "license", "licence")
    return about or name.startswith(".") or name.lower().endswith(_DOCUMENTS)


def _is_litter(path: Path) -> bool:
    """With what an author's own machine built or installed, which would not run here."""
    if path.name in _LITTER or path.name.startswith("._"):
        return True
    is_cargo_target = path.name == "target" and path.with_name("Cargo.toml").exists()
    return is_cargo_target or os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110
