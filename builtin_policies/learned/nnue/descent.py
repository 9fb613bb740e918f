"""One step of temporal-difference learning on a batch of self-play."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue.features import ROWS, phases_of
from builtin_policies.learned.nnue.heads import Floats, Pass, sigmoid
from builtin_policies.learned.nnue.inference import aligned, trace
from builtin_policies.learned.nnue.tensors import ACTIVE_ONE, LIMIT, PHASES, TOP, Form, quantised

_LAMBDA = 0.2
_HEAD_RATE = 0.06  # as a share of the table's
_MOMENTUM, _MEMORY = 0.9, 0.998  # Adam's β₁ and β₂
_TINY = 1e-25  # keeps the moments of a silent neuron out of the slow, subnormal floats
_ACROSS = (9 * (6 - 2 * (np.arange(64) % 8))).astype(np.uint16)  # from a cell's row to its image's
_ROWS_AT_ONCE = 256  # so that the passes over them stay in the cache


class Descent:
    """Floats that learn, and their integers, which play. The heads use Adam, and the table RMSprop
    with one scale a row.
    """

    def __init__(self, floats: Tensors, forms: dict[str, Form], notes: Tensors | None) -> None:
        self.floats = floats
        self.play = quantised(floats, forms)
        self.play["table"] = aligned(self.play["table"])
        self._heads = {name: form for name, form in forms.items() if name != "table"}
        self.notes = notes or {
            "steps": np.zeros(1, np.int64),
            "square.table": np.zeros(ROWS, np.float32),
            **{
                f"{kind}.{name}": np.zeros_like(floats[name])
                for name in self._heads
                for kind in ("mean", "square")
            },
        }

    @property
    def steps(self) -> int:
        return int(self.notes["steps"][0])

    def step(
        self, boards: NDArray[np.uint64], targets: Floats, goes_on: Floats, rate: float
    ) -> None:
        """Targets run from 0 to 1. Where `goes_on` is 1, the next board is of the same game."""
        self.notes["steps"] += 1
        phases = phases_of(boards)
        order = np.argsort(phases, kind="stable")
        ends = np.searchsorted(phases[order], range(PHASES + 1))
        spans = [slice(*each) for each in pairwise(ends)]
        features, sums = trace(self.play, boards[order])
        passes, slopes = zip(
            *(self._forward(phase, sums[span]) for phase, span in enumerate(spans)), strict=True
        )

        errors = targets.copy()
        errors[order] -= sigmoid(np.concatenate([each.logits for each in passes]))
        errors = _with_later_errors(errors, goes_on)[order]

        at_sums = np.empty((3, len(boards), sums.shape[-1]), np.float32)  # each view's, and both's
        by_phase = []
        for span, forward, slope in zip(spans, passes, slopes, strict=True):
            gradients, at_inputs = forward.backward(errors[span])
            own, image, both = at_sums[:, span]
            np.multiply(at_inputs, slope[:, 0], out=own)
            np.multiply(at_inputs, slope[:, 1], out=image)
            by_phase.append(gradients | {"bias": np.add(own, image, out=both).sum(axis=0)})
        for name in self._heads:
            self._step_head(name, np.stack([each[name] for each in by_phase]), rate * _HEAD_RATE)
        self._step_table(*_by_row(features, at_sums), rate)

    def _forward(self, phase: int, sums: NDArray[np.int16]) -> tuple[Pass, NDArray[np.bool_]]:
        """From the sums of play, so that learning allows for their rounding."""
        views = sums + self.play["bias"][phase]
        slope = views.view(np.uint16) < TOP
        views.clip(np.int16(0), np.int16(TOP), out=views)
        inputs = (views[:, 0] + views[:, 1]).astype(np.float32)
        inputs *= 1 / ACTIVE_ONE
        return Pass(self.floats, phase, inputs), slope

    def _step_head(self, name: str, gradient: Floats, rate: float) -> None:
        weights, mean, square = (
            self.floats[name],
            self.notes[f"mean.{name}"],
            self.notes[f"square.{name}"],
        )
        mean += (1 - _MOMENTUM) * (gradient - mean) + _TINY
        square += (1 - _MEMORY) * (gradient**2 - square) + _TINY
        weights += rate * mean / (np.sqrt(square / (1 - _MEMORY**self.steps)) + 1e-9)
        weights.clip(-LIMIT, LIMIT, out=weights)
        self.play[name][:] = self._heads[name].quantised(weights)

    def _step_table(self, rows: NDArray[Any], gradients: Floats, rate: float) -> None:
        table, square = self.floats["table"], self.notes["square.table"]
        square *= _MEMORY
        square += _TINY
        square[rows] += (1 - _MEMORY) / table.shape[1] * np.einsum("ij,ij->i", gradients, gradients)
        # A share of the mean keeps a rare row from taking huge steps.
        scales = rate / np.sqrt((square[rows] + 0.02 * square.mean()) / (1 - _MEMORY**self.steps))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            weights = gradients[part]
            weights *= scales[part, None]
            weights += table[rows[part]]
            table[rows[part]] = weights.clip(-LIMIT, LIMIT, out=weights)
            weights *= ACTIVE_ONE
            self.play["table"][rows[part]] = np.rint(weights, out=weights)


def _with_later_errors(errors: Floats, goes_on: Floats) -> Floats:
    """TD(λ): each error gains λᵏ of the one k moves later. Every pass doubles the reach."""
    carry = _LAMBDA * goes_on
    for reach in (1, 2, 4):
        errors[:-reach] += carry[:-reach] * errors[reach:]
        carry[:-reach] *= carry[reach:]
    return errors


def _by_row(features: NDArray[np.uint16], at_sums: Floats) -> tuple[NDArray[Any], Floats]:
    """The rows of the table that these boards use, and the gradient of each."""
    own, shared = features[:, 0], features[:, 1:].reshape(len(features), -1)
    discs, numbers = own > 0, shared > 0
    used = np.concatenate([own[discs], (own + _ACROSS)[discs], shared[numbers]])
    counts = [each.sum(axis=1, dtype=np.int32) for each in (discs, discs, numbers)]
    starts = np.concatenate([[0], *counts]).cumsum(dtype=np.int32)
    rows = np.flatnonzero(np.bincount(used, minlength=ROWS))
    places = np.empty(ROWS, np.int32)
    places[rows] = np.arange(len(rows))
    uses = csc_array(
        (np.ones(len(used), np.float32), places.take(used), starts), (len(rows), len(starts) - 1)
    )
    return rows, np.asarray(uses @ at_sums.reshape(-1, at_sums.shape[-1]))
