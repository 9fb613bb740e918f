"""Confines a command under bubblewrap, to the system's files and its own."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import entry_points
from pathlib import Path

from arena.errors import InputError
from arena.plugin.hooks import GROUP
from arena.specs.recipe import Files, Recipe
from arena.specs.sources import locate

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("alternatives", "ld.so.*", "localtime", "java*", "ssl/openssl.cnf")  # in /etc
_OF_A_PREFIX = ("bin", "lib", "lib64", "pyvenv.cfg")
_PASSED_ON = ("PATH", "LANG", "PYTHONHASHSEED")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


def require_sandbox() -> None:
    if shutil.which("bwrap") is None:
        raise InputError(
            "sandbox = true needs bubblewrap, so nothing was run. Install it: apt-get install"
            " bubblewrap"
        )
    trial = subprocess.run(confined(["true"], cwd="/tmp", hidden=[]), capture_output=True)
    if trial.returncode:
        raise InputError(
            "bubblewrap cannot make a sandbox here, so nothing was run:"
            f" {trial.stderr.decode(errors='replace').strip()}\nIt needs user namespaces, which"
            " containers often forbid."
        )


def confined(
    argv: Sequence[str],
    *,
    cwd: str,
    hidden: Sequence[str],
    readable: Iterable[str] = (),
    writable: Iterable[str] = (),
    python_path: Sequence[str] = (),
) -> list[str]:
    """`hidden` are folders to keep out of sight even if they lie among the system's."""
    words = ["bwrap", *_ISOLATION, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    settings = (str(path) for pattern in _SETTINGS for path in Path("/etc").glob(pattern))
    words += _bound("--ro-bind-try", [*_SYSTEM, *settings])
    for folder in (each for each in hidden if any(map(Path(each).is_relative_to, _SYSTEM))):
        words += ["--tmpfs", folder]
    words += _bound("--ro-bind-try", readable) + _bound("--bind", writable)
    words += ["--dir", cwd, "--chdir", cwd, "--remount-ro", "/", "--clearenv"]
    passed = (name for name in os.environ if name in _PASSED_ON or name.endswith("_NUM_THREADS"))
    environment = {name: os.environ[name] for name in passed}
    environment |= {"HOME": "/tmp", "PYTHONPATH": os.pathsep.join(python_path)}
    for name, value in environment.items():
        words += ["--setenv", name, value]
    return [*words, "--", *argv]


def files_of(recipe: Recipe) -> Iterator[str]:
    """What a policy may read: the files in its fingerprint, and the interpreter that runs it."""
    for files in recipe.file_groups():
        if files.installed and files.path in (each.path for each in files.members.values()):
            yield from _installation(Path(files.path))
    folders = [files.path for files in recipe.file_groups() if _is_folder(files)]
    yield from folders
    for path in (Path(file.path) for file in recipe.all_files()):
        if not any(map(path.is_relative_to, folders)):
            yield str(path)


def arena_itself() -> Iterator[str]:
    """Python, its libraries, and each plugin, whose classes may come with an observation."""
    yield from _installation(Path(sys.executable))
    for top in {point.module.split(".")[0] for point in entry_points(group=GROUP)}:
        if path := locate(top, []):
            yield str(path.parent if path.stem == "__init__" else path)


def _is_folder(files: Files) -> bool:
    return Path(files.path).is_dir()


def _installation(program: Path) -> Iterator[str]:
    """Never the whole of a prefix, which may be a home folder."""
    for path in (program, program.resolve()):
        if path.parent.name == "bin" and not any(map(path.is_relative_to, _SYSTEM)):
            yield from (str(path.parent.parent / name) for name in _OF_A_PREFIX)


def _bound(option: str, paths: Iterable[str]) -> list[str]:
    """A path inside another is there already, and may be a link, which cannot be mounted on."""
    kept: list[str] = []
    for path in sorted(set(paths)):
        if not any(map(Path(path).is_relative_to, kept)):
            kept.append(path)
    return [word for path in kept for word in (option, path, path)]
