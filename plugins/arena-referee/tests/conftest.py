import json
import shlex
import sys
from pathlib import Path

import pytest

import arena


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)


@pytest.fixture
def referee():
    """Writes a referee in Python, and gives its spec."""

    def write(source, arguments="", parameters=""):
        Path("referee.py").write_text(f"import json, os, subprocess, sys\n{source}")
        command = json.dumps(f"{shlex.quote(sys.executable)} -S referee.py {arguments}")
        return f"referee(command={command}, {parameters})"

    return write


@pytest.fixture
def printing(referee):
    """A new episode of a referee that prints the given text, or value as JSON."""

    def start(output, parameters=""):
        text = output if isinstance(output, str) else json.dumps(output)
        return arena.load("game", referee(f"print({text!r})", "", parameters)).start(0)

    return start
