"""Samples each game's action with that game's own generator.

Stable-Baselines3 draws for a whole batch from PyTorch's global one, by which a game would depend on
its neighbours. So the model predicts its likeliest actions, and leaves its distribution to be read.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.distributions import SquashedDiagGaussianDistribution

import arena
from arena_gymnasium.sb3.files import Model

Generators = Mapping[int, np.random.Generator]  # by row, for those in play


def sampled(model: Model, likeliest: Any, generators: Generators) -> Any:
    network = model.network
    head = getattr(getattr(network, "actor", network), "action_dist", None)
    if head is None:
        return _explored(model, likeliest, generators)
    distribution = getattr(head, "distributions", None) or head.distribution
    if isinstance(distribution, torch.distributions.Normal):
        return _continuous(network, head, generators).reshape(likeliest.shape)
    parts = distribution if isinstance(distribution, list) else [distribution]
    return np.stack([_discrete(part, generators) for part in parts], 1).reshape(likeliest.shape)


def _explored(model: Model, actions: Any, generators: Generators) -> Any:
    """Epsilon-greedy, for a Q-learner. Any other model without a distribution has a rate of 0."""
    for row, generator in generators.items():
        if generator.random() < model.exploration_rate:
            actions[row] = generator.integers(model.network.action_space.n)
    return actions


def _continuous(network: Any, head: Any, generators: Generators) -> Any:
    mean, deviation = _array(head.distribution.mean), _array(head.distribution.stddev)
    actions = mean + deviation * _noise("standard_normal", mean.shape, generators)
    if isinstance(head, SquashedDiagGaussianDistribution) or getattr(head, "bijector", None):
        actions = np.tanh(actions)
    space = network.action_space
    actions = actions.reshape(-1, *space.shape)
    if network.squash_output:
        actions = network.unscale_action(actions)
    return actions.clip(space.low, space.high).astype(space.dtype)


def _discrete(distribution: Any, generators: Generators) -> Any:
    if isinstance(distribution, torch.distributions.Bernoulli):
        chances = _array(distribution.probs)
        return _noise("random", chances.shape, generators) < chances
    if isinstance(distribution, torch.distributions.Categorical):
        # The largest of the logits plus Gumbel noise is a sample of their softmax.
        logits = _array(distribution.logits)
        return (logits + _noise("gumbel", logits.shape, generators)).argmax(1)
    raise arena.InputError(
        f"it cannot sample from a {type(distribution).__name__}. Leave out deterministic=false"
    )


def _noise(kind: str, shape: tuple[int, ...], generators: Generators) -> Any:
    noise = np.zeros(shape)
    for row, generator in generators.items():
        noise[row] = getattr(generator, kind)(size=shape[1:])
    return noise


def _array(tensor: Any) -> Any:
    return tensor.detach().cpu().numpy()
