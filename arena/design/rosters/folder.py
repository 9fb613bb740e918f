"""Finds the entries in a roster's folder, and works out how each is built and run."""

from __future__ import annotations

import ast
import contextlib
import math
import os
import shlex
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from arena.design.naming import MAX_NAME
from arena.design.rosters.file import Language
from arena.design.sides import squeezed
from arena.errors import InputError

LANGUAGES = {
    "py": Language(run=f"{shlex.quote(sys.executable)} -B {{file}}"),
    "js": Language(run="node {file}"),
    "sh": Language(run="sh {file}"),
    "c": Language(build="cc -O2 -o bot ./*.c -lm", run="./bot"),
    "cpp": Language(build="c++ -O2 -o bot ./*.cpp", run="./bot"),
}
MADE = Language(build="make", run="./bot")
MAIN = "bot"
_MAINS = (MAIN, "main", "run")
_EXECUTABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_PARTIAL = (".part", ".partial", ".filepart", ".crdownload")
_QUIET_SECONDS = 1.5
_LONGEST_WAIT = 6.0
_RECENT_SECONDS = 3_600


def entries_in(
    folder: Path, is_entry: Callable[[Path], bool], skip: Callable[[list[str]], None]
) -> dict[str, Path]:
    """By name, which is a file's without its suffix unless that would be another's too."""
    try:
        found = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    paths = [path for path in found if _could_be_entry(path) and is_entry(path)]
    stems = {path: path.name if path.is_dir() else path.stem for path in paths}
    uses = Counter(map(squeezed, stems.values()))
    entries: dict[str, Path] = {}
    taken = Counter[str]()
    for path, stem in stems.items():
        name = stem if uses[squeezed(stem)] == 1 else path.name
        taken[squeezed(name)] += 1
        entries[name if (count := taken[squeezed(name)]) == 1 else f"{name} ({count})"] = path
    if strays := [path.name for path in found if path not in stems]:
        skip(strays)
    return entries


def _could_be_entry(path: Path) -> bool:
    name = path.name
    tidy = name.isprintable() and len(name) < MAX_NAME and name.strip()
    litter = name.startswith((".", "__", "~", "#")) or name.endswith(("~", ".tmp", *_PARTIAL))
    about = path.stem.lower() in ("readme", "license", "licence") and not path.is_dir()
    filled = path.is_file() or (path.is_dir() and any(path.glob("*")))
    return bool(tidy and filled and not (litter or about))


def is_executable(path: Path) -> bool:
    """By its content, since archives and Windows lose the permission or give it to everything."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(4).startswith(_EXECUTABLE)
    return False


def language_of(path: Path, languages: Mapping[str, Language]) -> Language | None:
    plain = Language(run="{file}") if is_executable(path) else None
    return languages.get(path.suffix[1:].lower(), plain)


def main_file(files: Mapping[str, Path], languages: Mapping[str, Language]) -> str:
    """Source comes before an executable, which may be left over from another machine."""
    top = [name for name, path in files.items() if "/" not in name and language_of(path, languages)]
    top.sort(key=lambda name: Path(name).suffix[1:].lower() not in languages)
    named = [name for main in _MAINS for name in top if Path(name).stem.lower() == main]
    if not named and len(top) != 1:
        raise InputError(
            "Cannot tell what to run. Give the folder a Makefile that makes `bot`, or a main file"
            f" called {', '.join(f'{MAIN}.{suffix}' for suffix in languages)} or {MAIN}."
        )
    return (named or top)[0]


def is_python_policy(path: Path) -> bool:
    """A file that defines `act`, unless it begins with #!, as a program does."""
    if path.suffix.lower() != ".py" or is_executable(path):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(path.read_bytes()))
    except (SyntaxError, ValueError, RecursionError):
        return True  # Loading it as one gives the best message.
    return any(getattr(node, "name", None) in ("act", "act_batch") for node in nodes)


def stamps(paths: Iterable[Path], leave_out: tuple[str, ...] = ()) -> dict[str, tuple[int, int]]:
    """When each file under these paths last changed, and its size."""
    found = {}
    for path in (
        each for top in paths for each in _everything(top) if not each.startswith(leave_out)
    ):
        with contextlib.suppress(OSError):
            status = os.stat(path)  # noqa: PTH116
            found[path] = status.st_ctime_ns, status.st_size
    return found


def still_arriving(entries: Sequence[Path]) -> set[Path]:
    """Waits a little for copies that are under way, and returns those that have not ended."""
    deadline, arriving = time.monotonic() + _LONGEST_WAIT, set(entries)
    while (arriving := _unsettled(arriving)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return arriving


def _unsettled(entries: set[Path]) -> set[Path]:
    now, files = time.time(), {entry: stamps([entry]) for entry in entries}
    ages = {
        entry: min((abs(now - changed / 1e9) for changed, _ in own.values()), default=math.inf)
        for entry, own in files.items()
    }
    recent = [entry for entry, age in ages.items() if age < _RECENT_SECONDS]
    written = _open_for_writing() if recent else set()
    return {
        entry
        for entry in recent
        if ages[entry] < _QUIET_SECONDS
        or any(path in written or path.endswith(_PARTIAL) for path in files[entry])
    }


def _open_for_writing() -> set[str]:
    """A slow upload may pause for longer than the quiet time."""
    import psutil

    processes = psutil.process_iter(["open_files"], ad_value=None)
    files = (file for each in processes for file in each.info["open_files"] or ())
    return {file.path for file in files if getattr(file, "mode", "r") != "r"}


def _everything(top: Path) -> Iterator[str]:
    if not top.is_dir():  # A folder's own stamp would change with each of Arena's drafts and locks.
        yield str(top)
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        yield from (f"{folder}/{name}" for name in names if not name.endswith((".lock", ".tmp")))
