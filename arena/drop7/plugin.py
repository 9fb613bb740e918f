"""Drop7's entry point."""

import click

import arena
from arena.drop7.commands import group
from arena.drop7.d7p import d7p
from arena.drop7.game import drop7


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"drop7": drop7}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"d7p": d7p}


@arena.hookimpl
def arena_commands() -> list[click.Command]:
    return [group]
