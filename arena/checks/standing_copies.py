"""Copies for a queued run to play, so that its owner can go on editing and building."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from arena.checks.practice import Practice
from arena.checks.rehearse import Rehearsed
from arena.design.loader import Loader
from arena.design.model import Design, Part
from arena.design.sides import Side
from arena.events import Caution, busy
from arena.hosts.faults import Fault
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.specs import frozen_files
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe

_PRACTICE_WORK = 2_000


def recipes_to_play(loader: Loader, design: Design) -> dict[str, Recipe]:
    """By fingerprint. A copy stands in only where a practice game shows that it plays alike."""
    with busy(loader.emit, "Making copies to play"):
        pairs = (each for part in design.parts for each in _Copier(loader, part).recipes())
        return dict(pairs)


class _Copier:
    def __init__(self, loader: Loader, part: Part) -> None:
        self._loader, self._part, self._folder = loader, part, loader.store.frozen_folder
        self._practice = Practice(loader.workers, loader.emit)

    def recipes(self) -> Iterator[tuple[str, Recipe]]:
        part, game, first = self._part, self._part.game, self._part.policies[0]
        if copy := self._copy(game.recipe):
            is_alike = self._plays_alike(first, first.recipe, replace(game, recipe=copy))
            yield game.fingerprint, copy if is_alike else self._in_place(game)
        if part.luck_model:
            yield part.luck_model.fingerprint, part.luck_model.recipe
        proved: dict[object, bool] = {}  # One member speaks for its group.
        for side in part.policies:
            if copy := self._copy(side.recipe):
                if (key := side.group or side.key) not in proved:
                    proved[key] = self._plays_alike(side, copy, game)
                yield side.fingerprint, copy if proved[key] else self._in_place(side)

    def _copy(self, recipe: Recipe) -> Recipe | None:
        """None if it has no files that could change."""
        if all(Path(each.path).is_relative_to(self._folder) for each in recipe.all_files()):
            return None
        frozen_files.keep(recipe, self._folder)
        return frozen_files.kept(recipe, self._folder)

    def _in_place(self, entry: Side | GameEntry) -> Recipe:
        text = (
            f"a copy of {entry.label} does not repeat its play, so it plays where it lies. Leave"
            " its files alone until the run ends. If it reads others, list them: files=[...]."
        )
        self._loader.emit(Caution(text))
        return entry.recipe

    def _plays_alike(self, side: Side, copy: Recipe, copied_game: GameEntry) -> bool:
        game, own = self._part.game, self._part.limits
        work = own.work or (_PRACTICE_WORK if own.timed or side.traits.needs_budget else None)
        limits = Limits(own.max_moves, work=work, work_slack=own.work_slack)

        def play(
            game: GameEntry, recipe: Recipe, like: Rehearsed | Fault | None
        ) -> Rehearsed | Fault:
            seated = Seated(replace(recipe, log=None), limits)
            task = self._practice.alone(game, seated, side.traits, games=1)
            expected = like.games if isinstance(like, Rehearsed) else []
            task = replace(task, expected=expected, in_new_instances=True)
            return self._practice.play([task])[0]

        if side.traits.waits and side.recipe.revised and not side.recipe.has_target:
            return True  # It reads only the files in its spec, and a move costs money.
        can_repeat = side.traits.deterministic and game.deterministic
        original = play(game, side.recipe, None) if can_repeat else None
        copied = play(copied_game, copy, original)
        if isinstance(copied, Fault):  # A fault that the original has too is the run's to record.
            original = original or play(game, side.recipe, None)
            return isinstance(original, Fault) and original.kind == copied.kind
        unlisted = isinstance(original, Rehearsed) and original.unlisted
        return not (unlisted or copied.unlisted or copied.difference)
