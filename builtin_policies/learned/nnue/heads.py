"""The head of one rise phase in floats, forwards and backwards."""

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue.tensors import ACTIVE_ONE, TOP

Floats = NDArray[np.float32]
CEILING = TOP / ACTIVE_ONE


class Pass:
    """The deep head adds two layers to the linear one's answer."""

    def __init__(self, floats: Tensors, phase: int, inputs: Floats) -> None:
        self._head = head = {name: floats[name][phase] for name in floats.keys() - {"table"}}
        self._inputs = inputs
        self.logits: Floats = inputs @ head["linear"] + head["offset"]
        self.layers: dict[str, Floats] = {}
        if "first" in head:
            first = (inputs @ head["first"] + head["first_bias"]).clip(0, CEILING)
            second = (first @ head["second"] + head["second_bias"]).clip(0, CEILING)
            self.layers = {"first": first, "second": second}
            self.logits += second @ head["last"]

    def backward(self, errors: Floats) -> tuple[Tensors, Floats]:
        """The direction in which each tensor, and each input, would make up for the errors."""
        head, inputs = self._head, self._inputs
        gradients = {"linear": errors @ inputs, "offset": np.array(errors.sum())}
        if not self.layers:
            return gradients, np.outer(errors, head["linear"])
        first, second = self.layers["first"], self.layers["second"]
        at_second = np.outer(errors, head["last"]) * ((second > 0) & (second < CEILING))
        at_first = at_second @ head["second"].T * ((first > 0) & (first < CEILING))
        gradients |= {
            "first": inputs.T @ at_first,
            "first_bias": at_first.sum(axis=0),
            "second": first.T @ at_second,
            "second_bias": at_second.sum(axis=0),
            "last": errors @ second,
        }
        weights = np.column_stack([head["linear"], head["first"]])
        return gradients, np.column_stack([errors, at_first]) @ weights.T


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances
