"""OpenSpiel's games and players in Arena. OpenSpiel itself loads only when one is used.

A revision vouches for this plugin's part of the play, and `version` for OpenSpiel's.
"""

from __future__ import annotations

from importlib import metadata
from typing import Annotated, Any, Literal

from msgspec import Meta

import arena

_INSTALLED = metadata.version("open_spiel")

Count = Annotated[int, Meta(ge=1, le=10**9)]
Constant = Annotated[float, Meta(ge=0, le=1e9)]


@arena.revision(1)
def _openspiel(
    game: str,
    scoring: Literal["points", "outcome"] | None = None,
    plies: Annotated[int, Meta(ge=0, le=1000)] = 0,
    version: str = _INSTALLED,
) -> arena.Game:
    """A game of OpenSpiel's. A seat's score is its return.

    game: a game string, such as "kuhn_poker" or "go(board_size=9)".
    scoring: by default "outcome" if two seats win, draw or lose, and otherwise "points".
    plies: how many opening moves to draw from the seed, so that deterministic policies vary.
    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.game import Game

    return Game(game, scoring, plies)


@arena.revision(1)
def _roshambo(name: str, version: str = _INSTALLED) -> arena.Policy:
    """OpenSpiel: one of the 43 bots of the RoShamBo competitions, such as "greenberg".

    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.roshambo import Roshambo

    return Roshambo(name)


@arena.revision(1)
def _mcts(
    simulations: Count | None = None,
    uct_c: Constant = 2.0,
    rollouts: Count = 1,
    solve: bool = True,
    version: str = _INSTALLED,
) -> arena.Policy:
    """OpenSpiel: its C++ MCTS bot. It searches the whole state, and its work is simulations.

    simulations: the most for a move; otherwise as many as the budget allows, or 1,000.
    uct_c: UCT's constant, in the units of the game's returns.
    rollouts: random games for each simulation.
    solve: back up results that are certain.
    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.searches import Mcts

    return Mcts(simulations, uct_c, rollouts, solve)


@arena.revision(1)
def _ismcts(
    simulations: Count | None = None,
    uct_c: Constant = 2.0,
    rollouts: Count = 1,
    version: str = _INSTALLED,
) -> arena.Policy:
    """OpenSpiel: its C++ IS-MCTS bot, which searches deals that fit what its seat knows.

    simulations: the most for a move; otherwise as many as the budget allows, or 1,000.
    uct_c: UCT's constant, in the units of the game's returns.
    rollouts: random games for each simulation.
    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.searches import Ismcts

    return Ismcts(simulations, uct_c, rollouts)


@arena.revision(1)
def _bot(
    target: arena.Target, args: dict[str, Any] | None = None, version: str = _INSTALLED
) -> arena.Policy:
    """OpenSpiel: your own pyspiel.Bot, made anew for each game. It is handed the whole state.

    target: a class or function, called with those of game, player_id, seed and rng that it takes.
    args: further keyword arguments for it.
    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.users import UsersBot

    return UsersBot(target.load(), args or {})


@arena.revision(1)
def _policy(
    target: arena.Target,
    args: dict[str, Any] | None = None,
    whole_state: bool = False,
    version: str = _INSTALLED,
) -> arena.Policy:
    """OpenSpiel: your own policy.Policy or pyspiel.Policy, such as a CFR average policy.

    target: the policy, or a class or function that makes it, called with game if it takes that.
    args: further keyword arguments for it.
    whole_state: hand it the real state, and not only what its seat knows.
    version: OpenSpiel's, so that the fingerprint covers it. Leave it out.
    """
    _require(version)
    from arena_openspiel.users import UsersPolicy

    return UsersPolicy(target.load(), args or {}, whole_state)


def _require(version: str) -> None:
    if version != _INSTALLED:
        raise arena.InputError(
            f"it needs OpenSpiel {version}, but {_INSTALLED} is installed. "
            f"Run: arena install open_spiel=={version}"
        )


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {
        "openspiel": _openspiel,
        "roshambo": 'openspiel(game="repeated_game(stage_game=matrix_rps(),num_repetitions=1000)")',
    }


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "roshambo": _roshambo,
        "openspiel_mcts": _mcts,
        "openspiel_ismcts": _ismcts,
        "openspiel_bot": _bot,
        "openspiel_policy": _policy,
    }
