"""Follows a stored recipe's files when the store, and the folder around it, is moved or copied."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from arena.specs import frozen_files
from arena.specs.recipe import Recipe, with_paths

_FROZEN_FOLDER = re.compile(r"/.*?\.frozen(?=/(?:[0-9a-f]{16}|objects)(?:/|$))")
_LEVELS = 3  # An older store knows only the command's folder, which may lie beneath its own.


def moved(recipe: Recipe, home: str, store: Path) -> Recipe:
    """`home` is where the store lay. Files that came along are preferred to those left behind."""
    homes = [Path(home), store.parent, *Path(home).parents[:_LEVELS]]
    options = [_after_move(recipe, _mover(each, store)) for each in homes]
    # A bundle has only copies, while the originals may still lie where they were, and have changed.
    is_left_behind = Path(home) != store.parent and options[0].all_files() == recipe.all_files()
    copy = _kept(recipe, store) if is_left_behind or not _is_there(options[0]) else None
    found = copy or next(filter(_is_there, options), options[0])
    return replace(found, log=recipe.log and f"{store}.logs/{Path(recipe.log).name}")


def _kept(recipe: Recipe, store: Path) -> Recipe | None:
    folder = store.with_name(f"{store.name}.frozen")
    if not (recipe.all_files() and frozen_files.home_of(recipe, folder).is_dir()):
        return None
    copies = frozen_files.at_copies(recipe, folder)  # `verify` must see one that was altered.
    return copies if _is_there(copies) else None


def _after_move(recipe: Recipe, move: Callable[[str], str]) -> Recipe:
    hidden = recipe.sandbox and sorted({*recipe.sandbox, *map(move, recipe.sandbox)})
    return replace(with_paths(recipe, move), sandbox=hidden, cwd=move(recipe.cwd))


def _mover(home: Path, store: Path) -> Callable[[str], str]:
    """What moved is the folder at which the old path and the new first differ."""
    old, new = home, store.parent
    while old.name == new.name != "":
        old, new = old.parent, new.parent

    def move(path: str) -> str:
        if frozen := _FROZEN_FOLDER.match(path):
            return f"{store}.frozen{path[frozen.end() :]}"
        return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path

    return move


def _is_there(recipe: Recipe) -> bool:
    return all(os.path.lexists(file.path) for file in recipe.all_files())
