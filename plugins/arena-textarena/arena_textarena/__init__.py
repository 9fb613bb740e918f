"""TextArena's games as Arena games. TextArena itself loads only when one is played."""

from importlib import metadata
from typing import Any

import arena

_INSTALLED = metadata.version("textarena")


# It declares no revision: none could vouch for games that others wrote.
def _textarena(
    id: str, seats: int | None = None, args: dict[str, Any] | None = None, version: str = _INSTALLED
) -> arena.Game:
    """A game of TextArena, whose actions are free text.

    id: a registered id, such as "KuhnPoker-v0".
    seats: the number of players. By default it is the fewest that the game takes.
    args: keyword arguments for textarena.make.
    version: TextArena's, so that the fingerprint covers it. Leave it out.
    """
    if version != _INSTALLED:
        raise arena.InputError(
            f"it needs TextArena {version}, but {_INSTALLED} is installed. "
            f"Run: arena install textarena=={version}"
        )
    from arena_textarena.game import Game

    return Game(id, seats, args or {})


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"textarena": _textarena}
