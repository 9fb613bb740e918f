import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_DB", str(tmp_path / "arena.db"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def cli():
    def run(*words):
        command = [sys.executable, "-m", "arena", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True)

    return run


@pytest.fixture
def standin_command():
    return shlex.join([sys.executable, str(Path(__file__).with_name("standin.py"))])


@pytest.fixture
def uci():
    """The spec of a command."""

    def spec(command, **parameters):
        arguments = {"command": str(command), **parameters}.items()
        listed = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments)
        return f"uci({', '.join(listed)})"

    return spec


@pytest.fixture
def standin(uci, standin_command):
    return lambda flags="", **parameters: uci(f"{standin_command} {flags}", **parameters)


@pytest.fixture
def stockfish():
    path = shutil.which("stockfish", path=f"{os.environ.get('PATH', '')}:/usr/games")
    if path is None:
        pytest.skip("Stockfish is neither on PATH nor in /usr/games")
    return path


@pytest.fixture
def script(tmp_path):
    def write(name, body):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write


@pytest.fixture
def match():
    """A small, short match, unless the arguments say otherwise."""

    def play(candidate, baseline="random", **arguments):
        small = {"workers": 1, "max_moves": 6, "seeds": range(2)}
        return arena.match(candidate, baseline, **small | arguments)

    return play


@pytest.fixture
def book(tmp_path):
    """The spec of the game with a book of this content."""

    def write(content, parameters="", name="book"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return f'chess(book="{name}"{parameters})'

    return write


@pytest.fixture
def mates_in_one():
    """A book of 24 positions, in each of which White has a back-rank mate."""
    rooks = ("R7", "1R6", "2R5", "3R4")
    kings = ("K7", "1K6", "2K5", "3K4", "4K3", "5K2")
    return "".join(f"7k/6pp/8/8/8/8/{rook}/{king} w - -\n" for rook in rooks for king in kings)


@pytest.fixture
def pair(standin):
    return lambda one="", other="": (standin(one, depth=1), standin(f"--salt b {other}", depth=1))
