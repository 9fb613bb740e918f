"""From what a user typed to the name and the spec of a side."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from arena.errors import InputError
from arena.specs.resolve import Resolver
from arena.specs.shorthand import python_file
from arena.specs.sources import absolute, is_file

MAX_POLICIES = 1_000
MAX_NAME = 200
# The `=` of a spec's own parameters comes after a parenthesis, a colon or a slash.
_NAMED = re.compile(r"([^=(:/]*)=(.*)", re.DOTALL)


def text_of(side: object, save: Callable[[object], str]) -> str:
    """A side as `SPEC` or `NAME=SPEC`. `save` keeps one that is an object, and gives its spec."""
    named = isinstance(side, tuple) and len(side) == 2 and isinstance(side[0], str)
    name, policy = side if named and isinstance(side, tuple) else (None, side)
    spec = os.fspath(policy) if isinstance(policy, str | os.PathLike) else save(policy)
    if name is not None and set(checked_name(name)) & set("=(:/"):
        raise InputError(f"A side's name cannot hold any of = ( : / and {name!r} does.")
    return spec if name is None else f"{name}={spec}"


def name_and_spec(resolver: Resolver, given: object) -> tuple[str | None, str]:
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
