"""Gymnasium environments as Arena games. Gymnasium itself loads only when one is played."""

from importlib import metadata
from pathlib import Path
from typing import Any

import arena

_INSTALLED = metadata.version("gymnasium")


# It declares no revision: none could vouch for environments that others wrote.
def _gymnasium(
    id: str,
    args: dict[str, Any] | None = None,
    sources: list[Path] | None = None,
    reuse: bool = False,
    version: str = _INSTALLED,
) -> arena.Game:
    """A Gymnasium environment. The score is the return, and truncation counts as the cap.

    id: a registered id such as "CartPole-v1", or "module:Id" to import a module first.
    args: keyword arguments for gymnasium.make.
    sources: your own environment's Python files or packages, to import and fingerprint.
    reuse: play many episodes in one instance, for one that is slow to make and whose reset()
        leaves nothing behind.
    version: Gymnasium's, so that the fingerprint covers it. Leave it out.
    """
    if version != _INSTALLED:
        raise arena.InputError(
            f"it needs Gymnasium {version}, but {_INSTALLED} is installed. "
            f"Run: arena install gymnasium=={version}"
        )
    from arena_gymnasium.game import Game
    from arena_gymnasium.loading import maker

    return Game(maker(id, args or {}, sources or []), reuse)


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"gymnasium": _gymnasium}
