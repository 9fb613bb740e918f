"""A worker's built components, kept between tasks."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.play.pulse import BEAT, GAME, SEED
from arena.play.records import Limits, RuleBroken
from arena.play.referee import Player, Referee
from arena.specs.build import Built
from arena.specs.entries import GameEntry
from arena.specs.recipe import File, Recipe

_KEPT = 8


class Seated(Struct, frozen=True):
    """A policy, with the limits that it plays under."""

    recipe: Recipe
    limits: Limits


def player_of(built: Built, limits: Limits) -> Player:
    return Player(built.component.act, built.policy, limits, built.traits.reads_hidden)


class ComponentCache:
    def __init__(self, pulse: memoryview) -> None:
        self.pulse = pulse
        self._built: dict[object, Built] = {}
        self._stamps: dict[File, tuple[int, ...]] = {}
        self._capacity = _KEPT

    def get(self, recipe: Recipe, actor: int, copy: int = 0) -> Built:
        """The component, built once. Each `copy` is a separate instance."""
        self.pulse[SEED], self.pulse[BEAT] = -1, actor
        # A frozen copy has its original's fingerprint, but must be built from its own files.
        key = (recipe.fingerprint, tuple(recipe.all_files()), copy)
        if key not in self._built:
            self.check_files(recipe, actor)
            if len(self._built) >= self._capacity:
                self._built.pop(next(iter(self._built))).close()
            self._built[key] = Built(recipe)
        self._built[key] = self._built.pop(key)  # now the most recently used
        return self._built[key]

    def game(self, entry: GameEntry) -> LiveGame:
        # Room for every seat, the game and a model of its scores, so that none closes in play.
        self._capacity = max(self._capacity, entry.seats + 2)
        return live_game(self.get(entry.recipe, GAME).component, entry)

    def referee(self, game: GameEntry, seated: Sequence[Seated]) -> Referee:
        """A policy that holds several seats gets an instance for each, so they share no secrets."""
        live, players = self.game(game), []
        copies: Counter[str] = Counter()
        for seat, each in enumerate(seated):
            fingerprint = each.recipe.fingerprint
            players.append(player_of(self.get(each.recipe, seat, copies[fingerprint]), each.limits))
            copies[fingerprint] += 1
        return Referee(live, players, seated[0].limits.max_moves, self.pulse)

    def check_files(self, recipe: Recipe, actor: int) -> None:
        """Hash again whatever has been touched since it was last seen whole."""
        for file in recipe.all_files():
            stamp = _stamp(file.path)
            if self._stamps.get(file) != stamp and not file.unchanged():
                self.pulse[BEAT] = actor
                raise RuleBroken(
                    "changed",
                    f"uses {file.path}, which changed during the run. A spec names only files that"
                    " are read; pass the name of an output in the environment",
                )
            self._stamps[file] = stamp

    def close(self) -> None:
        while self._built:
            self._built.popitem()[1].close()


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
