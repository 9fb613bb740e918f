"""What everybody may know about a game."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyspiel

from arena_openspiel.loading import draws_for_itself, hides_more_than_it_says, load

FIELDS = (
    "observation_string",
    "observation_tensor",
    "information_state_string",
    "information_state_tensor",
)


class Rules:
    """`seat.rules`. Its `game` is the `pyspiel.Game`, which holds nothing of the seed."""

    def __init__(self, text: str, scoring: str | None) -> None:
        self.text, self.game = text, load(text)
        self.asked = scoring
        kind, kinds = self.game.get_type(), pyspiel.GameType
        self.seats: int = self.game.num_players()
        self.takes_turns: bool = kind.dynamics == kinds.Dynamics.SEQUENTIAL
        self.lists_chance = not draws_for_itself(self.game)  # or else a state holds the future
        self.perfect_information: bool = not (
            kind.information == kinds.Information.IMPERFECT_INFORMATION
            or not self.lists_chance
            or hides_more_than_it_says(text)
        )
        self.fields = [field for field in FIELDS if getattr(kind, f"provides_{field}")]
        wins_or_loses = (
            self.seats == 2
            and kind.utility == kinds.Utility.ZERO_SUM
            and (self.game.min_utility(), self.game.max_utility()) == (-1, 1)
        )
        self.scoring = scoring or ("outcome" if wins_or_loses else "points")

    def __reduce__(self) -> tuple[Any, ...]:
        return rules_of, (self.text, self.asked)

    def scores(self, returns: Sequence[float]) -> Sequence[float]:
        if self.scoring == "points":
            return returns
        if self.asked is None:
            # A return that is no win, draw or loss after all is then refused, and never rounded.
            return (returns[0] + 1) / 2, (returns[1] + 1) / 2
        best = max(returns)
        share = 1.0 if returns.count(best) == 1 else 0.5
        return [share if each == best else 0.0 for each in returns]


@cache
def rules_of(text: str, scoring: str | None) -> Rules:
    """They come to a policy's process with every move."""
    return Rules(text, scoring)
