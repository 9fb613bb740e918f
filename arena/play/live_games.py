"""Components that are built in the command's own process, and not in a worker."""

from __future__ import annotations

from arena.errors import InputError
from arena.hosts.build import Built
from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.specs.entries import GameEntry, changed_files
from arena.specs.recipe import Recipe


class LiveGames:
    """For replays, and for the ledger. Each is built once."""

    def __init__(self) -> None:
        self._built: dict[str, Built] = {}

    def __contains__(self, fingerprint: str) -> bool:
        return fingerprint in self._built

    def get(self, entry: GameEntry) -> LiveGame:
        if entry.fingerprint not in self._built:
            self._built[entry.fingerprint] = build_game(entry)
        return live_game(self._built[entry.fingerprint].component, entry)

    def close(self) -> None:
        while self._built:
            self._built.popitem()[1].close()


def build_game(entry: GameEntry) -> Built:
    if changed := changed_files([entry]):
        raise InputError(f"The game {entry.label} needs {changed[0]} as it was. Restore it.")
    return build_here(entry.recipe)


def build_here(recipe: Recipe) -> Built:
    try:
        return Built(recipe)
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise InputError(f"Cannot start the {recipe.kind} {recipe.name}: {kind}{error}") from None
