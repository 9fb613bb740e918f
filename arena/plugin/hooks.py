"""The hooks. Each returns names mapped to factories, or to specs that the names are short for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

GROUP = "arena"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)

Factories = Mapping[str, Callable[..., object] | str]


@hookspec
def arena_games() -> Factories:
    """Factories of games."""
    raise NotImplementedError


@hookspec
def arena_policies() -> Factories:
    """Factories of policies."""
    raise NotImplementedError


@hookspec
def arena_evaluators() -> Factories:
    """Factories of evaluators."""
    raise NotImplementedError


@hookspec
def arena_objectives() -> Factories:
    """Factories of objectives."""
    raise NotImplementedError


@hookspec
def arena_exporters() -> Factories:
    """Factories of leaderboard exporters."""
    raise NotImplementedError


@hookspec
def arena_commands() -> Iterable[click.Command]:
    """Commands to add under `arena`, each by its own name."""
    raise NotImplementedError
