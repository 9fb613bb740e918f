"""One step of temporal-difference learning on a batch of self-play."""

import math
from functools import partial

import numpy as np

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue.features import ROWS
from builtin_policies.learned.nnue.gradients import KernelGradients, ReferenceGradients, Step
from builtin_policies.learned.nnue.inference import Route, aligned
from builtin_policies.learned.nnue.selfplay import Examples
from builtin_policies.learned.nnue.tensors import LIMIT, Form, quantised
from builtin_policies.learned.nnue.threads import Threads

_HEAD_RATE = 0.06  # as a share of the table's
_MOMENTUM, _MEMORY = 0.9, 0.998  # Adam's β₁ and β₂
_TINY = 1e-25  # keeps the moments of a silent neuron out of the slow, subnormal floats
_FLOOR = 0.02  # a share of the rows' mean square, which keeps a rare row from taking huge steps


class Descent:
    """Floats that learn, and their integers, which play. The heads use Adam, and the table RMSprop
    with one scale a row.
    """

    def __init__(
        self, floats: Tensors, forms: dict[str, Form], route: Route, threads: Threads
    ) -> None:
        self.floats = floats | {"table": aligned(floats["table"])}
        self.play = quantised(floats, forms)
        self.play["table"] = aligned(self.play["table"])
        self._heads = {name: form for name, form in forms.items() if name != "table"}
        self.notes: Tensors = {
            "steps": np.zeros(1, np.int64),
            "square.table": np.zeros(ROWS, np.float32),
            **{
                f"{kind}.{name}": np.zeros_like(floats[name])
                for name in self._heads
                for kind in ("mean", "square")
            },
        }
        self._threads = threads
        self._gradients = (
            ReferenceGradients(self.floats, self.play)
            if route == "reference"
            else KernelGradients(self.floats, self.play, forms, route, threads)
        )

    @property
    def steps(self) -> int:
        return int(self.notes["steps"][0])

    def step(self, examples: Examples, rate: float) -> None:
        self.notes["steps"] += 1
        self._gradients.backward(examples)
        squares = self.notes["square.table"]
        squares *= _MEMORY
        squares += _TINY
        step = Step(
            rate=rate * math.sqrt(1 - _MEMORY**self.steps),
            gain=(1 - _MEMORY) / self.floats["table"].shape[1],
            floor=_FLOOR * float(squares.mean()),
            limit=LIMIT,
        )
        heads = partial(self._step_heads, rate * _HEAD_RATE)
        self._threads.run([heads, *self._gradients.table_tasks(squares, step)])

    def _step_heads(self, rate: float) -> None:
        gradients = self._gradients.heads()
        for name, form in self._heads.items():
            weights, gradient = self.floats[name], gradients[name]
            mean, square = self.notes[f"mean.{name}"], self.notes[f"square.{name}"]
            mean += (1 - _MOMENTUM) * (gradient - mean) + _TINY
            square += (1 - _MEMORY) * (gradient**2 - square) + _TINY
            weights += rate * mean / (np.sqrt(square / (1 - _MEMORY**self.steps)) + 1e-9)
            weights.clip(-LIMIT, LIMIT, out=weights)
            self.play[name][:] = form.quantised(weights)
