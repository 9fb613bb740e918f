"""N-tuple networks between their files and their compiled tables: for play, and in training."""

import math
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.drop7.lowlevel.engine import CYCLE, RISE_BONUS
from builtin_policies.learned.files import SavedFile, Tensors
from builtin_policies.learned.native.lines import FEWEST_SLOTS, LINE_KEYS, LineTables
from builtin_policies.learned.native.selfplay import Learner
from builtin_policies.learned.native.tables import ONE, PHASES, NTuple, Tables
from builtin_policies.learned.native.updates import (
    COHERENCE_NOTES,
    LARGEST_WEIGHT,
    Coherence,
    MonteCarlo,
)
from builtin_policies.learned.native.windows import (
    BLOCK,
    FIRST_CELL,
    PATTERNS,
    SHARED_TABLES,
    WINDOWS,
    WindowTables,
    seat_of,
)
from builtin_policies.learned.units import Target, Unit, check_unit

MODEL = "ntuple"
# The points that a value of 1 stands for. A move is worth its share of a rise.
_POINTS = {"score": RISE_BONUS, "moves": RISE_BONUS // CYCLE}
_OPTIMISM = 20 * RISE_BONUS  # TD's first opinion of every board, in points
_LARGEST_ERROR = 30 * RISE_BONUS
_MAX_MOVES = {"monte-carlo": 500, "td": 2000}
_BLOCKS = (SHARED_TABLES, PHASES, PATTERNS, BLOCK)
_SLOTS_AT_ONCE = 1 << 20


class Recipe(msgspec.Struct, frozen=True):
    layout: Literal["original", "lines"]
    method: Literal["monte-carlo", "td"]
    target: Target
    rate: float
    shared_games: int
    seed: int


def load(path: Path, unit: Unit) -> NTuple:
    file = SavedFile(path, "weights", MODEL)
    recipe = file.recipe(Recipe)
    check_unit(path, recipe.target, unit)
    tables = _read_windows(file) if recipe.layout == "original" else _read_lines(file)
    ((bias,),) = file.parts("bias")
    scale = _POINTS[recipe.target] if unit == "points" else 1
    return NTuple(tables, float(bias), float(scale), file.trained_on)


def _read_windows(file: SavedFile) -> Tables:
    shape = (WINDOWS, PHASES, PATTERNS)
    file.require({"bias": ("F32", 1), "weights": ("F16", *shape)}, "original")
    (weights,) = file.parts("weights")
    blocks = np.zeros(_BLOCKS, np.int32)
    for window, table in enumerate(weights):
        shared, cell = seat_of(window)
        blocks[shared, :, :, cell] = _fixed_point(table, file)
    tables = WindowTables(0)
    tables.fill(FIRST_CELL, blocks.ravel())
    return tables


def _read_lines(file: SavedFile) -> Tables:
    count = file.length("keys")
    file.require({"bias": ("F32", 1), "keys": ("I32", count), "weights": ("F32", count)}, "lines")
    tables = LineTables(0, 2 * count + 1)
    for keys, weights in zip(file.parts("keys"), file.parts("weights"), strict=True):
        if keys.min() < 0 or keys.max() >= LINE_KEYS:
            raise file.fault("does not match the layout 'lines': it has keys of no tuple")
        tables.insert(keys, _fixed_point(weights, file))
    if tables.used != count:
        raise file.fault("has the same key twice")
    return tables


def _fixed_point(weights: NDArray[Any], file: SavedFile) -> NDArray[np.int32]:
    numbers = weights.astype(np.float32)
    if np.abs(numbers).max() > 2 * LARGEST_WEIGHT:
        raise file.fault(f"has weights beyond ±{2 * LARGEST_WEIGHT}")
    numbers *= ONE
    return np.rint(numbers, out=numbers).astype(np.int32)


class Trainee:
    model = MODEL

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.trained_before: list[tuple[int, int]] = []
        self._notes = COHERENCE_NOTES if recipe.method == "td" else 0
        self._bias = _OPTIMISM / _POINTS[recipe.target] if recipe.method == "td" else 0.0
        lines = recipe.layout == "lines"
        self._use(LineTables(self._notes, FEWEST_SLOTS) if lines else WindowTables(self._notes))

    def _use(self, tables: Tables) -> None:
        recipe, points = self.recipe, _POINTS[self.recipe.target]
        self.tables = tables
        self.network = NTuple(tables, self._bias, 1.0, ())
        per_move, per_point = (1.0, 0.0) if recipe.target == "moves" else (0.0, 1 / points)
        terms = (self.network, per_move, per_point, _MAX_MOVES[recipe.method], recipe.rate)
        self.learner: Learner = (
            Coherence(*terms, _LARGEST_ERROR / points)
            if recipe.method == "td"
            else MonteCarlo(*terms)
        )

    def play(self, number: int, seed: int) -> tuple[int, int]:
        if isinstance(self.tables, WindowTables):
            self.tables.shared_only = number < self.recipe.shared_games
        return self.learner.play(seed)

    def state(self) -> Tensors:
        return {"cells": self._cells()}

    def restore(self, checkpoint: SavedFile) -> None:
        tables = self.tables
        if isinstance(tables, LineTables):
            slots = max(checkpoint.length("cells") // tables.stride, FEWEST_SLOTS)
            tables = LineTables(self._notes, slots)
        checkpoint.require({"cells": ("I32", len(tables.cells))}, self.recipe.layout)
        start = 0
        for part in checkpoint.parts("cells"):
            tables.fill(start, part)
            start += len(part)
        self._use(tables)
        if isinstance(tables, LineTables):
            keys = self._cells()[:: tables.stride]
            tables.used = int(np.count_nonzero(keys))
            if tables.used == len(keys):  # a search for a new key would never end
                raise checkpoint.fault("is damaged")

    def weights(self) -> Tensors:
        tables = self.tables
        tensors = self._sparse(tables) if isinstance(tables, LineTables) else self._folded()
        return {"bias": np.array([self._bias], np.float32), **tensors}

    def _cells(self) -> NDArray[np.int32]:
        return np.frombuffer(memoryview(self.tables.cells), np.int32)

    def _folded(self) -> Tensors:
        """Each window's own table with its shared one added, which is all that play needs."""
        blocks = self._cells()[FIRST_CELL:][: math.prod(_BLOCKS)].reshape(_BLOCKS)
        seats = map(seat_of, range(WINDOWS))
        tables = [blocks[shared, :, :, 0] + blocks[shared, :, :, cell] for shared, cell in seats]
        return {"weights": (np.stack(tables) / ONE).astype(np.float16)}

    def _sparse(self, tables: LineTables) -> Tensors:
        slots = self._cells().reshape(-1, tables.stride)
        keys, weights = np.empty(tables.used, np.int32), np.empty(tables.used, np.float32)
        done = 0
        for start in range(0, len(slots), _SLOTS_AT_ONCE):
            part = slots[start : start + _SLOTS_AT_ONCE]
            held = part.take(np.flatnonzero(part[:, 0]), axis=0)
            keys[done : done + len(held)] = held[:, 0] - 1
            weights[done : done + len(held)] = held[:, 1] / ONE
            done += len(held)
        return {"keys": keys, "weights": weights}
