"""From what a user typed to the participants of a run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from arena.errors import InputError
from arena.running.sides import Role, Side
from arena.running.workspace import Workspace
from arena.specs.resolve import Resolver
from arena.specs.shorthand import python_file
from arena.specs.sources import absolute, is_file

MAX_POLICIES = 1_000
MAX_NAME = 200
# The `=` of a spec's own parameters comes after a parenthesis, a colon or a slash.
_NAMED = re.compile(r"([^=(:/]*)=(.*)", re.DOTALL)


def texts_of(workspace: Workspace, sides: Sequence[object]) -> list[str]:
    """Each side as `SPEC` or `NAME=SPEC`. One that is an object is saved beside the store."""
    texts = []
    for side in sides:
        named = isinstance(side, tuple) and len(side) == 2 and isinstance(side[0], str)
        name, policy = side if named and isinstance(side, tuple) else (None, side)
        spec = (
            os.fspath(policy) if isinstance(policy, str | os.PathLike) else workspace.keep(policy)
        )
        if name is not None and set(checked_name(name)) & set("=(:/"):
            raise InputError(f"A side's name cannot hold any of = ( : / and {name!r} does.")
        texts.append(spec if name is None else f"{name}={spec}")
    return texts


def sides_of(
    workspace: Workspace, texts: Sequence[str], roles: Role | Sequence[Role]
) -> list[Side]:
    """Each text is `SPEC` or `NAME=SPEC`. One role serves for all."""
    resolver = workspace.resolver
    named = [_name_and_spec(resolver, text) for text in texts]
    entries = workspace.entries([spec for _, spec in named])
    each_role = [roles] * len(texts) if isinstance(roles, str) else roles
    return [
        Side.of(entry, role, name)
        for (name, _), entry, role in zip(named, entries, each_role, strict=True)
    ]


def _name_and_spec(resolver: Resolver, given: object) -> tuple[str | None, str]:
    text = spec_text(given)
    if resolver.is_name("policy", text):
        return None, text
    file = python_file(text)
    named = _NAMED.fullmatch(text)
    if named and not (file and is_file(absolute(str(file), resolver.base))):
        return checked_name(named[1].strip()), named[2].strip()
    return (checked_name(file.stem) if file else None), text


def spec_text(given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"A spec is text, not {given!r}. For your own class: 'bot.py:Bot'.")
    return given


def checked_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InputError(
            f"A side's name is 1 to {MAX_NAME} printable characters, not {name[:40]!a}. Write"
            " NAME=SPEC."
        )
    return name
