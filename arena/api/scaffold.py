"""Writes something to start from: a bot, or a plugin's package."""

from __future__ import annotations

import keyword
import re
from importlib import resources
from pathlib import Path
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena.errors import InputError
from arena.plugin.registry import Registry


def new_bot(file: Path) -> None:
    starter = resources.files("arena.api") / "templates" / "bots" / f"bot{file.suffix.lower()}.txt"
    if not starter.is_file():
        raise InputError(f"There is no starter for {file.name}. End its name in .py, .c or .js.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as written:
            written.write(starter.read_bytes())
        file.chmod(0o644 if file.suffix.lower() == ".c" else 0o755)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Name a new file.") from None


def new_plugin(folder: Path, kind: Literal["policy", "game"] = "policy") -> str:
    """Returns the name of the plugin and its policy or game, which comes from the folder's."""
    name = (
        re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_").removeprefix("arena_")
    )
    if not name.isidentifier() or keyword.iskeyword(name):
        raise InputError(
            f"Cannot name a plugin after {folder}. Start the folder's name with a letter."
        )
    if folder.exists() and (
        not folder.is_dir() or any(each.name != ".git" for each in folder.iterdir())
    ):
        raise InputError(f"{folder} exists and is not empty. Name a new folder.")
    if Registry().claims(kind, name):
        raise InputError(
            f"A {kind} called {name} is installed already. Name the folder differently."
        )
    module = f"arena_{name}"
    files = {
        "pyproject.toml": "pyproject.toml",
        f"{kind}/README.md": "README.md",
        "gitignore": ".gitignore",
        f"{kind}/plugin.py": f"{module}/__init__.py",
        f"{kind}/test.py": f"tests/test_{name}.py",
    }
    # These are source files and not HTML, and the name is an identifier.
    templates = Environment(
        loader=PackageLoader("arena.api"), undefined=StrictUndefined, keep_trailing_newline=True
    )
    try:
        for template, path in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            text = templates.get_template(f"{template}.jinja").render(name=name, module=module)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}.") from None
    return name
