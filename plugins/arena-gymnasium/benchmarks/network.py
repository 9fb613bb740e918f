"""A 64 × 64 network for Pendulum, as Arena's policy and as the loops that it is measured beside."""

from typing import Any

import torch
from torch import nn

BATCH_SIZE = 32


class Network:
    def __init__(self) -> None:
        torch.manual_seed(0)
        layers = [nn.Linear(3, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 1)]
        self._network = nn.Sequential(*layers, nn.Tanh())

    def torque(self, observations: Any) -> Any:
        with torch.no_grad():
            return 2 * self._network(torch.from_numpy(observations)).numpy()


class Single(Network):
    def act(self, observation: Any, budget: object) -> Any:
        return self.torque(observation)


class Batched(Network):
    batch_size = BATCH_SIZE

    def act_batch(self, observations: Any, budget: object) -> Any:
        return self.torque(observations)
