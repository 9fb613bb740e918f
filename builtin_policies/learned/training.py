"""A training run of any model: its seeds, when it stops, its learning curve and its checkpoints."""

import math
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import msgspec

from arena import InputError
from builtin_policies.learned.files import SavedFile, Tensors, save, workbench
from builtin_policies.learned.records import Kind, Record, Totals

FIRST_SEED = 0x1D70_0000  # of the cohort `train`
SEEDS = 1 << 24
_SEED_SPACING = 0x9E_3779  # the golden ratio of SEEDS, which keeps the starts of runs far apart
_MARK_SPACING = 100_000  # games between the curve's points, in the long run


def seed_after(seed: int, games: int) -> int:
    """A run that reaches the end of the cohort goes on from its beginning."""
    return FIRST_SEED + (seed - FIRST_SEED + games) % SEEDS


class Trainee(Protocol):
    """A model in training. What it learns depends on nothing but its recipe and its games."""

    model: str
    trained_before: list[tuple[int, int]]  # the first seed and count of each run that it builds on

    @property
    def recipe(self) -> Any:
        """A Struct that has a `seed`. Its fields are named as the command's options."""

    def play(self, number: int, seed: int) -> tuple[int, int]:
        """Learn from a game, numbered from 0. Returns its moves and score."""

    def weights(self) -> Tensors:
        """What play needs."""

    def state(self) -> Tensors:
        """What training needs, to go on exactly as if it had never stopped."""

    def restore(self, checkpoint: SavedFile) -> None: ...


class Limits(msgspec.Struct, frozen=True):
    """Training stops after the game that reaches any of these, counted over all its sittings."""

    games: float = math.inf
    moves: float = math.inf
    minutes: float = math.inf


class Run:
    """Trains into `path`, going on from the checkpoint beside it unless `fresh`."""

    def __init__(self, trainee: Trainee, path: Path, limits: Limits, fresh: bool) -> None:
        self.path = path.resolve()
        self.checkpoint = self.path.with_name(f"{self.path.name}.checkpoint")
        self.games = self.moves = self.score = self.resumed_games = 0
        self.seconds = self.cpu_seconds = 0.0
        self.stop_requested = False
        self._trainee = trainee
        self._recipe: dict[str, Any] = msgspec.to_builtins(trainee.recipe)
        self._limits = limits
        self._fresh = fresh
        self._start: int = trainee.recipe.seed * _SEED_SPACING % SEEDS
        self._marks: list[Totals] = []

    def train(self, checkpoint_minutes: float, watch: Callable[[], None]) -> None:
        """Play until a limit or `stop_requested`. `watch` is called several times a second."""
        with workbench(self.path) as drafts:
            self._take_over()
            saved = time.monotonic()
            while not self._is_over():
                if time.monotonic() - saved >= checkpoint_minutes * 60:
                    self._save(drafts)
                    saved = time.monotonic()
                self._play_for(0.1)
                watch()
            if self.games:
                self._save(drafts)

    def fraction_done(self) -> float:
        limits = self._limits
        return max(
            self.games / limits.games, self.moves / limits.moves, self.seconds / 60 / limits.minutes
        )

    def curve(self) -> list[dict[str, float]]:
        """At each mark, the means of the training games since the one before."""
        return [
            {
                "games": now.games,
                "moves": now.moves,
                "mean_score": (now.score - before.score) / (now.games - before.games),
                "mean_moves": (now.moves - before.moves) / (now.games - before.games),
            }
            for before, now in pairwise([Totals(), *self._totals()])
            if now.games > before.games
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "weights": str(self.path),
            "checkpoint": str(self.checkpoint),
            "model": self._trainee.model,
            "recipe": self._recipe,
            "trained_on": self._trained_on(),
            "games": self.games,
            "moves": self.moves,
            "resumed_games": self.resumed_games,
            "seconds": self.seconds,
            "cpu_seconds": self.cpu_seconds,
            "curve": self.curve(),
        }

    def _is_over(self) -> bool:
        return self.stop_requested or self.fraction_done() >= 1

    def _play_for(self, seconds: float) -> None:
        started, cpu_started = time.monotonic(), time.process_time()
        before = self.seconds
        while self.seconds - before < seconds and not self._is_over():
            if _is_mark(self.games):
                self._marks.append(Totals(self.games, self.moves, self.score))
            seed = seed_after(FIRST_SEED + self._start, self.games)
            moves, score = self._trainee.play(self.games, seed)
            self.games += 1
            self.moves += moves
            self.score += score
            self.seconds = before + time.monotonic() - started
        self.cpu_seconds += time.process_time() - cpu_started

    def _totals(self) -> list[Totals]:
        return [*self._marks, Totals(self.games, self.moves, self.score)]

    def _trained_on(self) -> list[tuple[int, int]]:
        count = min(self.games, SEEDS)
        ahead = min(count, SEEDS - self._start)
        spans = [(FIRST_SEED + self._start, ahead), (FIRST_SEED, count - ahead)]
        return [*self._trainee.trained_before, *(span for span in spans if span[1])]

    def _save(self, drafts: Path) -> None:
        """The checkpoint goes first: the weights can be made again from it."""
        trainee = self._trainee
        record = Record("weights", trainee.model, self._recipe, self._trained_on(), self._totals())
        timed = msgspec.structs.replace(
            record, kind="checkpoint", seconds=self.seconds, cpu_seconds=self.cpu_seconds
        )
        save(self.checkpoint, timed, trainee.state(), drafts)
        save(self.path, record, trainee.weights(), drafts)

    def _take_over(self) -> None:
        """Resume from the files that are there, or make sure that they may be replaced."""
        weights = self._existing(self.path, "weights")
        checkpoint = self._existing(self.checkpoint, "checkpoint")
        if self._fresh:
            return
        for file in filter(None, (checkpoint, weights)):
            self._require_same_recipe(file)
        if checkpoint:
            self._resume(checkpoint)
        if weights and weights.record.curve[-1].games > self.games:
            raise InputError(
                f"{self.path} already has weights, with no checkpoint to go on from. "
                "Name another file, or replace them with --fresh."
            )

    def _existing(self, path: Path, kind: Kind) -> SavedFile | None:
        if not path.exists():
            return None
        try:
            if path.is_file():
                return SavedFile(path, kind, self._trainee.model)
            cause = f"{path} is not a regular file."
        except InputError as error:
            cause = str(error)
        raise InputError(f"{cause}\nIt is left as it is: move it away, or train into another file.")

    def _require_same_recipe(self, file: SavedFile) -> None:
        theirs = msgspec.to_builtins(file.recipe(type(self._trainee.recipe)))
        options = [
            f"--{name.replace('_', '-')} {theirs.get(name)} (not {self._recipe.get(name)})"
            for name in self._recipe | theirs
            if theirs.get(name) != self._recipe.get(name)
        ]
        if options:
            raise InputError(
                f"{file.path} was trained with {', '.join(options)}. "
                "Give the same options to go on, name another file, or replace it with --fresh."
            )

    def _resume(self, checkpoint: SavedFile) -> None:
        self._trainee.restore(checkpoint)
        *self._marks, totals = checkpoint.record.curve
        self.games, self.moves, self.score = totals.games, totals.moves, totals.score
        self.resumed_games = self.games
        self.seconds, self.cpu_seconds = checkpoint.record.seconds, checkpoint.record.cpu_seconds


def _is_mark(games: int) -> bool:
    """The curve has points at 100, 200, 500, 1,000, ... games, and then at even steps."""
    if games >= _MARK_SPACING:
        return games % _MARK_SPACING == 0
    return games >= 100 and str(games).rstrip("0") in ("1", "2", "5")
