"""What a sandbox must show for an installed program to run, however it was installed."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives")
USUAL_TOOLS = (
    *("sh", "bash", "make", "cc", "c++", "python3", "python"),
    *("node", "java", "javac", "rustc", "cargo"),
)
_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")
_PYTHON = ("-Ic", "import sys; print(sys.executable)")
# pyenv, Volta, rustup and their like put a shim on the PATH, which needs the user's home folder.
_TO_FIND_THE_REAL = {
    "python3": _PYTHON,
    "python": _PYTHON,
    "node": ("-p", "process.execPath"),
    "rustc": ("--print", "sysroot"),
}
_MOST_LINKS = 40


def is_of_system(path: str | Path) -> bool:
    return f"{path}/".startswith(tuple(f"{each}/" for each in SYSTEM))


def on_path(names: Iterable[str]) -> list[str]:
    return [found for name in names if "/" not in name and (found := _which(name))]


@functools.cache
def _which(name: str) -> str | None:
    return shutil.which(name)


@functools.cache
def installation_of(program: str) -> tuple[list[str], dict[str, str]]:
    """The paths to show, and the links to make. Never a whole prefix, which may be a home."""
    hops = list(_hops(Path(program)))
    if any((each.parent.parent / "pyvenv.cfg").exists() for each in hops):
        return [it for hop in (*hops, hops[-1].resolve()) for it in _of_prefix(hop)], {}
    real = (_behind_shim(Path(program)) or hops[-1]).resolve()
    links = {str(hop): str(real) for hop in hops if hop != real and not is_of_system(hop)}
    return list(_of_prefix(real)), links


def _hops(path: Path) -> Iterator[Path]:
    for _ in range(_MOST_LINKS):
        yield path
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent.resolve() / path.readlink()))


def _of_prefix(program: Path) -> Iterator[str]:
    if is_of_system(program):
        return
    prefix = program.parent.parent
    if program.parent.name == "bin" and prefix not in (Path.home(), Path.home() / ".local"):
        yield from (str(prefix / name) for name in _OF_A_PREFIX)
    else:
        yield str(program)


def _behind_shim(program: Path) -> Path | None:
    asked = program.with_name("rustc") if program.name == "cargo" else program
    if asked.name not in _TO_FIND_THE_REAL or is_of_system(program.resolve()):
        return None
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = [str(asked), *_TO_FIND_THE_REAL[asked.name]]
        answer = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=10
        )
        found = Path(os.fsdecode(answer.strip()))
        return found / "bin" / program.name if found.is_dir() else found
    return None
