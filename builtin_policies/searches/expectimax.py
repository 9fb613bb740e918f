"""The policy `expectimax`: a search, held to its budget."""

from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Literal

import arena
from arena.drop7 import Position, Rules
from builtin_policies.searches.cautions import leaf_warnings
from builtin_policies.searches.limits import allowed_work, thinking_seconds
from builtin_policies.searches.payoff import Payoff
from builtin_policies.searches.risk import Critical, Safety, is_critical
from builtin_policies.searches.search import ALL_COLUMNS, Decision, Objective, Search

Reward = Literal["points", "moves"]
Layer = Literal["root", "last"]


def payoff_of(reward: Reward, death: float | None) -> Payoff:
    if reward == "moves":
        return Payoff(0.0, 1.0, 0.0 if death is None else death)
    return Payoff(1.0, 0.0, -1_000_000.0 if death is None else death)


@dataclass
class Attitude:
    """An objective, the layer where it replaces the mean, and the positions where it does."""

    objective: Objective
    layer: Layer
    critical: Critical | None

    def apply(self, search: Search, position: Position) -> None:
        applies = self.critical is None or is_critical(position, self.critical)
        objective = self.objective if applies else None
        if self.layer == "root":
            search.root_objective = objective
        else:
            search.last_objective = objective


class Expectimax:
    game = "drop7"
    metered = True
    trained_on = ()

    def __init__(
        self,
        search: Search,
        reward: Reward,
        max_work: int,
        attitude: Attitude | None,
        safety: Safety | None,
    ) -> None:
        self._search = search
        self._reward = reward
        self._max_work = max_work
        self._attitude = attitude
        self._safety = safety

    @cached_property
    def warnings(self) -> list[str]:
        return leaf_warnings(self._search.leaf, self._reward)

    def reset(self, seat: arena.Seat) -> None:
        self._search.rise_bonus = (seat.rules or Rules()).rise_bonus

    def act(self, observation: Position, budget: arena.Budget) -> int:
        return self.decide(observation, budget).column

    def decide(self, position: Position, budget: arena.Budget) -> Decision:
        work, seconds = allowed_work(budget, self._max_work), thinking_seconds(budget)
        columns, screening = ALL_COLUMNS, 0
        if self._safety:
            started = perf_counter()
            columns, screening = self._safety.screen(position, work // 2, seconds and seconds / 2)
            seconds = seconds and seconds - (perf_counter() - started)
        if self._attitude:
            self._attitude.apply(self._search, position)
        decision = self._search.decide(position, work - screening, seconds, columns)
        decision.work += screening
        budget.spend(decision.work)
        return decision
