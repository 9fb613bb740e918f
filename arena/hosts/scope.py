"""Keeps each bot's local modules apart, so that two versions of one bot share a process."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from arena.specs.recipe import Files
from arena.specs.sources import absolute, is_library, python_files


class Scope:
    """While entered, its folders are on `sys.path` and its modules are in `sys.modules`."""

    def __init__(self, source: Files) -> None:
        self._source = source
        self._path = list(source.roots)
        self._own = {name.split("/")[0].split(".")[0] for name in source.members}
        self._own -= {"", "arena", *sys.stdlib_module_names}
        self._modules: dict[str, ModuleType | None] = {}
        self._shadowed: dict[str, ModuleType] = {}
        self._outer_path: list[str] = []
        self._entered = 0
        self._loaded: list[str] = []
        # An installed version of one of its packages must not stand in for the copy.
        self._modules = {name: None for name in sys.modules if name.split(".")[0] in self._own}

    def __enter__(self) -> None:
        self._entered += 1
        if self._entered > 1:
            return
        for name, module in self._modules.items():
            if name in sys.modules:
                self._shadowed[name] = sys.modules.pop(name)
            if module:
                sys.modules[name] = module
        self._outer_path = sys.path[:]
        sys.path[:0] = self._path
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        self._entered -= 1
        if self._entered:
            return
        sys.meta_path.remove(self)
        if len(sys.path) != len(self._path) + len(self._outer_path):
            self._path = self._own_path()
        sys.path[:] = self._outer_path
        for name in self._modules:
            self._modules[name] = sys.modules.pop(name, None)
        sys.modules.update(self._shadowed)
        self._shadowed.clear()

    def modules(self) -> list[str]:
        """The files that it has run, and any that it could import from folders that it added."""
        added = [
            absolute(each, Path.cwd()) for each in self._path if each not in self._source.roots
        ]
        if not added:
            return self._loaded
        reachable = python_files(Path(self._source.path), [*map(Path, self._source.roots), *added])
        return [*self._loaded, *(file.path for file in reachable.members.values())]

    def _own_path(self) -> list[str]:
        """Its folders, with any that the bot has added itself."""
        return [each for each in sys.path if each in self._path or each not in self._outer_path]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.split(".")[0]
        if top == "arena" or (path is not None and top not in self._modules):
            return None
        spec = PathFinder.find_spec(name, self._own_path() if path is None else path)
        if spec is None:
            return None
        if path is None:
            if spec.origin is None:  # a plain folder, which any real module of its name outranks
                self._claim_namespace(name)
                return None
            if top not in self._own and is_library(spec.origin):
                return None
        return self.adopt(spec)

    def _claim_namespace(self, name: str) -> None:
        others = (finder for finder in sys.meta_path if not isinstance(finder, Scope))
        if not any((spec := each.find_spec(name, None)) and spec.origin for each in others):
            self._modules[name] = None

    def adopt(self, spec: ModuleSpec) -> ModuleSpec:
        self._modules[spec.name] = None
        if spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(spec.name, spec.origin, self)
            self._loaded.append(spec.origin)
        return spec

    def import_(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        """`__import__` for its modules, so that an import inside a function finds them too."""
        with self:
            return __import__(name, *args, **kwargs)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, scope: Scope) -> None:
        super().__init__(name, path)
        self._scope = scope

    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode goes by size and whole seconds, and so can miss a quick edit.
        return compile(Path(self.path).read_bytes(), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._scope.import_}
        super().exec_module(module)
