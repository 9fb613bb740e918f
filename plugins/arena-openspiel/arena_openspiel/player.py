"""What all of OpenSpiel's players have in common as policies."""

from typing import Any

import arena
from arena_openspiel.rules import Rules


class Player:
    game = "openspiel"

    def reset(self, seat: arena.Seat) -> None:
        self.seat = seat
        self.rules: Rules = seat.rules

    def new_seed(self) -> int:
        """From the seat's stream, and small enough for a C int."""
        return self.seat.random.getrandbits(31)


def whole_state(view: Any) -> Any:
    """The referee's own state, for this plugin's players to read."""
    return view._state()
