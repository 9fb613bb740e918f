"""A process's built components, kept between tasks."""

from __future__ import annotations

from arena.hosts.build import Built
from arena.hosts.faults import RuleBroken
from arena.hosts.guard import Guard
from arena.hosts.inputs import InputWatch
from arena.hosts.links import ProcessLink
from arena.hosts.pulse import BEAT, GAME, SEED
from arena.hosts.remote import RemotePolicy
from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.specs.entries import GameEntry
from arena.specs.recipe import File, Recipe
from arena.specs.unlisted import stamp_of

_KEPT = 8
_PROGRAMS_KEPT = 2  # An engine may hold gigabytes.


class ComponentCache:
    """With a `guard`, it can also keep policies in processes of their own."""

    def __init__(self, pulse: memoryview, guard: Guard | None = None) -> None:
        self.pulse, self.guard = pulse, guard
        self.watch = InputWatch(pulse)
        self.cannot_cross: set[str] = set()  # games that must share a process with their policies
        self._kept: dict[object, Built] = {}
        self._stamps: dict[File, tuple[int, ...]] = {}
        self._capacity = _KEPT
        self.programs_kept = _PROGRAMS_KEPT

    def get(self, recipe: Recipe, actor: int, copy: int = 0) -> Built:
        """The component, built once. Each `copy` is a separate instance."""
        key, built = self._take(recipe, actor, copy)
        self._kept[key] = built = built or Built(recipe)
        return built

    def seated(self, recipe: Recipe, game: GameEntry, seat: int, copy: int) -> Built:
        """A policy for one seat. A user's Python gets a process of its own, if it has company."""
        apart = recipe.has_target and not shares_process_with_game(game)
        if not (apart and self.guard) or game.fingerprint in self.cannot_cross:
            return self.get(recipe, seat, copy)
        key, built = self._take(recipe, seat, (copy, game.fingerprint))
        self._kept[key] = built = built or Built(
            recipe, RemotePolicy(ProcessLink(self.guard, self.pulse), recipe, game.recipe)
        )
        return built

    def game(self, entry: GameEntry) -> LiveGame:
        # Room for every seat, the game and a model of its scores, so that none closes in play.
        self._capacity = max(self._capacity, entry.seats + 2)
        self.programs_kept = max(self.programs_kept, entry.seats)
        return live_game(self.get(entry.recipe, GAME).component, entry)

    def new_game(self, entry: GameEntry) -> LiveGame:
        """In place of the instance that was in use."""
        if kept := self._take(entry.recipe, GAME, 0)[1]:
            kept.close()
        return self.game(entry)

    def discard(self, recipe: Recipe, game: GameEntry, copy: int) -> None:
        """So that it is built anew when it is next wanted, here or in a process of its own."""
        for key in (_key(recipe, copy), _key(recipe, (copy, game.fingerprint))):
            if kept := self._kept.pop(key, None):
                kept.close()

    def check_files(self, recipe: Recipe, actor: int) -> None:
        """Hash again whatever has been touched since it was last seen whole."""
        for file in recipe.all_files():
            stamp = stamp_of(file.path)
            if self._stamps.get(file) != stamp and not file.unchanged():
                self.pulse[BEAT] = actor
                raise RuleBroken(
                    "changed",
                    f"uses {file.path}, which changed during the run. To rebuild or edit a policy"
                    " while it plays, play a copy: `arena freeze NAME SPEC`, or a roster's side"
                    " with `git` or `source`. If the file is an output, pass its name in the"
                    " environment, and not in the spec",
                )
            self._stamps[file] = stamp

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()

    def _take(self, recipe: Recipe, actor: int, copy: object) -> tuple[object, Built | None]:
        """Takes it out, so that putting it back makes it the most recently used; or makes room."""
        self.pulse[SEED], self.pulse[BEAT] = -1, actor
        key = _key(recipe, copy)
        self.watch.assign(actor, key[0])
        if key not in self._kept:
            self.watch.admit(recipe)
            self.check_files(recipe, actor)
            programs = [key for key, it in self._kept.items() if _is_policy_program(it.recipe)]
            if _is_policy_program(recipe) and len(programs) >= self.programs_kept:
                self._kept.pop(programs[0]).close()
            elif len(self._kept) >= self._capacity:
                self._kept.pop(next(iter(self._kept))).close()
        return key, self._kept.pop(key, None)


def shares_process_with_game(game: GameEntry) -> bool:
    """A lone policy has no other seat to disturb, and so saves the cost of crossing processes."""
    return game.seats == 1


def _key(recipe: Recipe, copy: object) -> tuple[str, object, object]:
    """A frozen copy has its original's fingerprint, but must be built from its own files."""
    return recipe.fingerprint, tuple(recipe.all_files()), (copy, recipe.log)


def _is_policy_program(recipe: Recipe) -> bool:
    return recipe.kind == "policy" and recipe.starts_programs
