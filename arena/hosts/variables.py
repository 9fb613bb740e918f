"""Notices the environment variables that users' own code reads."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from arena.plugin.credentials import is_credential_name

_GO_BETWEENS = ("os", "collections.abc")


def variable_version(name: str, value: str | None) -> str:
    """A hash, since the value may be private."""
    return (
        "unset"
        if value is None
        else hashlib.sha256(os.fsencode(f"{name}={value}")).hexdigest()[:12]
    )


def watch_variables(is_local: Callable[[str], bool]) -> dict[tuple[str, str], str]:
    """Returns a dict that gains, by file and name, the version of each that a local file reads.

    Python has no audit event for that. A copy of the whole environment counts as no read, and nor
    does a credential, which may be rotated.
    """
    read: dict[tuple[str, str], str] = {}
    listed, own = set[str](), set[str]()
    usual: Any = type(os.environ)

    class Watched(usual):  # type: ignore[misc]
        def __getitem__(self, name: str) -> str:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in _GO_BETWEENS:
                frame = frame.f_back
            # `is_local` itself reads variables, through the standard library.
            is_standard = frame.f_globals.get("__name__") in sys.stdlib_module_names
            file = frame.f_code.co_filename
            is_new = not (
                is_standard or (file, name) in read or name in own or is_credential_name(name)
            )
            if name in listed:
                listed.discard(name)
            elif is_new and is_local(file):
                value = self._data.get(self.encodekey(name))
                read[file, name] = variable_version(
                    name, None if value is None else self.decodevalue(value)
                )
            return str(super().__getitem__(name))

        def __setitem__(self, name: str, value: str) -> None:
            own.add(name)
            super().__setitem__(name, value)

        def __iter__(self) -> Iterator[str]:
            listed.update(super().__iter__())
            return iter(list(super().__iter__()))

    os.environ.__class__ = Watched
    return read
