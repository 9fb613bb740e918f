"""What is installed, and changing that."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from arena.errors import InputError, suggest
from arena.events import Caution
from arena.plugin.names import fold
from arena.plugin.registry import PLURALS, Registry, clash
from arena.report.document import Block, Grid, Line
from arena.report.progress import ProgressDisplay
from arena.report.results import Printable
from arena.specs.sources import is_file

DISTRIBUTION = "probe-arena"


class PluginLine(Struct, frozen=True):
    name: str
    distribution: str
    version: str
    error: str | None
    supplies: dict[str, list[str]]


class PluginList(Struct, Printable, frozen=True):
    plugins: list[PluginLine]
    clashes: list[str]

    def _blocks(self) -> Iterator[Block]:
        rows = [
            [
                each.name,
                f"{each.distribution} {each.version}",
                "failed" if each.error else "ok",
                each.error
                or "; ".join(
                    f"{kind}: {', '.join(names)}" for kind, names in each.supplies.items()
                ),
            ]
            for each in self.plugins
        ]
        yield Grid(["plugin", "distribution", "status", "supplies"], rows, "llll")
        yield from (Line(each, "warning") for each in self.clashes)


def plugins() -> PluginList:
    registry = Registry()
    lines = []
    for plugin in registry.plugins:
        supplies = {PLURALS[kind]: list(names) for kind, names in plugin.factories.items()}
        supplies["commands"] = [command.name for command in plugin.commands]
        supplies = {kind: names for kind, names in supplies.items() if names}
        lines.append(
            PluginLine(plugin.name, plugin.distribution, plugin.version, plugin.error, supplies)
        )
    claims = (
        registry.claims(kind, each.name) for kind in PLURALS for each in registry.components(kind)
    )
    return PluginList(lines, list(dict.fromkeys(clash(each) for each in claims if len(each) > 1)))


def install(packages: Sequence[str], editable: Sequence[str], upgrade: bool) -> None:
    if not (packages or editable):
        raise InputError("Name a package, a folder or a URL to install.")
    options = [*(["--upgrade"] if upgrade else []), *(f"--editable={each}" for each in editable)]
    # A bare word that names a folder here means that folder, and not a stranger's package.
    words = [f"./{each}" if _is_project(each) and "/" not in each else each for each in packages]
    _installer("install", [*options, *(["--", *words] if words else [])])
    if is_file(Path(sys.prefix, "uv-receipt.toml")):
        kept = [*(f"--with-editable={it}" for it in editable), *(f"--with={it}" for it in words)]
        ProgressDisplay()(
            Caution(
                "uv manages this install, and `uv tool upgrade` removes plugins that it was not"
                " told of. To keep these, add to the `uv tool install` that made it:"
                f" {shlex.join(kept)}"
            )
        )


def uninstall(names: Sequence[str]) -> list[str]:
    """Takes the names of plugins or of their distributions, and returns the distributions."""
    installed = {
        fold(name): each.distribution
        for each in Registry().plugins
        for name in (each.name, each.distribution)
    }
    removable = {name: each for name, each in installed.items() if fold(each) != fold(DISTRIBUTION)}
    for name in names:
        if fold(name) not in removable:
            if fold(name) in installed:
                raise InputError(
                    f"{name} is part of Arena itself. Remove Arena with the tool that installed it."
                )
            raise InputError(
                f"No plugin {name!r} is installed. {suggest(name, set(removable.values()))}"
            )
    distributions = sorted({removable[fold(name)] for name in names})
    _installer("uninstall", distributions)
    return distributions


def _is_project(text: str) -> bool:
    return any(is_file(Path(text, name)) for name in ("pyproject.toml", "setup.py"))


def _installer(verb: str, arguments: list[str]) -> None:
    """Work on Arena's own environment. One that uv made has no pip."""
    pip = [sys.executable, "-m", "pip", verb, *(["--yes"] if verb == "uninstall" else [])]
    if find_spec("pip"):
        command = pip
    elif uv := shutil.which("uv"):
        command = [uv, "pip", verb, "--python", sys.executable]
    elif subprocess.run([sys.executable, "-m", "ensurepip"], capture_output=True).returncode == 0:
        command = pip
    else:
        raise InputError(
            "Arena's environment has no pip, and uv is not on the PATH. Install either."
        )
    if subprocess.run([*command, *arguments], stdout=2).returncode:
        raise InputError(f"Could not {verb}. The installer's message is above.")
