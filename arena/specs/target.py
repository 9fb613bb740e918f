"""Finds what a spec names in a Python file, without running the file."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import InputError, MissingMethod
from arena.plugin.registry import Kind
from arena.specs import sources
from arena.specs.recipe import Files

_OF_ARENA = re.compile(r"\barena\.(?!py\b)(\w+)|\bfrom arena import \(?\s*(\w+|\*)")


@dataclass(frozen=True)
class Target:
    """The type of a parameter that names an object in a Python file or module."""

    source: Files
    _with_object: Callable[[Callable[[Any], Any]], Any]  # calls that while the file is in scope

    def load(self) -> Any:
        """Import the file, and return the object that is named."""
        return self._with_object(lambda found: found)


@dataclass(frozen=True)
class Pickle:
    """The type of a parameter that names a pickle, which is code as much as a Python file is."""

    path: Path


def target_files(text: str, base: Path, kind: Kind) -> Files:
    where, _, name = (f"{text}:" if text.endswith(".py") else text).rpartition(":")
    if not where or not all(part.isidentifier() for part in name.split(".") if name):
        raise InputError(f'The target {text!r} must name a file and an object: "bot.py:Bot".')
    if where.endswith(".py") or "/" in where:
        path: Path | None = sources.absolute(where, base)
    else:
        path = sources.locate(where, [base])
    if path is None:
        raise InputError(f"No module {where!r} here or installed. For a file, write {where}.py.")
    if not sources.is_file(path):
        raise sources.missing(path)
    _refuse_helper_called_arena(path)
    name = name or (_only_game(path) if kind == "game" else _only_player(path))
    return replace(sources.python_files(path, [base]), suffix=f":{name}")


def _refuse_helper_called_arena(path: Path) -> None:
    helper = path.with_name("arena.py")
    if helper == path or not sources.is_file(helper):
        return
    used = _OF_ARENA.findall(path.read_text(errors="replace"))
    if not {name for names in used for name in names if name} <= {
        *dir(sys.modules["arena"]),
        "drop7",
    }:
        raise InputError(
            f"{path} imports its helper {helper}, but here `arena` is Arena itself. Rename the"
            " helper."
        )


def _statements(path: Path) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        problem = str(error).replace("<unknown>, ", "")
        raise InputError(f"Cannot read {path} as Python: {problem}.") from None


def _only_game(path: Path) -> str:
    """The one class that has `start`."""
    classes = [node for node in _statements(path) if isinstance(node, ast.ClassDef)]
    found = _classes_with("start", classes)
    if len(found) > 1:
        raise InputError(
            f"{path} has several games: {', '.join(found)}. Name one, as in {path.name}:{found[0]}."
        )
    if not found:
        raise MissingMethod(
            f"{path} has no game in it. Write a class with a method start(seed) that returns an"
            f" episode, or name one that it imports, as in {path.name}:Game."
        )
    return found[0]


def _only_player(path: Path) -> str:
    """The function `act`, or else the one class that has it; failing both, an evaluator."""
    body = _statements(path)
    classes = [node for node in body if isinstance(node, ast.ClassDef)]
    for method in ("act", "act_batch", "probabilities", "value", "values"):
        if method in _names_bound(body):
            return method
        if found := _classes_with(method, classes):
            break
    else:
        # The method may come from a base class in another file.
        found = [node.name for node in classes if node.bases]
    if len(found) == 1:
        return found[0]
    problem = f"several classes that could play: {', '.join(found)}" if found else "no act()"
    raise (InputError if _classes_with(method, classes) else MissingMethod)(
        f"{path} has {problem}. Name what plays, as in {path.name}:{found[0] if found else 'Bot'}."
    )


def _classes_with(method: str, classes: list[ast.ClassDef]) -> list[str]:
    found: list[str] = []
    for node in classes:
        if method in _names_bound(node.body) or any(ast.unparse(b) in found for b in node.bases):
            found.append(node.name)
    return found


def _names_bound(body: list[ast.stmt]) -> set[str]:
    names = set()
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                names.add(node.name)
            case ast.Assign():
                names.update(map(ast.unparse, node.targets))
            case ast.ImportFrom():
                names.update(alias.asname or alias.name for alias in node.names)
    return names
