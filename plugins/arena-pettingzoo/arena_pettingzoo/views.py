"""What a policy sees."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arena_gymnasium.actions import Space, allowed, for_sampling

import arena


@dataclass(frozen=True)
class Rules:
    """`seat.rules`: the agents in the order of their seats, and copies of their spaces."""

    agents: tuple[Any, ...]
    action_spaces: tuple[Space, ...]
    observation_spaces: tuple[Space, ...]


@dataclass(frozen=True)
class View:
    """One agent's turn."""

    agent: Any
    observation: Any  # a copy of what the environment gave
    action_mask: Any  # None if it gave none
    legal: tuple[int, ...] | None  # None unless the actions are Discrete
    _space: Space = field(repr=False)

    @classmethod
    def of(cls, agent: Any, observation: Any, info: Any, space: Space) -> "View":
        # Many environments return their own state, and many policies normalise in place.
        mask = copy.deepcopy(mask_of(observation, info))
        return cls(agent, copy.deepcopy(observation), mask, allowed(space, mask), space)

    def describe(self) -> str:
        return grid_text(self.agent, self.observation) or arena.describe(
            _unmasked(self.observation)
        )

    def random_action(self, seed: int) -> Any:
        self._space.seed(seed)
        return self._space.sample(for_sampling(self._space, self.action_mask))


def mask_of(observation: Any, info: Any) -> Any:
    """PettingZoo allows a mask in either."""
    for each in (observation, info):
        if isinstance(each, Mapping) and "action_mask" in each:
            return each["action_mask"]
    return None


def grid_text(agent: Any, observation: Any) -> str | None:
    """Of a board of two planes."""
    seen = _unmasked(observation)
    shape: tuple[int, ...] = getattr(seen, "shape", ())
    if len(shape) != 3 or max(shape[:2]) > 19 or shape[2] != 2:
        return None
    rows = (" ".join("x" if x else "o" if o else "." for x, o in row) for row in seen)
    return "\n".join([f"x is {agent}, and o is its opponent", *rows])


def _unmasked(observation: Any) -> Any:
    return (
        observation.get("observation", observation)
        if isinstance(observation, Mapping)
        else observation
    )
