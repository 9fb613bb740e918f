"""Confines a command under bubblewrap, to the system's files and its own."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path

from arena.errors import InputError
from arena.hosts.scratch import Scratch
from arena.hosts.toolchains import SYSTEM, installation_of, is_of_system
from arena.plugin.hooks import GROUP
from arena.specs.recipe import Recipe
from arena.specs.sources import locate

_SETTINGS = ("ld.so.*", "localtime", "java*", "ssl/openssl.cnf")  # in /etc
_PASSED_ON = ("PATH", "LANG", "PYTHONHASHSEED")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
# To bubblewrap its parent is the thread that started it, which may end long before its process.
_FROM_ANYWHERE = ("/bin/sh", "-c", '"$@"; exit', "sh", "bwrap", "--new-session")
# Linux shares a core out by sessions, so one that stays in its worker's gets each turn sooner.
# A worker has no terminal to protect. It must give the sandbox a process group of its own.
_FROM_A_WORKER = ("bwrap",)
_OR_TRUST = "Or, if you trust every entry with your files, put sandbox = false in the roster."


def require_sandbox() -> None:
    if shutil.which("bwrap") is None:
        raise InputError(
            "The sandbox needs bubblewrap, so nothing was run. Install it: apt-get install"
            f" bubblewrap\n{_OR_TRUST}"
        )
    trial = subprocess.run(confined(["true"], cwd="/tmp", hidden=[]), capture_output=True)
    if trial.returncode:
        raise InputError(
            "bubblewrap cannot make a sandbox here, so nothing was run:"
            f" {trial.stderr.decode(errors='replace').strip()}\nAllow it user namespaces, which"
            f" containers and AppArmor often forbid.\n{_OR_TRUST}"
        )


def confined(
    argv: Sequence[str],
    *,
    cwd: str,
    hidden: Sequence[str],
    readable: Iterable[str] = (),
    programs: Iterable[str] = (),
    scratch: Scratch | None = None,
    writable: Iterable[str] = (),
    python_path: Sequence[str] = (),
    from_worker: bool = False,
) -> list[str]:
    """`hidden` are folders to keep out of sight even if they lie among the system's.

    A `scratch` copy is shown in place of its source, and gives the temporary folders.
    """
    words = [*(_FROM_A_WORKER if from_worker else _FROM_ANYWHERE), *_ISOLATION]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm"):
        words += ["--bind", str(scratch.temporary), folder] if scratch else ["--tmpfs", folder]
    words += _bound([*SYSTEM, *_settings()])
    for folder in filter(is_of_system, hidden):
        words += ["--tmpfs", folder]
    own = {each: each for each in writable}
    own |= {scratch.source: str(scratch.files)} if scratch and scratch.source else {}
    words += _shown(readable, programs, hidden, own)
    words += ["--dir", cwd, "--chdir", cwd, "--remount-ro", "/dev", "--remount-ro", "/"]
    passed = (name for name in os.environ if name in _PASSED_ON or name.endswith("_NUM_THREADS"))
    environment = {name: os.environ[name] for name in passed}
    environment |= {"HOME": "/tmp", "PYTHONPATH": os.pathsep.join(python_path)}
    words += ["--clearenv", "--setenv", "PYTHONDONTWRITEBYTECODE", "1"]
    for name, value in environment.items():
        words += ["--setenv", name, value]
    return [*words, "--", *argv]


def _shown(
    readable: Iterable[str], programs: Iterable[str], hidden: Sequence[str], own: Mapping[str, str]
) -> list[str]:
    paths, links = list(readable), dict[str, str]()
    for program in programs:
        needed, linked = installation_of(program)
        paths += needed
        links |= linked
    paths = [
        path
        for path in paths
        if not _is_within(path, own) and (not is_of_system(path) or _is_within(path, hidden))
    ]
    words = _bound(paths)
    for link in (each for each in links if not _is_within(each, paths)):
        words += ["--symlink", links[link], link]
    return words + [word for place, real in own.items() for word in ("--bind", real, place)]


def files_of(recipe: Recipe) -> Iterator[str]:
    """What a policy may read: the files in its fingerprint."""
    groups, programs = recipe.file_groups(), programs_of(recipe)
    folders = [files.path for files in groups if Path(files.path).is_dir()]
    yield from folders
    paths = (file.path for file in recipe.all_files())
    yield from (path for path in paths if path not in programs and not _is_within(path, folders))


def programs_of(recipe: Recipe) -> list[str]:
    """The installed programs that it names, such as its interpreter."""
    groups = recipe.file_groups()
    own = [files.path for files in groups if files.scratch]
    return [
        files.path
        for files in groups
        if files.installed and "" in files.members and not _is_within(files.path, own)
    ]


@functools.cache
def arena_itself() -> list[str]:
    """Python's libraries, and each plugin, whose classes may come with an observation."""
    tops = {point.module.split(".")[0] for point in entry_points(group=GROUP)}
    found = filter(None, (locate(top, []) for top in tops))
    plugins = [str(path.parent if path.stem == "__init__" else path) for path in found]
    return [*plugins, f"{sys.base_prefix}/lib"]


@functools.cache
def _settings() -> list[str]:
    return [str(path) for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]


def _is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{each}/") for each in folders)


def _bound(paths: Iterable[str]) -> list[str]:
    """A path inside another is there already, and may be a link, which cannot be mounted on."""
    kept: list[str] = []
    for path in sorted(set(paths)):
        if not _is_within(path, kept) and Path(path).exists():
            kept.append(path)
    return [word for path in kept for word in ("--ro-bind", path, path)]
