"""Seats policies for a referee, each kept as far from the others as it needs to be."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.hosts.build import Built
from arena.hosts.faults import RuleBroken
from arena.hosts.generators import OwnGenerators, seeding
from arena.hosts.inputs import Input
from arena.hosts.isolation import Isolated
from arena.hosts.pulse import BEAT, GAME
from arena.hosts.stated import Drawer
from arena.hosts.waiter import Around, Waiter
from arena.play.batches import Batcher, Row, play_in_step
from arena.play.component_cache import ComponentCache, shares_process_with_game
from arena.play.episode import LiveGame
from arena.play.player import Player
from arena.play.records import Limits, Record
from arena.play.referee import Referee
from arena.plugin.budget import add_charges
from arena.plugin.members import PolicyMembers
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe


class Seated(Struct, frozen=True):
    """A policy, with the limits that it plays under."""

    recipe: Recipe
    limits: Limits
    anew: bool = False  # built again for each game, because it keeps state


def player_of(
    built: Built, limits: Limits, game: GameEntry, live: LiveGame, waiter: Waiter
) -> Player:
    """A revision vouches for play that needs no global generator."""
    act: Any = getattr(built.component, "act", None)
    around: Around = built.around
    members, is_async = built.policy, built.is_async
    if members.probabilities and not built.recipe.bundled:  # Arena vouches for its own draws.
        drawer = Drawer(members.probabilities, members.reset)
        act, members = drawer.act, replace(members, reset=drawer.reset, act_batch=None)
    if built.shares_unvouched_code:
        if not isinstance(built.component, Isolated):  # which seeds them itself
            members = replace(members, reset=seeding(members.reset))
        game_draws = game.global_generators and not game.recipe.bundled
        if game_draws or is_async or not shares_process_with_game(game):
            own = OwnGenerators()
            members, act = _wrapped(members, act, own.around)
            around = lambda step: own.around(built.around(step))  # noqa: E731
    if (tenant := built.tenant) and tenant.quota and limits.timed and not tenant.quota.ponder:
        tenant.takes_turns = game.has_moves  # Only its referee knows whose turn it is.
        members, act = _wrapped(members, act, tenant.in_turn)
    player = Player(act, members, limits, built.traits.reads_hidden)
    player.tenant, player.fingerprint = tenant, built.recipe.fingerprint
    player.waiter, player.waits = waiter, is_async
    player.is_entry = built.recipe.quota is not None
    player.repeats = built.traits.deterministic and not limits.timed
    if is_async:
        player.act = lambda *asked: waiter.answer(act(*asked), around, player.allowed)
    elif callable(members.act_batch) and (not callable(act) or plays_in_step(live.seats, limits)):
        Batcher(members.act_batch, live.members.batch, members.batch_size).seat(player)
    return player


def _wrapped(
    members: PolicyMembers, act: Any, wrap: Callable[[Any], Any]
) -> tuple[PolicyMembers, Any]:
    calls = {name: getattr(members, name) for name in ("reset", "game_ended", "act_batch")}
    wrapped = {name: wrap(call) for name, call in calls.items() if callable(call)}
    return replace(members, **wrapped), act and wrap(act)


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


def _used_by(host: Built) -> tuple[list[Input], list[str]]:
    """One that has been ended since its last game will be started again."""
    assert host.remote and host.tenant
    try:
        used: tuple[list[Input], list[str]] = host.tenant.in_turn(host.remote.used)()
    except RuleBroken as error:
        if error.kind == "changed":
            raise
        host.tenant.kill()
        return [], []
    return used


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
        self._hosts: list[Built] = []
        players = []
        for seat, each in enumerate(seated):
            self._hosts.append(
                built := components.seated(each.recipe, game, seat, self._copies[seat])
            )
            players.append(player_of(built, each.limits, game, self._live, components.waiter))
            if built.tenant and built.tenant.takes_turns:
                built.tenant.pause()
        self._tenants = [each.tenant for each in self._hosts if each.tenant]
        self._are_for_one_game = any(each.anew for each in seated)
        self.referee = Referee(self._live, players, seated[0].limits, components.pulse)
        if seated[0].limits.stand_in:
            self.referee.stand_in = self._stand_in
        if seated[0].limits.timed:
            components.warden.pause_idle()

    @property
    def are_used_up(self) -> bool:
        """Whether the next game needs new ones."""
        if self._are_for_one_game or self.referee.upset:
            return True
        return bool(self._tenants) and any(each.is_spoilt for each in self._tenants)

    @property
    def in_step(self) -> bool:
        batches = self.referee.players[0].batcher is not None
        return batches and plays_in_step(self._game.seats, self._seated[0].limits)

    @contextlib.contextmanager
    def for_play(self) -> Iterator[None]:
        """Spares each move two costs, where that changes nothing else."""
        first = self._seated[0]
        if self._components.waiter.is_lane:  # Other games come between its moves.
            yield
            return
        with contextlib.ExitStack() as stack:
            if shares_process_with_game(self._game) and not self._game.recipe.has_target:
                stack.enter_context(self._hosts[0].held())
            by_lines = (it.recipe.starts_programs and not it.remote for it in self._hosts)
            if not first.limits.timed and any(by_lines):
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

    def paid(self) -> dict[str, float]:
        """All that its policies have charged, in whatever games."""
        total: dict[str, float] = {}
        for player in self.referee.players:
            if player.batcher is None:
                player.collect_charges()
            add_charges(total, player.paid)
        return total

    def restart(self, seat: int, out_of_memory: bool) -> bool:
        """End a policy that has had a fault. False if it ran here, and may have harmed others."""
        host = self._hosts[seat]
        if host.shares_unvouched_code or (out_of_memory and host.tenant is None):
            return False
        if host.tenant:
            host.tenant.kill()
        self._discard(seat)
        return True

    def used(self, upset: Container[int] = ()) -> tuple[list[Input], list[str]]:
        """The unlisted files and the libraries of all that played. A changed file is a fault.

        The process of a seat that had a fault or was interrupted may be too `upset` to ask.
        """
        components, inputs, libraries = self._components, [], set()
        recipes = {
            **{seat: it.recipe for seat, it in enumerate(self._seated)},
            GAME: self._game.recipe,
        }
        for actor, recipe in recipes.items():
            components.pulse[BEAT] = actor
            components.check_files(recipe, actor)
            if actor != GAME and self._hosts[actor].remote:
                files, modules = ([], []) if actor in upset else _used_by(self._hosts[actor])
                inputs += files
                libraries.update(modules)
            else:
                inputs += components.watch.inputs(recipe)
        return inputs, sorted(libraries.union(components.watch.libraries()))

    def _stand_in(self) -> Player:
        unlimited = Limits(self._seated[0].limits.max_moves)
        built, waiter = Built(self._components.stand_in), self._components.waiter
        return player_of(built, unlimited, self._game, self._live, waiter)

    def _discard(self, seat: int) -> None:
        self._components.discard(self._seated[seat].recipe, self._game, self._copies[seat])
