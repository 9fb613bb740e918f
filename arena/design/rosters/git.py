"""A revision's files, straight from a clone's objects.

A checkout would obey the user's settings, hooks and filters, and some of those write to the clone.
"""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
from pathlib import Path

from arena.design.rosters.copies import Source
from arena.design.rosters.repository import Item, Repository, repository_at
from arena.errors import InputError
from arena.specs.recipe import digest

_LINK, _EXECUTABLE, _SUBMODULE = "120000", "100755", "160000"
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n"
)


def from_git(clone: Path, revision: str) -> Source:
    repository = repository_at(clone)
    commit = repository.commit_of(revision)
    tree = repository.ask("rev-parse", f"{commit}^{{tree}}")
    return Source(digest(["git", tree]), lambda folder: _write(repository, commit, folder, clone))


def _write(repository: Repository, commit: str, folder: Path, work_tree: Path) -> None:
    """`work_tree` is where the user has it checked out, if anywhere."""
    try:
        items = list(repository.items(commit))
        _write_files(repository, [it for it in items if it.mode != _SUBMODULE], folder)
    except LookupError:
        raise InputError(
            f"{work_tree} lacks some files of {commit[:12]}, as a partial clone may. To fetch them,"
            f" run there: git archive {commit[:12]} > /dev/null"
        ) from None
    cure = f"in {work_tree}: git lfs fetch {repository.remote()} {commit}"
    _fill_from_lfs(repository, items, folder, cure)
    for item in (each for each in items if each.mode == _SUBMODULE):
        (folder / item.path).mkdir(parents=True, exist_ok=True)
        if name := _submodule_names(repository, commit).get(item.path):
            inner = _submodule(repository, name, item, work_tree)
            _write(inner, item.id, folder / item.path, work_tree / item.path)


def _write_files(repository: Repository, items: list[Item], folder: Path) -> None:
    """Links come last, so that nothing is written through one."""
    with repository.start("cat-file", "--batch") as process:
        assert process.stdin and process.stdout
        for item in sorted(items, key=lambda it: it.mode == _LINK):
            process.stdin.write(f"{item.id}\n".encode())
            process.stdin.flush()
            if len(header := process.stdout.readline().split()) != 3:
                raise LookupError(item.path)
            content, path = process.stdout.read(int(header[2]) + 1)[:-1], folder / item.path
            path.parent.mkdir(parents=True, exist_ok=True)
            if item.mode == _LINK:
                path.symlink_to(os.fsdecode(content))
            else:
                path.write_bytes(content)
                path.chmod(0o755 if item.mode == _EXECUTABLE else 0o644)


def _fill_from_lfs(repository: Repository, items: list[Item], folder: Path, cure: str) -> None:
    files = [folder / it.path for it in items if it.mode not in (_LINK, _SUBMODULE)]
    if not any(b"filter=lfs" in it.read_bytes() for it in files if it.name == ".gitattributes"):
        return
    storage = repository.ask("config", "--default", "lfs", "--get", "lfs.storage")
    objects = repository.folder("--git-common-dir") / storage / "objects"
    for path in (each for each in files if each.stat().st_size < 1024):
        if pointer := _LFS_POINTER.fullmatch(path.read_bytes()):
            id = pointer[1].decode()
            if _hash_of(stored := objects / id[:2] / id[2:4] / id) != id:
                name = path.relative_to(folder)
                raise InputError(f"The clone lacks {name}, which is in Git LFS. Run {cure}")
            shutil.copyfile(stored, path)


def _hash_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _submodule_names(repository: Repository, commit: str) -> dict[str, str]:
    """By path. A link to a commit that is not listed here is no submodule, and stays empty."""
    try:
        blob = f"{commit}:.gitmodules"
        rows = repository.ask("config", "-z", "--blob", blob, "--get-regexp", r"\.path$")
    except LookupError:
        return {}
    pairs = (row.partition("\n") for row in rows.split("\0") if row)
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}


def _submodule(repository: Repository, name: str, item: Item, work_tree: Path) -> Repository:
    """A linked work tree has submodules of its own, and an old clone keeps them in place."""
    places = [repository.folder(it) / "modules" / name for it in ("--git-dir", "--git-common-dir")]
    cure = "Run there: git submodule update --init --recursive"
    if not (work_tree / ".git").exists():
        cure = "A bare clone has no submodules, so name one made by: git clone --recurse-submodules"
    for place in filter(Path.is_dir, [*places, work_tree / item.path / ".git"]):
        try:
            (found := Repository(place, is_git_dir=True)).ask("cat-file", "-e", item.id)
        except LookupError:
            fetch = ["git", "-C", str(place), "--work-tree=.", "fetch", found.remote(), item.id]
            cure = f"Run: {shlex.join(fetch)}"
            continue
        return found
    raise InputError(
        f"{work_tree} lacks commit {item.id[:12]} of its submodule {item.path}. {cure}"
    )
