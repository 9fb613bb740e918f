"""Seats policies for a referee, each kept as far from the others as it needs to be."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.hosts.build import Built
from arena.hosts.generators import OwnGenerators, seeding
from arena.hosts.inputs import Input
from arena.hosts.isolation import Isolated
from arena.hosts.pulse import BEAT, GAME
from arena.play.batches import Batcher, Row, play_in_step
from arena.play.component_cache import ComponentCache, shares_process_with_game
from arena.play.episode import LiveGame
from arena.play.player import Player
from arena.play.records import Limits, Record
from arena.play.referee import NOBODY, Referee
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe


class Seated(Struct, frozen=True):
    """A policy, with the limits that it plays under."""

    recipe: Recipe
    limits: Limits
    anew: bool = False  # built again for each game, because it keeps state


def player_of(built: Built, limits: Limits, game: GameEntry, live: LiveGame) -> Player:
    """A revision vouches for play that needs no global generator."""
    act, members = getattr(built.component, "act", None), built.policy
    if built.shares_unvouched_code:
        if not isinstance(built.component, Isolated):  # which seeds them itself
            members = replace(members, reset=seeding(members.reset))
        game_draws = game.global_generators and not game.recipe.bundled
        if game_draws or not shares_process_with_game(game):
            own = OwnGenerators().around
            calls = {name: getattr(members, name) for name in ("reset", "game_ended", "act_batch")}
            members = replace(
                members, **{key: own(it) for key, it in calls.items() if callable(it)}
            )
            act = act and own(act)
    player = Player(act, members, limits, built.traits.reads_hidden)
    if callable(members.act_batch) and (not callable(act) or plays_in_step(live.seats, limits)):
        Batcher(members.act_batch, live.members.batch, members.batch_size).seat(player)
    return player


def plays_in_step(seats: int, limits: Limits) -> bool:
    """Whether games can share batches. A clock runs for one game, and an opponent plays one."""
    return seats == 1 and not limits.timed


@contextlib.contextmanager
def _not_preempting() -> Iterator[None]:
    """Otherwise Linux stops a program at each line that it writes, to let this process read it."""
    usual = hasattr(os, "SCHED_BATCH") and os.sched_getscheduler(0) == os.SCHED_OTHER

    def switch(policy: str) -> None:
        with contextlib.suppress(OSError):
            if usual:
                os.sched_setscheduler(0, getattr(os, policy), os.sched_param(0))

    switch("SCHED_BATCH")
    try:
        yield
    finally:
        switch("SCHED_OTHER")


class Seats:
    """A policy that holds several seats gets an instance for each, so they share no secrets."""

    def __init__(
        self, components: ComponentCache, game: GameEntry, seated: Sequence[Seated]
    ) -> None:
        self._components, self._game, self._seated = components, game, seated
        self._live, counts = components.game(game), Counter[str]()
        self._copies = []
        for each in seated:
            self._copies.append(counts[each.recipe.fingerprint])
            counts[each.recipe.fingerprint] += 1
        for seat in (seat for seat, each in enumerate(seated) if each.anew):
            self._discard(seat)
        self._hosts = [
            components.seated(each.recipe, game, seat, self._copies[seat])
            for seat, each in enumerate(seated)
        ]
        players = [
            player_of(built, each.limits, game, self._live)
            for built, each in zip(self._hosts, seated, strict=True)
        ]
        self.referee = Referee(self._live, players, seated[0].limits, components.pulse)

    @property
    def in_step(self) -> bool:
        batches = self.referee.players[0].batcher is not None
        return batches and plays_in_step(self._game.seats, self._seated[0].limits)

    @contextlib.contextmanager
    def for_play(self) -> Iterator[None]:
        """Spares each move two costs, where that changes nothing else."""
        first = self._seated[0]
        with contextlib.ExitStack() as stack:
            if shares_process_with_game(self._game) and not self._game.recipe.has_target:
                stack.enter_context(self._hosts[0].held())
            if not first.limits.timed and any(it.recipe.starts_programs for it in self._seated):
                stack.enter_context(_not_preempting())
            yield

    def play_in_step(self, seeds: list[int], records: list[Record], most_seconds: float) -> None:
        """Adds each game to `records` as it ends."""
        first, limits, rows = self.referee.players[0], self._seated[0].limits, []
        for _ in range(first.rows):
            player = first.for_another_row(limits)
            rows.append(Row(Referee(self._live, [player], limits, self.referee.pulse), records))
            if self._live.seeds_generators:
                rows[-1].wrapped_step = OwnGenerators().around(rows[-1].step)
        play_in_step(rows, seeds, most_seconds)

    def restart(self, seat: int) -> bool:
        """End a policy that has had a fault. False if it ran here, and may have harmed others."""
        if self._hosts[seat].shares_unvouched_code:
            return False
        if remote := self._hosts[seat].remote:
            remote.kill()
        self._discard(seat)
        return True

    def used(self, upset: int = NOBODY) -> tuple[list[Input], list[str]]:
        """The unlisted files and the libraries of all that played. A changed file is a fault.

        The process of the seat that had a fault or was interrupted may be too `upset` to ask.
        """
        components, inputs, libraries = self._components, [], set()
        recipes = {
            **{seat: it.recipe for seat, it in enumerate(self._seated)},
            GAME: self._game.recipe,
        }
        for actor, recipe in recipes.items():
            components.pulse[BEAT] = actor
            components.check_files(recipe, actor)
            if remote := actor != GAME and self._hosts[actor].remote:
                files, modules = ([], []) if actor == upset else remote.used()
                inputs += files
                libraries.update(modules)
            else:
                inputs += components.watch.inputs(recipe)
        return inputs, sorted(libraries.union(components.watch.libraries()))

    def _discard(self, seat: int) -> None:
        self._components.discard(self._seated[seat].recipe, self._game, self._copies[seat])
