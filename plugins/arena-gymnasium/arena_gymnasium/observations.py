"""What a policy sees besides the observation, and many observations as one batch."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array

import arena
from arena_gymnasium.actions import Space, allowed
from arena_gymnasium.loading import Env

_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


class WithExtras(dict[str, Any]):
    """The observation under "observation", and each extra under its name."""

    has_extras = True  # tells it from an observation of a Dict space
    legal: tuple[int, ...] | None = None  # what the mask of a Discrete space leaves


def with_extras(
    extras: Sequence[str], env: Env, observation: Any, reward: float, info: dict[str, Any]
) -> WithExtras:
    seen = WithExtras(observation=observation)
    if "reward" in extras:
        seen["reward"] = reward
    if "info" in extras:
        seen["info"] = copy.deepcopy(info)
    if "action_mask" in extras:
        seen["action_mask"] = _mask(env, info)
        seen.legal = allowed(env.action_space, seen["action_mask"]) or None
    return seen


def _mask(env: Env, info: dict[str, Any]) -> Any:
    """Gymnasium's environments put it in `info`; those written for sb3-contrib have a method."""
    if "action_mask" in info:
        mask = info["action_mask"]
    elif env.has_wrapper_attr("action_masks"):
        mask = env.get_wrapper_attr("action_masks")()
    else:
        raise arena.InputError(
            'the environment has neither info["action_mask"] nor a method action_masks(). Give it'
            ' one, or take "action_mask" out of extras.'
        )
    if isinstance(env.action_space, spaces.MultiDiscrete) and isinstance(mask, tuple):
        mask = np.hstack(mask)
    return np.array(mask, bool)


def stacked(space: Space, observations: Sequence[Any]) -> Any:
    """As a vector environment gives them."""
    if isinstance(space, _ARRAYS):  # the same result, in a fraction of the time
        return np.array(observations, space.dtype)
    empty: Any = create_empty_array(space, len(observations))
    return concatenate(space, observations, empty)


def stacked_with_extras(space: Space, observations: Sequence[WithExtras]) -> WithExtras:
    batch = WithExtras()
    for key in observations[0]:
        column = [each[key] for each in observations]
        if key == "observation":
            batch[key] = stacked(space, column)
        else:
            batch[key] = _Infos().stacked(column) if key == "info" else np.array(column)
    return batch


class _Infos(VectorEnv[Any, Any, Any]):
    """Gymnasium offers its way of stacking `info` only to subclasses."""

    def stacked(self, infos: Sequence[dict[str, Any]]) -> dict[str, Any]:
        self.num_envs = len(infos)
        batch: dict[str, Any] = {}
        for row, info in enumerate(infos):
            batch = self._add_info(batch, info, row)
        return batch
