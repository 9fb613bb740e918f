"""The policy `afterstate`: a search for afterstate values, held to its budget."""

from functools import cached_property

import arena
from arena.drop7 import Position, Rules
from arena.drop7.lowlevel.leaf import Leaf
from builtin_policies.searches.cautions import leaf_warnings
from builtin_policies.searches.limits import allowed_work, thinking_seconds
from builtin_policies.searches.lookahead import Lookahead


class Afterstate:
    game = "drop7"
    metered = True
    trained_on = ()

    def __init__(self, search: Lookahead, leaf: Leaf, max_work: int, death: float) -> None:
        self._search = search
        self._leaf = leaf
        self._max_work = max_work
        self._death = death

    @cached_property
    def warnings(self) -> list[str]:
        return leaf_warnings(self._leaf, "points", self._death)

    def reset(self, seat: arena.Seat) -> None:
        self._search.set_rise_bonus((seat.rules or Rules()).rise_bonus)

    def act(self, observation: Position, budget: arena.Budget) -> int:
        work = allowed_work(budget, self._max_work)
        column = self._search.decide(observation, work, thinking_seconds(budget))
        budget.spend(self._search.work)
        return column
