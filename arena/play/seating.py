"""Seats policies for a referee, each kept as far from the others as it needs to be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.play.component_cache import ComponentCache
from arena.play.generators import OwnGenerators, seeding
from arena.play.inputs import Input
from arena.play.pulse import BEAT, GAME
from arena.play.records import Limits
from arena.play.referee import Player, Referee
from arena.play.seat_process import SeatProcess
from arena.specs.build import Built
from arena.specs.entries import GameEntry
from arena.specs.isolation import Isolated
from arena.specs.recipe import Recipe


class Seated(Struct, frozen=True):
    """A policy, with the limits that it plays under."""

    recipe: Recipe
    limits: Limits


def player_of(built: Built, limits: Limits, game: GameEntry) -> Player:
    """A policy in this process. A revision vouches for play that needs no global generator."""
    act, members = built.component.act, built.policy
    if built.recipe.runs_unvouched_code:
        if not isinstance(built.component, Isolated):  # which seeds them itself
            members = replace(members, reset=seeding(members.reset))
        if not (game.recipe.bundled and shares_process_with_game(game)):
            own = OwnGenerators().around
            ended = own(members.game_ended) if callable(members.game_ended) else None
            assert members.reset
            act, members = own(act), replace(members, reset=own(members.reset), game_ended=ended)
    return Player(act, members, limits, built.traits.reads_hidden)


def shares_process_with_game(game: GameEntry) -> bool:
    """A lone policy has no other seat to disturb, and so saves the cost of crossing processes."""
    return game.seats == 1


class Seating:
    """A policy that holds several seats gets an instance for each, so they share no secrets."""

    def __init__(
        self, components: ComponentCache, game: GameEntry, seated: Sequence[Seated]
    ) -> None:
        self._components, self._game, self._seated = components, game, seated
        self._processes: dict[int, SeatProcess] = {}
        live, copies = components.game(game), Counter[str]()
        players = []
        for seat, each in enumerate(seated):
            players.append(self._player(seat, each, copies[each.recipe.fingerprint]))
            copies[each.recipe.fingerprint] += 1
        self.referee = Referee(live, players, seated[0].limits.max_moves, components.pulse)

    def used(self, responsive: bool) -> tuple[list[Input], list[str]]:
        """The unlisted files and the libraries of all that played. A changed file is a fault.

        After a fault or an interruption, a seat's process may not be `responsive` enough to ask.
        """
        components, inputs, libraries = self._components, [], set()
        recipes = {
            **{seat: it.recipe for seat, it in enumerate(self._seated)},
            GAME: self._game.recipe,
        }
        for actor, recipe in recipes.items():
            components.pulse[BEAT] = actor
            components.check_files(recipe, actor)
            if process := self._processes.get(actor):
                files, modules = process.used() if responsive else ([], [])
                inputs += files
                libraries.update(modules)
            else:
                inputs += components.watch.inputs(recipe)
        return inputs, sorted(libraries.union(components.watch.libraries()))

    def _player(self, seat: int, seated: Seated, copy: int) -> Player:
        components, game = self._components, self._game
        can_cross = components.guard and game.fingerprint not in components.cannot_cross
        if seated.recipe.has_target and can_cross and not shares_process_with_game(game):
            self._processes[seat] = components.in_own_process(
                seated.recipe, game.recipe, seat, copy
            )
            return self._processes[seat].player(seated.limits)
        return player_of(components.get(seated.recipe, seat, copy), seated.limits, game)
