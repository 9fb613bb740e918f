"""The short spellings of a spec: `NAME:TEXT`, and the path of a Python file."""

from __future__ import annotations

import re
from pathlib import PurePath

_NAME_AND_TEXT = re.compile(r"\s*([^\W\d][\w.-]*):(.+)", re.DOTALL)
# An opening parenthesis straight after the first word starts the parameters of an ordinary spec.
_PYTHON_FILE = re.compile(r"(?![\w.-]+\s*\()(.+\.py)(?::[\w.]*)?")


def name_and_text(spec: str) -> tuple[str, str] | None:
    """`uci:./engine` gives the component `uci`, and the text of its first parameter."""
    found = _NAME_AND_TEXT.fullmatch(spec)
    return (found[1], found[2].strip()) if found and not found[1].endswith(".py") else None


def python_file(spec: str) -> PurePath | None:
    """The file of `bots/a.py` or `bots/a.py:Bot`."""
    found = _PYTHON_FILE.fullmatch(spec.strip())
    return PurePath(found[1]) if found and not name_and_text(spec) else None
