"""Finds credentials in text, so that none is stored, logged or published."""

from __future__ import annotations

import functools
import os
import re

from arena.errors import InputError

_HIDDEN = "[credential]"
_SHORTEST = 8
_LONG_WORD = re.compile(rf"\S{{{_SHORTEST}}}")
_WORDS = r"(?:api|access|secret|private|subscription)[-_]?key|token|secret|passw(?:or)?d"
_VARIABLE = re.compile(
    rf"(?:{_WORDS}|key|credentials?|(?:^|_)(?:pat|auth))(?:_?\d+)?$|api_?key", re.I
)
_VALUE = r"[\w.~+/=-]"
# The prefixes that providers give their keys; and values that follow a telling word.
_SHAPES = "|".join(
    [
        r"(?<![\w-])(?:sk|xai|pplx|nvapi|glpat)-(?=[\w-]*[\dA-Z])[\w-]{16,}",
        r"(?<![\w-])(?:hf|gsk|gh[pousr]|github_pat|r8)_[A-Za-z0-9]{16}\w*",
        r"(?<![\w-])(?:AIza[\w-]{30,}|AKIA[A-Z0-9]{16})",
        rf"(?<=[Bb]earer )(?={_VALUE}*\d){_VALUE}{{12,}}",
        rf"(?<=[?&]key=){_VALUE}{{12,}}",
        r"(?<=://)[^\s/:@\"']+:[^\s/@\"']+(?=@)",
    ]
)
_NAMED = re.compile(
    rf"""((?:{_WORDS})\\?["']?\s*[=:]\s*\\?["']?)(?={_VALUE}*\d)(?={_VALUE}*[a-z])(?!\.?/)"""
    rf"{_VALUE}{{{_SHORTEST},}}+(?![(\[])",
    re.IGNORECASE,
)


def is_credential_name(variable: str) -> bool:
    return bool(_VARIABLE.search(variable))


def is_credential_file(name: str) -> bool:
    return name in (".env", ".netrc") or name.startswith(".env.")


def scrubbed(text: str) -> str:
    """Without the values of the environment's credentials, or anything that looks like one."""
    if not _LONG_WORD.search(text):  # as in most notes, which come with every move
        return text
    return _NAMED.sub(rf"\1{_HIDDEN}", _known().sub(_HIDDEN, text))


def scrubbed_bytes(data: bytes) -> bytes:
    return scrubbed(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def holds_credential(data: bytes) -> bool:
    """For a file, in which code may well assign to a variable called `token`."""
    return bool(_known().search(data.decode("latin-1")))


def refuse_credentials(text: str, what: str) -> None:
    if (clean := scrubbed(text)) != text:
        end = clean.index(_HIDDEN) + len(_HIDDEN)
        near = clean[max(0, end - 60) : end].rpartition("\n")[2]
        raise InputError(
            f"{what} holds a credential, at: {near}\nArena would store and publish it. Put it in an"
            " environment variable whose name ends in _KEY or _TOKEN, for the policy to read."
        )


def _known() -> re.Pattern[str]:
    """By the environment as it now is, since a policy may have loaded a .env."""
    variables: dict[bytes, bytes] = vars(os.environ)["_data"]  # which is far quicker to read
    return _pattern_for(tuple(variables), tuple(variables.values()))


@functools.lru_cache(maxsize=1)
def _pattern_for(names: tuple[bytes, ...], values: tuple[bytes, ...]) -> re.Pattern[str]:
    pairs = zip(names, values, strict=True)
    own = (os.fsdecode(value).strip() for name, value in pairs if _is_secret(name, value))
    return re.compile("|".join([*map(re.escape, sorted(own, key=len, reverse=True)), _SHAPES]))


def _is_secret(name: bytes, value: bytes) -> bool:
    """A path only leads to one; and a plain word is what people give a server that wants none."""
    is_word = value.isalpha() and len(value) < 2 * _SHORTEST and value.islower()
    is_long = len(value.strip()) >= _SHORTEST and not (is_word or value.startswith(b"/"))
    return is_long and is_credential_name(os.fsdecode(name))
