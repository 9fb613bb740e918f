"""A network in training: it plays greedily, and learns from every few games."""

import hashlib
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from arena import InputError
from builtin_policies.learned.files import SavedFile, Tensors
from builtin_policies.learned.nnue.descent import Descent
from builtin_policies.learned.nnue.features import are_afterstates
from builtin_policies.learned.nnue.inference import routes
from builtin_policies.learned.nnue.network import (
    DISCOUNT,
    ENDLESS,
    MODEL,
    MOVE_POINTS,
    Recipe,
    Weights,
)
from builtin_policies.learned.nnue.selfplay import (
    TARGET,
    WORDS,
    Examples,
    Game,
    Rewards,
    games_from,
    player_of,
)
from builtin_policies.learned.nnue.tensors import FIRST, Form, forms_of
from builtin_policies.learned.nnue.threads import Threads, usable_cores

_BATCH = 2048  # examples, at least
_MAX_MOVES = 2000
_WARM_UP_STEPS = 30
_LAST_RATE = 0.01  # as a share of the first
_DISC_ROWS = 28 * 64  # the first family


class Trainee:
    """A batch ends with the game that fills it, in the order of seeds. Threads play ahead, and
    games beyond that one are thrown away, so the weights do not depend on who finishes first.
    """

    model = MODEL

    def __init__(
        self, recipe: Recipe, workers: int | None = None, start: Path | None = None
    ) -> None:
        """It starts from the weights in `start`, or else from random ones."""
        earlier = None if start is None else _fitting(Weights(start), recipe)
        if start:
            recipe = replace(recipe, start_from=hashlib.sha256(start.read_bytes()).hexdigest())
        self.recipe = recipe
        self.trained_before = earlier.file.record.trained_on if earlier else []
        self._forms = forms_of(recipe.head, recipe.width)
        self._route = routes()[0]
        # The reference holds the GIL, so more threads would only play more games in vain.
        self._threads = Threads(1 if self._route == "reference" else workers or usable_cores())
        self._waiting: list[Examples] = []  # not yet learned from
        self._ahead: dict[int, Game] = {}  # by seed, played with the present weights
        floats = earlier.tensors("float") if earlier else _first_floats(self._forms, recipe.seed)
        self._start_from({name: each.astype(np.float32) for name, each in floats.items()})

    def _start_from(self, floats: Tensors) -> None:
        self._descent = Descent(floats, self._forms, self._route, self._threads)
        pay = (1.0, 0.0) if self.recipe.target == "moves" else (0.0, 1 / MOVE_POINTS)
        rewards = Rewards(*pay, DISCOUNT, ENDLESS, _MAX_MOVES)
        self._player = player_of(self._descent.play, rewards, self._route)

    def play(self, number: int, seed: int) -> tuple[int, int]:
        missing = _BATCH - sum(map(len, self._waiting))
        if seed not in self._ahead:
            self._ahead = games_from(seed, missing, self._player, self._threads)
        game = self._ahead.pop(seed)
        self._waiting.append(game.examples)
        if len(game.examples) >= missing:
            self._learn(number)
        return game.moves, game.score

    def _learn(self, number: int) -> None:
        left = max(1 - number / self.recipe.anneal_games, _LAST_RATE)
        rate = self.recipe.rate * left * min((1 + self._descent.steps) / _WARM_UP_STEPS, 1)
        self._descent.step(np.concatenate(self._waiting), rate)
        self._waiting, self._ahead = [], {}

    def weights(self) -> Tensors:
        floats = self._descent.floats | {"table": self._descent.floats["table"].astype(np.float16)}
        return _named("play", self._descent.play) | _named("float", floats)

    def state(self) -> Tensors:
        waiting = np.concatenate([np.empty((0, WORDS), np.uint64), *self._waiting])
        return _named("float", self._descent.floats) | self._descent.notes | {"waiting": waiting}

    def restore(self, checkpoint: SavedFile) -> None:
        codes = {"float32": "F32", "int64": "I64"}
        forms = {
            name: (codes.get(each.dtype.name), *each.shape) for name, each in self.state().items()
        }
        waiting = checkpoint.length("waiting")
        checkpoint.require(forms | {"waiting": ("U64", waiting, WORDS)}, f"{self.recipe.head} head")
        self._start_from({name: checkpoint.tensor(f"float.{name}") for name in self._forms})
        self._descent.notes = {name: checkpoint.tensor(name) for name in self._descent.notes}
        if waiting:
            examples = checkpoint.tensor("waiting")
            if waiting >= _BATCH or not are_afterstates(examples[:, :TARGET]):
                raise checkpoint.fault("is damaged")
            self._waiting = [examples]


def _fitting(weights: Weights, recipe: Recipe) -> Weights:
    theirs = {name: getattr(weights.recipe, name) for name in ("head", "width", "target")}
    if wrong := [f"--{name} {it}" for name, it in theirs.items() if it != getattr(recipe, name)]:
        raise InputError(f"To start from {weights.file.path}, give {' '.join(wrong)} as it has.")
    return weights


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
