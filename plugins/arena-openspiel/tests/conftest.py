import textwrap
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_DB", str(tmp_path / "arena.db"))


@pytest.fixture
def write():
    return lambda name, text: Path(name).write_text(textwrap.dedent(text))
