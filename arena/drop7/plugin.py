"""Drop7's entry point."""

from __future__ import annotations

from typing import TYPE_CHECKING

import arena
from arena.drop7.d7p import d7p
from arena.drop7.game import drop7

if TYPE_CHECKING:
    import click


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"drop7": drop7}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"d7p": d7p}


@arena.hookimpl
def arena_commands() -> list[click.Command]:
    from arena.drop7.commands import group  # A worker needs no commands, and so no click.

    return [group]
