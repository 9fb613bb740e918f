"""A network between its file and play."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from arena.drop7.lowlevel.engine import CYCLE, RISE_BONUS
from builtin_policies.learned.files import SavedFile, Tensors
from builtin_policies.learned.native.neural import Nnue
from builtin_policies.learned.nnue.inference import aligned, logits_from
from builtin_policies.learned.nnue.tensors import Head, forms_of
from builtin_policies.learned.units import Target, Unit, check_unit

MODEL = "nnue"
MOVE_POINTS = RISE_BONUS // CYCLE
DISCOUNT = 0.997
ENDLESS = 1 / (1 - DISCOUNT)  # the value, in moves, of a game that never ends


class Recipe(Struct, frozen=True, omit_defaults=True):
    head: Head
    width: Annotated[int, Meta(ge=64, le=1024, multiple_of=64)]
    target: Target
    rate: float
    anneal_games: int
    seed: int
    start_from: str | None = None  # the SHA-256 of the weights that it went on from


class Weights:
    """A file has every tensor twice: `play.NAME` in integers, and the trainer's `float.NAME`."""

    def __init__(self, path: Path) -> None:
        self.file = SavedFile(path, "weights", MODEL)
        self.recipe = self.file.recipe(Recipe)
        self.forms = forms_of(self.recipe.head, self.recipe.width)
        expected: dict[str, tuple[object, ...]] = {}
        for name, form in self.forms.items():
            expected[f"play.{name}"] = (form.integers, *form.play_shape)
            expected[f"float.{name}"] = ("F16" if name == "table" else "F32", *form.shape)
        self.file.require(expected, f"{self.recipe.head} head, width {self.recipe.width}")

    def tensors(self, side: Literal["play", "float"]) -> Tensors:
        tensors = {name: self.file.tensor(f"{side}.{name}") for name in self.forms}
        if np.any(tensors["table"][::64]):
            raise self.file.fault(f"has weights for no feature in '{side}.table'")
        return tensors


def load(path: Path, unit: Unit) -> Nnue:
    weights = Weights(path)
    check_unit(path, weights.recipe.target, unit)
    play = weights.tensors("play")
    play["table"] = aligned(play["table"])
    leaf = Nnue(ENDLESS * (MOVE_POINTS if unit == "points" else 1), weights.file.trained_on)
    leaf.logits = logits_from(play, leaf.boards())
    return leaf
