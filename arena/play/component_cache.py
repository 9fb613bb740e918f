"""A process's built components, kept between tasks."""

from __future__ import annotations

import copy
import functools
from pathlib import Path
from typing import Any

from arena.hosts.build import Built
from arena.hosts.faults import RuleBroken
from arena.hosts.guard import Guard
from arena.hosts.inputs import InputWatch
from arena.hosts.links import ProcessLink
from arena.hosts.pulse import BEAT, GAME, SEED
from arena.hosts.scratch import Scratch
from arena.hosts.tenants import Tenant, Warden
from arena.hosts.waiter import Waiter
from arena.play.episode import LiveGame
from arena.play.games import live_game
from arena.plugin.registry import Registry
from arena.specs.entries import GameEntry
from arena.specs.recipe import File, Recipe
from arena.specs.unlisted import stamp_of

_KEPT_HERE = 8
_MOST_TENANTS = 48
_SHARES_OF_MEMORY_A_CORE = 4  # Idle tenants may hold one of them.


class ComponentCache:
    """With a `guard`, it keeps contest entries in processes of their own.

    If it `separates` seats, it does the same for any user's Python that has company.
    """

    def __init__(
        self, pulse: memoryview, guard: Guard | None = None, separates: bool = False
    ) -> None:
        self.pulse, self._guard, self._separates = pulse, guard, separates
        self.watch, self.warden = InputWatch(pulse), Warden(pulse)
        self.waiter = Waiter(pulse)
        self.luck: dict[object, Any] = {}  # what measuring it has learnt, for a few lineups
        self.lanes: Any = None  # where the process keeps many games in flight
        self.cannot_cross: set[str] = set()  # games that must share a process with their policies
        self.speeds: dict[object, tuple[float, float]] = {}  # each with when it was measured
        self.tenants_kept = 2  # however much they hold
        self._kept: dict[object, Built] = {}  # the least recently used first
        self._stamps: dict[File, tuple[int, ...]] = {}
        self._kept_here = _KEPT_HERE

    def for_lane(self, waiter: Waiter) -> ComponentCache:
        """For one game in flight, which has its own instances of everything, in this process."""
        own = copy.copy(self)
        own.waiter, own._kept, own._separates = waiter, {}, False
        return own

    def get(self, recipe: Recipe, actor: int, copy: int = 0) -> Built:
        """The component, built once. Each `copy` is a separate instance."""
        return self._built(recipe, actor, copy, is_apart=recipe.quota is not None)

    def seated(self, recipe: Recipe, game: GameEntry, seat: int, copy: int) -> Built:
        """A policy for one seat."""
        has_company = self._separates and not shares_process_with_game(game)
        can_cross = game.fingerprint not in self.cannot_cross
        if recipe.has_target and (recipe.quota or has_company) and can_cross and self._guard:
            return self._built(recipe, seat, (copy, game.fingerprint), True, game.recipe)
        return self._built(
            recipe, seat, (copy, "here") if recipe.has_target and recipe.quota else copy
        )

    def game(self, entry: GameEntry) -> LiveGame:
        # Room for every seat, the game and a model of its scores, so that none closes in play.
        self._kept_here = max(self._kept_here, entry.seats + 2)
        self.tenants_kept = max(self.tenants_kept, entry.seats)
        return live_game(self.get(entry.recipe, GAME).component, entry)

    def new_game(self, entry: GameEntry) -> LiveGame:
        """In place of the instance that was in use."""
        self._close(_key(entry.recipe, 0))
        return self.game(entry)

    @functools.cached_property
    def registry(self) -> Registry:
        return Registry()

    @functools.cached_property
    def stand_in(self) -> Recipe:
        from arena.specs.resolve import Resolver

        return Resolver(self.registry, Path("/")).resolve("policy", "random")

    def discard(self, recipe: Recipe, game: GameEntry, copy: int) -> None:
        """So that it is built anew when it is next wanted, here or in a process of its own."""
        for place in (copy, (copy, "here"), (copy, game.fingerprint)):
            self._close(_key(recipe, place))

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

    def close(self, spare_unplayed: bool = False) -> None:
        for key, built in list(reversed(self._kept.items())):
            if not (spare_unplayed and built.tenant and not built.tenant.has_played):
                self._close(key)

    def _built(
        self,
        recipe: Recipe,
        actor: int,
        copy: object,
        is_apart: bool = False,
        game: Recipe | None = None,
    ) -> Built:
        self.pulse[SEED], self.pulse[BEAT] = -1, actor
        key = _key(recipe, copy)
        self.watch.assign(actor, recipe)
        if (kept := self._kept.get(key)) and kept.tenant and kept.tenant.is_spoilt:
            self._close(key)
        if built := self._kept.pop(key, None):
            if built.tenant:
                self.warden.wake(built.tenant)
        else:
            self.watch.admit(recipe)
            self.check_files(recipe, actor)
            built = self._build(
                recipe, self._guard if is_apart and recipe.has_target else None, game
            )
        self._kept[key] = built
        return built

    def _build(self, recipe: Recipe, guard: Guard | None, game: Recipe | None) -> Built:
        source = recipe.scratch_source
        if not (guard or source or (recipe.kind == "policy" and recipe.starts_programs)):
            here = [key for key, it in self._kept.items() if it.tenant is None]
            if len(here) >= self._kept_here:
                self._close(here[0])
            return Built(recipe)
        self._make_room_for_tenant()
        has_files = source or recipe.sandbox is not None
        tenant = Tenant(recipe.quota, Scratch(source) if has_files else None)
        self.warden.wake(tenant)
        # The game's classes come with its observations.
        kept = self._kept.get(_key(game, 0)) if game and game.revised else None
        modules = [type(kept.component).__module__] if kept else []
        link = functools.partial(ProcessLink, guard, self.pulse, tenant, modules) if guard else None
        try:
            return Built(recipe, tenant, link, game)
        except BaseException as error:
            tenant.kill()
            self._evict(tenant)
            raise tenant.breach or error from None

    def _make_room_for_tenant(self) -> None:
        tenants = {key: it.tenant for key, it in self._kept.items() if it.tenant}
        if len(tenants) < self.tenants_kept:
            return
        from arena.hosts.usage import share_of_memory

        self.warden.pause_idle()  # which measures them
        room = share_of_memory(_SHARES_OF_MEMORY_A_CORE)
        while len(tenants) >= self.tenants_kept and (
            len(tenants) >= _MOST_TENANTS or sum(it.bytes_held for it in tenants.values()) > room
        ):
            del tenants[oldest := next(iter(tenants))]
            self._close(oldest)

    def _close(self, key: object) -> None:
        """An entry has only a scratch copy to write to, so its end is not worth waiting for."""
        if (built := self._kept.pop(key, None)) is None:
            return
        if tenant := built.tenant:
            self.warden.wake(tenant)
            if tenant.quota:
                tenant.kill()
        try:
            built.close()
        finally:
            if tenant:
                self._evict(tenant)

    def _evict(self, tenant: Tenant) -> None:
        self.warden.forget(tenant)
        if tenant.scratch:
            tenant.scratch.remove()


def shares_process_with_game(game: GameEntry) -> bool:
    """A lone policy has no other seat to disturb, and so saves the cost of crossing processes."""
    return game.seats == 1


def _key(recipe: Recipe, copy: object) -> object:
    """A frozen copy has its original's fingerprint, but must be built from its own files."""
    return recipe.located, copy, recipe.log
