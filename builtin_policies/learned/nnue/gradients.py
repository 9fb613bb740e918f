"""The TD(λ) gradients of a batch: in the kernel, and in the plain NumPy that defines them.

A gradient here is the direction that would make up for the errors, so steps are added.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.native.neural import Recorder
from builtin_policies.learned.nnue.features import ROWS, codes_of, features_of, phases_of
from builtin_policies.learned.nnue.heads import Floats, Pass, sigmoid
from builtin_policies.learned.nnue.inference import COMPILED, Route, bound
from builtin_policies.learned.nnue.network import ENDLESS
from builtin_policies.learned.nnue.reference import sums_of
from builtin_policies.learned.nnue.selfplay import GOES_ON, TARGET, Examples
from builtin_policies.learned.nnue.tensors import ACTIVE_ONE, PHASES, TOP, Form
from builtin_policies.learned.nnue.threads import MOST_THREADS, Task, Threads

if COMPILED:
    from builtin_policies.learned.nnue import kernel

MOST_EXAMPLES = 4096
_LAMBDA = 0.2
_TARGET_SCALE = 1 / (Recorder.ONE * ENDLESS)
_ROW_SPANS = list(pairwise(range(0, ROWS + 1, ROWS // 32)))


class Step(NamedTuple):
    """RMSprop. A row's square gains `gain` × |gradient|². Its weights then gain
    `rate` × gradient / √(square + `floor`), and are clipped to ± `limit`.
    """

    rate: float
    gain: float
    floor: float
    limit: float


class ReferenceGradients:
    """Call `backward`. Then ask for the `heads`, and run the `table_tasks`, in any order."""

    def __init__(self, floats: Tensors, play: Tensors) -> None:
        self._floats, self._play = floats, play
        self._table = np.zeros_like(floats["table"])
        self._by_phase: list[Tensors] = []

    def backward(self, examples: Examples) -> None:
        """It starts from the sums of play, to allow for their rounding."""
        boards = examples[:, :TARGET]
        phases = phases_of(boards)
        views = sums_of(self._play["table"], boards) + self._play["bias"][phases, None]
        inputs = views.clip(0, TOP).sum(axis=1, dtype=np.float32) / ACTIVE_ONE
        chosen = [phases == phase for phase in range(PHASES)]
        passes = [Pass(self._floats, phase, inputs[chosen[phase]]) for phase in range(PHASES)]

        errors = (examples[:, TARGET] * _TARGET_SCALE).astype(np.float32)
        for places, forward in zip(chosen, passes, strict=True):
            errors[places] -= sigmoid(forward.logits)
        for place in np.flatnonzero(examples[:-1, GOES_ON])[::-1]:
            errors[place] += _LAMBDA * errors[place + 1]

        at_sums, self._by_phase = ((views >= 0) & (views < TOP)).astype(np.float32), []
        for places, forward in zip(chosen, passes, strict=True):
            gradients, at_inputs = forward.backward(errors[places])
            at_sums[places] *= at_inputs[:, None]
            self._by_phase.append(gradients | {"bias": at_sums[places].sum(axis=(0, 1))})
        self._table = by_row(boards, at_sums)

    def heads(self) -> Tensors:
        by_phase = self._by_phase
        return {name: np.stack([each[name] for each in by_phase]) for name in by_phase[0]}

    def table_tasks(self, squares: Floats, step: Step) -> list[Task]:
        return [partial(self._descend, squares, step)]

    def _descend(self, squares: Floats, step: Step) -> None:
        table, gradient = self._floats["table"], self._table
        squares += step.gain * (gradient**2).sum(axis=1)
        table += step.rate / np.sqrt(squares + step.floor)[:, None] * gradient
        table.clip(-step.limit, step.limit, out=table)
        self._play["table"][:] = np.rint(table * ACTIVE_ONE)


def by_row(boards: Examples, at_sums: Floats) -> Floats:
    """The table's gradient, from that of the sums of each board and of its mirror image."""
    codes = codes_of(boards)
    features = np.stack([features_of(codes), features_of(codes[..., ::-1])], axis=1)
    features = features.reshape(2 * len(boards), -1)
    users, places = np.nonzero(features)
    ones = np.ones(len(users), np.float32)
    uses = csr_array((ones, (features[users, places], users)), (ROWS, len(features)))
    return np.asarray(uses @ at_sums.reshape(len(features), -1))


class KernelGradients:
    """The same, shared among threads. The shares, and so the sums, do not depend on how many."""

    def __init__(
        self, floats: Tensors, play: Tensors, forms: dict[str, Form], route: Route, threads: Threads
    ) -> None:
        self._floats, self._threads = floats, threads
        self._heads = {name: form for name, form in forms.items() if name != "table"}
        self._network = bound(play, route)
        self._batch = kernel.new_batch(floats["table"].shape[1], MOST_EXAMPLES)
        self._shares = [
            np.zeros((MOST_THREADS, *form.play_shape), np.float32) for form in self._heads.values()
        ]
        self._by_share = list(zip(*self._shares, strict=True))
        self._used = 0  # of the shares

    def backward(self, examples: Examples) -> None:
        heads = tuple(form.turned(self._floats[name]) for name, form in self._heads.items())
        spans, terms = _whole_games(examples), (_TARGET_SCALE, _LAMBDA)
        common = (self._network, self._batch, examples)
        passes = [
            partial(kernel.backward, *common, span, terms, heads, share)
            for span, share in zip(spans, self._by_share, strict=False)
        ]
        self._threads.run([partial(kernel.find_users, *common), *passes])
        self._used = len(passes)

    def heads(self) -> Tensors:
        return {
            name: form.turned(shares[: self._used].sum(axis=0))
            for (name, form), shares in zip(self._heads.items(), self._shares, strict=True)
        }

    def table_tasks(self, squares: Floats, step: Step) -> list[Task]:
        descend = partial(
            kernel.descend, self._network, self._batch, self._floats["table"], squares
        )
        return [partial(descend, rows, step) for rows in _ROW_SPANS]


def _whole_games(examples: Examples) -> list[tuple[int, int]]:
    """Up to MOST_THREADS spans that end where games do. The longest are first, to finish first."""
    ends = np.append(np.flatnonzero(examples[:-1, GOES_ON] == 0) + 1, len(examples))
    wanted = np.arange(1, MOST_THREADS + 1) * len(examples) // MOST_THREADS
    cuts = sorted({0, *ends[np.searchsorted(ends, wanted)].tolist()})
    return sorted(pairwise(cuts), key=lambda span: span[0] - span[1])
