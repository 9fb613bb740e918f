"""Tells Arena's own files from a side's source, where the two lie in one folder."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from arena.plugin.credentials import is_credential_file
from arena.textfile import was_written_here

_BESIDE_A_STORE = re.compile(r"(.+)(?:\.frozen|\.logs|-wal|-shm|-journal)")
_LOCK_OR_DRAFT = re.compile(r"\..+\.(?:(?:[0-9a-f.]+|server)\.lock|\d+\.tmp)")
_STORE_MARK, _STORE_MARK_AT = b"ARNA", 68  # SQLite's application id


class OwnFiles:
    """Any store with its folders, the `named` files, files of keys, and what Arena writes."""

    def __init__(self, store: Path, named: Iterable[Path]) -> None:
        self._store, self._named = store, {store, *(each.resolve() for each in named)}
        self._printed_to = []
        for descriptor in (1, 2):
            with contextlib.suppress(OSError):
                self._printed_to.append(os.fstat(descriptor))

    def __call__(self, path: Path) -> bool:
        if (
            path in self._named
            or _LOCK_OR_DRAFT.fullmatch(path.name)
            or is_credential_file(path.name)
        ):
            return True
        beside = _BESIDE_A_STORE.fullmatch(path.name)
        if self._is_store(path.with_name(beside[1]) if beside else path):
            return True
        with contextlib.suppress(OSError):
            status = path.stat()
            return was_written_here(path) or any(
                os.path.samestat(status, each) for each in self._printed_to
            )
        return False

    def _is_store(self, path: Path) -> bool:
        if path == self._store:  # which must not be opened: closing it would drop SQLite's locks
            return True
        with contextlib.suppress(OSError):
            if path.suffix.startswith((".db", ".sqlite")) and path.is_file():
                with path.open("rb") as file:
                    return file.read(_STORE_MARK_AT + 4)[_STORE_MARK_AT:] == _STORE_MARK
        return False
