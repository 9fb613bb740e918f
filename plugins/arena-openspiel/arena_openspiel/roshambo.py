"""The bots of the international RoShamBo competitions."""

import ctypes
from typing import Any

import pyspiel

import arena
from arena_openspiel.loading import nearest
from arena_openspiel.player import Player, whole_state

_srandom = ctypes.CDLL(None).srandom
_THROWS = 1000  # the length of a match in the competitions, which sizes the bots' tables


class Roshambo(Player):
    """All the bots draw from C's one `random()`, so each call gets a seed from its own seat."""

    trained_on = ()

    def __init__(self, name: str) -> None:
        names = {each.lower(): each for each in pyspiel.roshambo_bot_names()}
        if name.lower() not in names:
            hint = nearest(name, names.values())
            raise arena.InputError(f"OpenSpiel has no RoShamBo bot {name!r}. {hint}")
        self._name = names[name.lower()]

    def check_game(self, game: Any, observation: Any) -> None:
        parameters = game.rules.game.get_parameters()
        if (
            parameters.get("stage_game", {}).get("name") != "matrix_rps"
            or game.rules.game.max_game_length() > _THROWS
            or whole_state(observation).history()
        ):
            raise arena.InputError(
                f"it plays up to {_THROWS:,} throws of rock-paper-scissors, from the first. "
                "Give --game roshambo"
            )

    def reset(self, seat: arena.Seat) -> None:
        super().reset(seat)
        _srandom(self.new_seed())
        # A bot's own restart leaves most of what it has learned.
        self._bot = pyspiel.make_roshambo_bot(seat.index, self._name, _THROWS)

    def act(self, observation: Any, budget: arena.Budget) -> Any:
        _srandom(self.new_seed())
        return self._bot.step(whole_state(observation))
