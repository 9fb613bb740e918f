"""A git repository, asked in a way that no setting of its owner's can change."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.errors import InputError, suggest

# A partial clone would otherwise fetch what it lacks, and store it.
_ONLY_READING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_REPLACE_OBJECTS": "1"}
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0"}
_USERS_SETTINGS = ("GIT_CONFIG", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS")
_FETCH_SECONDS = 300


@dataclass(frozen=True)
class Item:
    mode: str
    id: str
    path: str


@dataclass(frozen=True)
class Repository:
    """`place` is any folder from which git finds it, or else its own `.git` if `is_git_dir`."""

    place: Path
    is_git_dir: bool = False

    def start(self, *words: str, may_fetch: bool = False) -> subprocess.Popen[bytes]:
        # In a hook, git's variables would name the hook's own repository.
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_USERS_SETTINGS)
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
                env=kept | (_UNATTENDED if may_fetch else _ONLY_READING),
                start_new_session=may_fetch,  # so that ssh has no terminal to ask on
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

    def refs(self) -> dict[str, str]:
        rows = self.ask("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        return dict(each.split(" ") for each in rows)

    def commit_of(self, revision: str, follows_remote: bool = False) -> str:
        """A branch that only a remote has is found there, as `git switch` would find it.

        If it `follows_remote`, so is one that has fallen behind its remote's.
        """
        name, rest = re.split(r"(?=[~^]|@\{|$)", revision, maxsplit=1)
        refs = self.refs()
        own = [each for each in (f"refs/heads/{name}", f"refs/tags/{name}") if each in refs]
        remote = [
            it for it in refs if it.split("/", 3)[1::2] == ["remotes", name] and name != "HEAD"
        ]
        found = own or remote
        if follows_remote and own == [f"refs/heads/{name}"]:
            ahead = [each for each in remote if not self.is_within(each, own[0])]
            found = ahead + own * (not ahead or not self.is_within(own[0], ahead[0]))
        if len({refs[each] for each in found}) > 1:
            names = " or ".join(each.removeprefix("refs/") for each in found)
            raise InputError(f"{name!r} in {self.place} could be {names}. Write one of those.")
        try:
            meant = found[0] + rest if found and found != own else revision
            return self.ask("rev-parse", "--verify", "--end-of-options", f"{meant}^{{commit}}")
        except LookupError:
            hint = suggest(name, (each.split("/", 2)[-1] for each in refs))
            if self.ask("rev-parse", "--is-shallow-repository") == "true":
                hint = "It is shallow, so try: git fetch --unshallow"
            raise InputError(f"git cannot find {revision!r} in {self.place}. {hint}") from None

    def is_within(self, commit: str, history: str) -> bool:
        try:
            self.ask("merge-base", "--is-ancestor", commit, history)
        except LookupError:
            return False
        return True

    def fetch(self, *words: str) -> None:
        """The one thing that changes a clone. `words` are the whole command."""
        with self.start(*words, may_fetch=True) as process:
            try:
                errors = process.communicate(timeout=_FETCH_SECONDS)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                errors = f"it took over {_FETCH_SECONDS} s"
        if process.returncode:
            reason = re.sub(r"://[^/\s]*@", "://", errors.strip())  # A remote may hold a password.
            raise InputError(
                f"Cannot fetch {self.place}, so its branches may be out of date: {reason}\nMend its"
                " remote, or name a commit that the clone has."
            )

    def remote(self) -> str:
        """The one to name in advice."""
        remotes = self.ask("remote").split()
        return remotes[0] if remotes and "origin" not in remotes else "origin"

    def items(self, commit: str) -> Iterator[Item]:
        for row in filter(None, self.ask("ls-tree", "-rz", "--full-tree", commit).split("\0")):
            about, _, path = row.partition("\t")
            if {"..", ".git"} & set(PurePosixPath(path).parts):
                raise InputError(f"{commit[:12]} has a path that git would refuse: {path!r}.")
            yield Item(about.split()[0], about.split()[2], path)


def repository_at(clone: Path) -> Repository:
    try:
        prefix = Repository(clone).ask("rev-parse", "--show-prefix")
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
    return Repository(clone)
