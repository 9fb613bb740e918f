"""Finds the entries in a roster's folder, and their names."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from arena.design.naming import MAX_NAME
from arena.design.rosters.arrivals import PARTIAL
from arena.design.sides import squeezed
from arena.errors import InputError

# How Moodle and Canvas name what they export. Each of an author's files has the same start.
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(
    r"(?P<name>[^_]+)(?:_late)?_(?P<id>\d{3,})_(?P<number>\d{3,})_(?P<file>.+)", re.IGNORECASE
)
_HANDED_IN_AGAIN = re.compile(r"-\d+(?=\.[^.]+$)")  # as Canvas marks it: bot-1.py


@dataclass(frozen=True)
class Upload:
    """What one author handed in: files or folders, by the names that the author gave them."""

    items: Mapping[str, Path]
    id: str | None = None  # its author's number, or else its file's stem
    is_exported: bool = False  # by a course platform, whose names are not for publishing


def entries_in(
    folder: Path,
    is_entry: Callable[[Path], bool],
    is_own: Callable[[Path], bool],
    skip: Callable[[list[str]], None],
) -> dict[str, Upload]:
    """By name, which is the author's, or a file's without its suffix, unless two would share it."""
    try:
        found = [each for each in sorted(folder.iterdir()) if not is_own(each)]
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    paths = [path for path in found if not _is_litter(path)]
    exported = {
        it: m for it in paths if (m := _MOODLE.fullmatch(it.name) or _CANVAS.fullmatch(it.name))
    }
    uploads = _by_author(exported)
    for path in paths:
        if path not in exported and _is_filled(path, is_own) and is_entry(path):
            stem = path.name if path.is_dir() else path.stem
            uploads.append((stem, path.name, Upload({path.name: path}, stem)))
    uses = Counter(squeezed(name) for name, _, _ in uploads)
    entries, taken = dict[str, Upload](), Counter[str]()
    ids = Counter(upload.id for _, _, upload in uploads)
    for short, long, upload in uploads:
        name = _printable(short if uses[squeezed(short)] == 1 else long)
        taken[squeezed(name)] += 1
        upload = upload if ids[upload.id] == 1 else replace(upload, id=long)
        entries[name if (count := taken[squeezed(name)]) == 1 else f"{name} ({count})"] = upload
    used = {path for each in entries.values() for path in each.items.values()}
    if strays := [path.name for path in found if path not in used and path not in exported]:
        skip(strays)
    return entries


def _by_author(exported: Mapping[Path, re.Match[str]]) -> list[tuple[str, str, Upload]]:
    """With a short name and a long one. Of two versions of a file, the later counts."""
    items: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for path in sorted(exported, key=lambda it: int(exported[it].groupdict().get("number", 0))):
        found = exported[path]
        file = _HANDED_IN_AGAIN.sub("", found["file"]) if found.re is _CANVAS else found["file"]
        items[found["name"], found["id"]][file or path.name] = path
    return [
        (name, f"{name} ({id})", Upload(own, id, is_exported=True))
        for (name, id), own in sorted(items.items())
    ]


def _is_litter(path: Path) -> bool:
    name = path.name
    about = path.stem.lower() in ("readme", "license", "licence") and not path.is_dir()
    return about or name.startswith((".", "__", "~", "#")) or name.endswith(("~", ".tmp", *PARTIAL))


def _is_filled(path: Path, is_own: Callable[[Path], bool]) -> bool:
    """One that cannot be read counts, so that its author is told."""
    try:
        return not all(map(is_own, path.iterdir())) if path.is_dir() else path.is_file()
    except OSError:
        return os.path.lexists(path)


def _printable(name: str) -> str:
    return "".join(it if it.isprintable() else "?" for it in name).strip()[: MAX_NAME - 10] or "?"
