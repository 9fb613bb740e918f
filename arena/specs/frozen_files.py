"""The content-addressed folder that holds copies of frozen policies' files."""

from __future__ import annotations

import functools
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.errors import InputError
from arena.specs.recipe import File, Files, Recipe, digest, under, with_paths


def home_of(recipe: Recipe, frozen_folder: Path) -> Path:
    """Named by its files alone, so that a grid of settings shares one copy of its weights."""
    files = sorted([file.path, file.sha256] for file in recipe.all_files())
    return frozen_folder / digest([files, sorted({part.cwd for part in recipe.parts()})])[:16]


def _copy(file: File, draft: Path) -> None:
    shutil.copy(file.path, draft)


def keep(recipe: Recipe, frozen_folder: Path, fetch: Callable[[File, Path], None] = _copy) -> None:
    """Copy a recipe's files to `frozen_folder`. Each appears whole or not at all."""
    if not recipe.all_files():
        return
    home = home_of(recipe, frozen_folder)
    for part in recipe.parts():
        Path(under(home, part.cwd)).mkdir(parents=True, exist_ok=True)
    for file in recipe.all_files():
        copy = Path(under(home, file.path))
        if File(str(copy), file.sha256).unchanged():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            draft = Path(scratch, copy.name)
            fetch(file, draft)
            if not File(str(draft), file.sha256).unchanged():
                raise InputError(f"{file.path} changed while it was being frozen. Try again.")
            draft.chmod(draft.stat().st_mode & 0o555)
            draft.replace(copy)


def at_copies(recipe: Recipe, frozen_folder: Path) -> Recipe:
    """The recipe that plays the copies, whatever has become of them."""
    changed = [Path(file.path) for file in recipe.all_files() if not file.unchanged()]

    def stays(files: Files) -> bool:
        """In place, a program would also read whatever has changed around it."""
        own, prefix = (
            {Path(file.path) for file in files.members.values()},
            Path(files.path).parent.parent,
        )
        return files.installed and not any(
            each in own or prefix in each.parents for each in changed
        )

    return with_paths(recipe, functools.partial(under, home_of(recipe, frozen_folder)), stays)


def kept(recipe: Recipe, frozen_folder: Path) -> Recipe:
    """The recipe that plays the copies, which must be whole."""
    moved = at_copies(recipe, frozen_folder)
    for file in moved.all_files():
        if not file.unchanged():
            raise InputError(
                f"The frozen copy {file.path} is missing or altered. "
                f"Restore {frozen_folder}, which must travel with the store."
            )
    return moved
