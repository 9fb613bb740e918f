"""A command as it is handed to the queue: plain data, which may have come over HTTP."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from arena.design.request import SUBJECTS, Request, declared_for
from arena.errors import InputError, suggest

MOST_PRIORITY = 1_000
_LONGEST_OWNER = 64
SERVERS_OWN = ("workers", "cluster", "affinity", "progress")  # options


class Submission(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`options` are the keyword arguments of the command's function."""

    command: str
    subjects: list[str] = []
    options: dict[str, Any] = {}
    priority: int | None = None  # Without one it is 0, or stays as it was.
    owner: str = ""

    def flags(self) -> Request:
        """Refuses whatever can be seen to be wrong without loading anything."""
        if self.command not in SUBJECTS:
            hint = suggest(self.command, SUBJECTS)
            raise InputError(f"{self.command!r} is no command that makes a run. {hint}")
        if own := [name for name in SERVERS_OWN if self.options.get(name)]:
            raise InputError(
                f"A queued run plays on its server's workers, so --{own[0]} means nothing for it."
                " Leave it out."
            )
        check_priority(self.priority or 0)
        if len(self.owner) > _LONGEST_OWNER or not self.owner.isprintable():
            raise InputError(
                f"An owner is up to {_LONGEST_OWNER} printable characters, not {self.owner[:70]!a}."
            )
        types = {each.keyword: each.type for each in declared_for(self.command)}
        options = {key: _typed(key, it, types.get(key, Any)) for key, it in self.options.items()}
        flags = Request.of(self.command, **options)
        return msgspec.structs.replace(flags, subjects=tuple(self.subjects))


class Submitted(Struct, frozen=True, kw_only=True):
    run: str
    notes: list[str] = []  # for whoever submitted it
    arriving: bool = False  # whether an entry was still being copied in


def check_priority(priority: int) -> None:
    if abs(priority) > MOST_PRIORITY:
        raise InputError(
            f"A priority is from {-MOST_PRIORITY:,} to {MOST_PRIORITY:,}, not {priority:,}."
        )


def _typed(key: str, value: object, kind: Any) -> object:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The option {key} cannot be {value!r:.80}: {error}.") from None
