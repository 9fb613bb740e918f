"""Which commit each revision of a request means. That is settled once, so a branch may move."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from arena.design.rosters.repository import Repository, repository_at
from arena.design.sides import Commit
from arena.errors import InputError

_HASH = re.compile("[0-9a-f]{7,64}")
_LOG = ("rev-list", "--first-parent", "--encoding=UTF-8", "--format=%H %s")
_LONGEST_SUBJECT = 200


class Located(NamedTuple):
    commit: Commit
    depth: int  # how many first-parent commits lead to it, itself included


class Revisions:
    """A key is a side as it was named: `dev`, or `engine@main`. `pins` are KEY=COMMIT."""

    def __init__(self, pins: Iterable[str] = (), fetches: bool = False) -> None:
        self._pins, self.fetches = dict(map(_pin, pins)), fetches
        self._found: dict[tuple[Path, str], Located] = {}
        self._movable: dict[str, str] = {}  # the commits of those that are not spelt as one
        self._fetched: set[Path] = set()
        self.behind: set[str] = set()  # the branches that their remotes have passed
        self._lock = threading.Lock()

    def flags(self) -> list[str]:
        """Those that make a command mean these commits again."""
        return [word for it in self._movable.items() for word in ("--revision", "=".join(it))]

    def forget(self) -> None:
        self._found.clear()

    def find(self, key: str, clone: Path, revision: str) -> Located:
        revision = self._pins.get(key, revision)
        with self._lock:
            if (clone, revision) not in self._found:
                repository = repository_at(clone)
                id = self._commit_of(repository, revision)
                depth = int(repository.ask("rev-list", "--count", "--first-parent", id))
                self._found[clone, revision] = Located(_log(repository, id, 1)[0], depth)
            found = self._found[clone, revision]
        if not found.commit.id.startswith(revision):
            self._movable[key] = found.commit.id
        return found

    def between(self, clone: Path, first: Located | None, last: Located) -> list[Located]:
        """The first-parent commits from one to the other, both included; or all up to `last`."""
        count = last.depth - (first.depth - 1 if first else 0)
        commits = _log(repository_at(clone), last.commit.id, count) if count > 0 else []
        if first and first.commit not in commits[-1:]:
            raise InputError(
                f"The range is empty: {first.commit.short} is not among the first parents of"
                f" {last.commit.short}. Write OLDER..NEWER, both on one line of history."
            )
        found = [Located(commit, last.depth - back) for back, commit in enumerate(commits)]
        self._found |= {(clone, each.commit.short): each for each in found}
        return found[::-1]

    def _commit_of(self, repository: Repository, revision: str) -> str:
        if not self.fetches or revision == "HEAD":
            id = repository.commit_of(revision)
            with contextlib.suppress(InputError):
                if repository.commit_of(revision, follows_remote=True) != id:
                    self.behind.add(f"{revision} in {repository.place}")
            return id
        is_here = _HASH.fullmatch(revision) and repository.is_within(revision, revision)
        if not is_here and repository.place not in self._fetched:
            fetch_branches(repository)
            self._fetched.add(repository.place)
        id = repository.commit_of(revision, follows_remote=True)
        has_lfs = (repository.folder("--git-common-dir") / "lfs/objects").is_dir()
        if has_lfs and not is_here and repository.ask("remote"):
            repository.fetch("lfs", "fetch", repository.remote(), id)
        return id


def fetch_branches(repository: Repository) -> None:
    """Every branch of every remote, even into a bare clone or one of a single branch."""
    for remote in repository.ask("remote").split():
        repository.fetch(
            "fetch", "--quiet", "--prune", "--", remote, f"+refs/heads/*:refs/remotes/{remote}/*"
        )


def _log(repository: Repository, id: str, count: int) -> list[Commit]:
    """The newest first."""
    rows = repository.ask(*_LOG, f"--max-count={count}", id).split("\n")[1::2]
    parts = (row.encode(errors="replace").decode().partition(" ") for row in rows)
    return [Commit(id, subject[:_LONGEST_SUBJECT]) for id, _, subject in parts]


def _pin(text: str) -> tuple[str, str]:
    key, _, commit = text.rpartition("=")
    if not (key and commit):
        raise InputError(f"Malformed revision {text!r}. Write SIDE=COMMIT, such as dev=3f2a9c1.")
    return key, commit
