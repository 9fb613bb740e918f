"""PettingZoo environments as Arena games. PettingZoo itself loads only when one is played."""

from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import arena

_INSTALLED = metadata.version("pettingzoo")


# It declares no revision: none could vouch for environments that others wrote.
def _pettingzoo(
    id: str,
    args: dict[str, Any] | None = None,
    sources: list[Path] | None = None,
    api: Literal["aec", "parallel"] | None = None,
    scoring: Literal["points", "outcome"] | None = None,
    score_range: list[float] | None = None,
    reuse: bool = False,
    version: str = _INSTALLED,
) -> arena.Game:
    """A PettingZoo environment. Each possible agent is a seat, and its score is its return.

    id: a registered id such as "classic/connect_four_v3", or "module:id" to import a module first.
    args: keyword arguments for pettingzoo.make.
    sources: your own environment's Python files or packages, to import and fingerprint.
    api: by default "parallel" if the environment has that form, and otherwise "aec".
    scoring: "outcome" if the highest return wins. It is the default for the classic board games.
    score_range: the lowest and the highest return, if you know them.
    reuse: play many episodes in one instance. It is only safe if reset() clears all state.
    version: PettingZoo's, so that the fingerprint covers it. Leave it out.
    """
    if version != _INSTALLED:
        raise arena.InputError(
            f"it needs PettingZoo {version}, but {_INSTALLED} is installed. "
            f"Run: arena install pettingzoo=={version}"
        )
    from arena_pettingzoo.game import Game
    from arena_pettingzoo.loading import Maker

    return Game(Maker(id, args or {}, sources or [], api), scoring, score_range, reuse)


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"pettingzoo": _pettingzoo}
