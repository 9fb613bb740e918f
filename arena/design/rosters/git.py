"""A revision's files, straight from a clone's objects.

A checkout would obey the user's settings, hooks and filters, and some of those write to the clone.
"""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.design.rosters.copies import Source
from arena.errors import InputError, suggest
from arena.specs.recipe import digest

_LINK, _EXECUTABLE, _SUBMODULE = "120000", "100755", "160000"
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n"
)
# A partial clone would otherwise fetch what it lacks, and store it.
_ONLY_READING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_REPLACE_OBJECTS": "1"}
_LIST_REFS = ("for-each-ref", "--format=%(refname) %(objectname)")


@dataclass(frozen=True)
class _Item:
    mode: str
    id: str
    path: str


@dataclass(frozen=True)
class _Repository:
    """`place` is any folder from which git finds it, or else its own `.git` if `is_git_dir`."""

    place: Path
    is_git_dir: bool = False

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        # In a hook, git's variables would name the hook's own repository.
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
        }
        # A submodule's settings name a work tree, which may be gone.
        where = ["--git-dir=.", "--work-tree=."] if self.is_git_dir else []
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                ["git", "-C", str(self.place), *where, *words],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=kept | _ONLY_READING,
            )
        except FileNotFoundError:
            raise InputError("A side from git needs the program git. Install it.") from None

    def ask(self, *words: str) -> str:
        """Raises LookupError, with git's own message."""
        with self.start(*words) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise LookupError(errors.decode(errors="replace").strip())
        return os.fsdecode(output).removesuffix("\n")

    def folder(self, option: str) -> Path:
        return self.place / self.ask("rev-parse", option)

    def remote(self) -> str:
        """The one to name in advice."""
        remotes = self.ask("remote").split()
        return remotes[0] if remotes and "origin" not in remotes else "origin"

    def items(self, commit: str) -> Iterator[_Item]:
        for row in filter(None, self.ask("ls-tree", "-rz", "--full-tree", commit).split("\0")):
            about, _, path = row.partition("\t")
            if {"..", ".git"} & set(PurePosixPath(path).parts):
                raise InputError(f"{commit[:12]} has a path that git would refuse: {path!r}.")
            yield _Item(about.split()[0], about.split()[2], path)


def from_git(clone: Path, revision: str) -> Source:
    repository = _repository_at(clone)
    commit = _commit_of(repository, revision)
    tree = repository.ask("rev-parse", f"{commit}^{{tree}}")
    return Source(digest(["git", tree]), lambda folder: _write(repository, commit, folder, clone))


def _repository_at(clone: Path) -> _Repository:
    try:
        prefix = _Repository(clone).ask("rev-parse", "--show-prefix")
    except LookupError as error:
        raise InputError(
            f"git finds no clone in {clone}: {error}\nWrite the folder of a clone, then @ and a"
            " branch, tag or commit."
        ) from None
    if prefix:
        raise InputError(
            f"{clone} is not a clone, but the folder {prefix} of one. Name the clone's own folder,"
            f" and begin the paths of its policy and its build with {prefix}"
        )
    return _Repository(clone)


def _commit_of(repository: _Repository, revision: str) -> str:
    """A branch that only a remote has is found there, as `git switch` would find it."""
    name, rest = re.split(r"(?=[~^]|@\{|$)", revision, maxsplit=1)
    refs = dict(each.split() for each in repository.ask(*_LIST_REFS).splitlines())
    own = [each for each in (f"refs/heads/{name}", f"refs/tags/{name}") if each in refs]
    remote = [each for each in refs if each.split("/", 3)[1::2] == ["remotes", name]]
    found = own or remote * (name != "HEAD")
    if len({refs[each] for each in found}) > 1:
        names = " or ".join(each.removeprefix("refs/") for each in found)
        raise InputError(f"{name!r} in {repository.place} could be {names}. Write one of those.")
    try:
        meant = found[0] + rest if found and not own else revision
        return repository.ask("rev-parse", "--verify", "--end-of-options", f"{meant}^{{commit}}")
    except LookupError:
        is_shallow = repository.ask("rev-parse", "--is-shallow-repository") == "true"
        names = " ".join(each.split("/", 2)[-1] for each in refs)
        hint = (
            "It is shallow: git fetch --unshallow" if is_shallow else suggest(name, names.split())
        )
        raise InputError(f"git cannot find {revision!r} in {repository.place}. {hint}") from None


def _write(repository: _Repository, commit: str, folder: Path, work_tree: Path) -> None:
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


def _write_files(repository: _Repository, items: list[_Item], folder: Path) -> None:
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


def _fill_from_lfs(repository: _Repository, items: list[_Item], folder: Path, cure: str) -> None:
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


def _submodule_names(repository: _Repository, commit: str) -> dict[str, str]:
    """By path. A link to a commit that is not listed here is no submodule, and stays empty."""
    try:
        blob = f"{commit}:.gitmodules"
        rows = repository.ask("config", "-z", "--blob", blob, "--get-regexp", r"\.path$")
    except LookupError:
        return {}
    pairs = (row.partition("\n") for row in rows.split("\0") if row)
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}


def _submodule(repository: _Repository, name: str, item: _Item, work_tree: Path) -> _Repository:
    """A linked work tree has submodules of its own, and an old clone keeps them in place."""
    places = [repository.folder(it) / "modules" / name for it in ("--git-dir", "--git-common-dir")]
    cure = "Run there: git submodule update --init --recursive"
    if not (work_tree / ".git").exists():
        cure = "A bare clone has no submodules, so name one made by: git clone --recurse-submodules"
    for place in filter(Path.is_dir, [*places, work_tree / item.path / ".git"]):
        try:
            (found := _Repository(place, is_git_dir=True)).ask("cat-file", "-e", item.id)
        except LookupError:
            fetch = ["git", "-C", str(place), "--work-tree=.", "fetch", found.remote(), item.id]
            cure = f"Run: {shlex.join(fetch)}"
            continue
        return found
    raise InputError(
        f"{work_tree} lacks commit {item.id[:12]} of its submodule {item.path}. {cure}"
    )
