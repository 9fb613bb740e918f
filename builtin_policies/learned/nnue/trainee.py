"""A network in training: it plays greedily, and learns from every few games."""

import numpy as np
from threadpoolctl import ThreadpoolController

from builtin_policies.learned.files import SavedFile, Tensors
from builtin_policies.learned.native.neural import Nnue, Recorder
from builtin_policies.learned.nnue.descent import Descent
from builtin_policies.learned.nnue.inference import logits_from
from builtin_policies.learned.nnue.network import DISCOUNT, ENDLESS, MODEL, MOVE_POINTS, Recipe
from builtin_policies.learned.nnue.tensors import FIRST, Form, forms_of

_BATCH = 2048  # positions, at least
_MAX_MOVES = 2000
_WARM_UP_STEPS = 30
_LAST_RATE = 0.01  # as a share of the first
_DISC_ROWS = 28 * 64  # the first family


class Trainee:
    model = MODEL

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._forms = forms_of(recipe.head, recipe.width)
        self._leaf = Nnue(ENDLESS, ())
        rewards = (1.0, 0.0) if recipe.target == "moves" else (0.0, 1 / MOVE_POINTS)
        self._recorder = Recorder(self._leaf, *rewards, _MAX_MOVES)
        self._recorder.discount = DISCOUNT
        self._descent = Descent(_first_floats(self._forms, recipe.seed), self._forms, None)
        self._waiting = np.empty((0, 6), np.uint64)  # the recorder's rows, not yet learned from
        self._libraries = ThreadpoolController()
        self._use_weights()

    def play(self, number: int, seed: int) -> tuple[int, int]:
        moves, score = self._recorder.play(seed)
        rows = np.frombuffer(self._recorder.take(), np.uint64).reshape(-1, 6)
        self._waiting = np.concatenate([self._waiting, rows])
        if len(self._waiting) >= _BATCH:
            self._learn(number)
        return moves, score

    def _learn(self, number: int) -> None:
        rows, self._waiting = self._waiting, self._waiting[:0]
        left = max(1 - number / self.recipe.anneal_games, _LAST_RATE)
        rate = self.recipe.rate * left * min((1 + self._descent.steps) / _WARM_UP_STEPS, 1)
        targets = (rows[:, 4] / (Recorder.ONE * ENDLESS)).astype(np.float32)
        # The products are small, and more threads would only spin.
        with self._libraries.limit(limits=1):
            self._descent.step(rows[:, :4], targets, rows[:, 5].astype(np.float32), rate)
        self._use_weights()

    def _use_weights(self) -> None:
        self._leaf.logits = logits_from(self._descent.play, self._leaf.boards())

    def weights(self) -> Tensors:
        floats = self._descent.floats | {"table": self._descent.floats["table"].astype(np.float16)}
        return _named("play", self._descent.play) | _named("float", floats)

    def state(self) -> Tensors:
        descent = self._descent
        return _named("float", descent.floats) | descent.notes | {"waiting": self._waiting}

    def restore(self, checkpoint: SavedFile) -> None:
        codes = {"float32": "F32", "int64": "I64"}
        forms = {
            name: (codes.get(each.dtype.name), *each.shape) for name, each in self.state().items()
        }
        waiting = checkpoint.length("waiting")
        checkpoint.require(forms | {"waiting": ("U64", waiting, 6)}, f"{self.recipe.head} head")
        floats = {name: checkpoint.tensor(f"float.{name}") for name in self._forms}
        notes = {name: checkpoint.tensor(name) for name in self._descent.notes}
        self._descent = Descent(floats, self._forms, notes)
        self._waiting = checkpoint.tensor("waiting") if waiting else self._waiting
        self._use_weights()


def _named(side: str, tensors: Tensors) -> Tensors:
    return {f"{side}.{name}": tensor for name, tensor in tensors.items()}


def _first_floats(forms: dict[str, Form], seed: int) -> Tensors:
    """All phases start alike, and with a hopeful view of every board."""
    random, width = np.random.default_rng(seed), forms["table"].shape[1]
    floats = {name: np.zeros(form.shape, np.float32) for name, form in forms.items()}
    floats["table"][:_DISC_ROWS] = random.normal(0, 0.05, (_DISC_ROWS, width))
    floats["table"][::64] = 0
    spreads = {"linear": 0.02, "first": width**-0.5, "second": FIRST**-0.5, "last": 0.05}
    for name in filter(floats.__contains__, spreads):
        floats[name][:] = random.normal(0, spreads[name], forms[name].shape[1:])
    biases = {"bias": 0.1, "offset": -1.0, "first_bias": 0.5, "second_bias": 0.1}
    for name in filter(floats.__contains__, biases):
        floats[name][:] = biases[name]
    return floats
