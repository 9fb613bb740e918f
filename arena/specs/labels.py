"""How a spec is shown: as it was typed, tidied, and with no absolute paths."""

from __future__ import annotations

import os
import re
import shlex

from arena.plugin.names import fold
from arena.specs.syntax import Call, Term, parse_spec

_FOLDERS = re.compile(r"^([^/=]*=)?~?/(?:.*/)?(?=[^/])")


def label_of(text: str) -> str:
    return str(_portable(parse_spec(text)))


def _portable(term: Term) -> Term:
    if isinstance(term, Call):
        arguments = {fold(key): _portable(item) for key, item in term.arguments.items()}
        return Call(fold(term.name), arguments)
    if isinstance(term, list):
        return [_portable(item) for item in term]
    if isinstance(term, dict):
        return {key: _portable(item) for key, item in term.items()}
    return _without_folders(term) if isinstance(term, str) else term


def _without_folders(text: str) -> str:
    words = [text]
    if not os.path.exists(text.partition(":")[0]):  # noqa: PTH110 - Path.exists raises on long text
        try:
            words = shlex.split(text)
        except ValueError:
            words = text.split()
    short = [_FOLDERS.sub(r"\1", word) for word in words]
    if short == words:
        return text
    return short[0] if len(short) == 1 else shlex.join(short)
