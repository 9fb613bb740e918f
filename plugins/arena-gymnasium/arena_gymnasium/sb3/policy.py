"""A saved model as a policy that plays a batch of games at once."""

import inspect
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import StackedObservations

import arena
from arena_gymnasium.actions import Space
from arena_gymnasium.sb3.files import Model
from arena_gymnasium.sb3.sampling import sampled


class Policy:
    game = "gymnasium"

    def __init__(
        self, model: Model, deterministic: bool, batch_size: int, frames: int | None
    ) -> None:
        self._model, self._samples = model, not deterministic
        self.batch_size = batch_size
        network, normalizer = model.network, model.normalizer
        self._needs_mask = "action_masks" in inspect.signature(network.predict).parameters
        self._generators: dict[int, np.random.Generator] = {}
        self._memory: tuple[Any, ...] | None = None  # an LSTM's hidden and cell states
        if shape := getattr(network, "lstm_hidden_state_shape", None):
            layers, _, width = shape
            self._memory = tuple(np.zeros((2, layers, batch_size, width), np.float32))
        self._frames = frames or (model.zoo_run.frame_stack if model.zoo_run else 1)
        self._stack: Any = None
        # Statistics of whole stacks were taken outside the stacking, and others inside it.
        self._stacks_first = normalizer and _fits(
            normalizer.observation_space, network.observation_space
        )
        if normalizer and not (
            self._stacks_first
            or _fits(self._stacked(normalizer.observation_space), network.observation_space)
        ):
            raise arena.InputError(
                f"its VecNormalize statistics are of {normalizer.observation_space}, but the model"
                f' observes {network.observation_space}. Name its own with normalize="...".'
            )

    def check_game(self, game: Any, observation: Any) -> None:
        network = self._model.network
        if self._model.zoo_run:
            self._model.zoo_run.check_game(game)
        for what, given, trained in (
            ("observations", self._stacked(game.observation_space), network.observation_space),
            ("actions", game.action_space, network.action_space),
        ):
            if not (_fits(given, trained) if what == "observations" else _same(given, trained)):
                raise ValueError(
                    f"the model's {what} are {trained}, but the game's are {given}. Give the"
                    " environment that it was trained on, with the same wrappers=[...]. For"
                    " VecFrameStack, give the model frame_stack=N."
                )
        if self._needs_mask and "action_mask" not in game.extras:
            raise ValueError(
                'the model was trained with action masks. Add extras=["action_mask"] to the game.'
            )

    def reset(self, seat: arena.Seat) -> None:
        if self._samples:
            self._generators[seat.row] = np.random.default_rng(seat.stream)
        # Cleared here and not by `episode_start`, which changes the arithmetic of every row.
        for state in self._memory or ():
            state[:, seat.row] = 0
        if self._frames > 1:
            space = seat.rules.observation_space
            self._stack = self._stack or StackedObservations(self.batch_size, self._frames, space)
            parts = getattr(self._stack, "sub_stacked_observations", {"": self._stack})
            for part in parts.values():
                part.stacked_obs[seat.row] = 0

    def act_batch(self, observations: Any, budget: arena.Budget) -> Any:
        model = self._model
        masks = {"action_masks": observations["action_mask"]} if self._needs_mask else {}
        if hasattr(observations, "has_extras"):
            observations = observations["observation"]
        steps = [model.normalizer and model.normalizer.normalize_obs, self._stack and self._push]
        for step in filter(None, reversed(steps) if self._stacks_first else steps):
            observations = step(observations)
        actions, self._memory = model.network.predict(
            observations, self._memory, deterministic=True, **masks
        )
        if self._samples:
            return sampled(
                model, actions, {row: self._generators[row] for row in budget.active_rows}
            )
        return actions

    def _push(self, observations: Any) -> Any:
        rows = self.batch_size
        return self._stack.update(observations, np.zeros(rows, bool), [{}] * rows)[0]

    def _stacked(self, space: Any) -> Any:
        if self._frames == 1 or not isinstance(space, spaces.Box | spaces.Dict):
            return space
        return StackedObservations(1, self._frames, space).stacked_observation_space


def _same(given: Space, trained: Space) -> bool:
    """A model scales and clips its actions to its own bounds."""
    if isinstance(given, spaces.Box) and isinstance(trained, spaces.Box):
        ends = np.array([given.low, given.high]), np.array([trained.low, trained.high])
        return given.shape == trained.shape and np.allclose(*ends)
    return given == trained


def _fits(given: Space, trained: Space) -> bool:
    """Bounds may differ, and an image may have its channels last, as `predict` allows."""
    if isinstance(given, spaces.Dict) and isinstance(trained, spaces.Dict):
        same_keys = set(given.keys()) == set(trained.keys())
        return same_keys and all(_fits(given[key], part) for key, part in trained.items())
    if isinstance(given, spaces.Box) and isinstance(trained, spaces.Box):
        channels_first = (*given.shape[-1:], *given.shape[:-1])
        is_image = is_image_space(given) or is_image_space(trained)
        return given.shape == trained.shape or (is_image and channels_first == trained.shape)
    return given == trained
