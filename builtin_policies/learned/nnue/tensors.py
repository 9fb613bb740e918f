"""A network's tensors: their shapes, and how the trainer's floats become the integers of play."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue.features import ROWS

Head = Literal["linear", "deep"]

PHASES = 5
FIRST, SECOND = 8, 32  # the deep head's layers
ACTIVE_ONE = 512  # an activation of 1, in integers
WEIGHT_ONE = 2048
LOGIT_ONE = ACTIVE_ONE * WEIGHT_ONE
TOP = 2047  # where activations are clipped
LIMIT = 2.0  # where the trainer clips weights


@dataclass(frozen=True)
class Form:
    """`shape` is the trainer's, with a layer's inputs before its outputs."""

    shape: tuple[int, ...]
    one: int
    integers: Literal["I16", "I32"]
    transposed: bool = False  # whether play has the last two axes the other way round

    @property
    def play_shape(self) -> tuple[int, ...]:
        return (*self.shape[:-2], *self.shape[:-3:-1]) if self.transposed else self.shape

    def turned(self, tensor: NDArray[Any]) -> NDArray[Any]:
        """From the trainer's shape to that of play, or back."""
        return np.ascontiguousarray(tensor.swapaxes(-1, -2)) if self.transposed else tensor

    def quantised(self, floats: NDArray[Any]) -> NDArray[Any]:
        kind = np.int16 if self.integers == "I16" else np.int32
        return self.turned(np.rint(floats * self.one).astype(kind))


def forms_of(head: Head, width: int) -> dict[str, Form]:
    """In the order that the kernel takes them."""
    linear = {
        "table": Form((ROWS, width), ACTIVE_ONE, "I16"),
        "bias": Form((PHASES, width), ACTIVE_ONE, "I16"),
        "linear": Form((PHASES, width), WEIGHT_ONE, "I16"),
        "offset": Form((PHASES,), LOGIT_ONE, "I32"),
    }
    deep = {
        "first": Form((PHASES, width, FIRST), WEIGHT_ONE, "I16", transposed=True),
        "first_bias": Form((PHASES, FIRST), LOGIT_ONE, "I32"),
        "second": Form((PHASES, FIRST, SECOND), WEIGHT_ONE, "I32"),
        "second_bias": Form((PHASES, SECOND), LOGIT_ONE, "I32"),
        "last": Form((PHASES, SECOND), WEIGHT_ONE, "I32"),
    }
    return linear | deep if head == "deep" else linear


def quantised(floats: Tensors, forms: dict[str, Form]) -> Tensors:
    return {name: form.quantised(floats[name]) for name, form in forms.items()}
