"""Drop7's entry point."""

import arena
from arena.drop7.game import drop7


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"drop7": drop7}
