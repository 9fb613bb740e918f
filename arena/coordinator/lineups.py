"""Decides which stored games a new run reuses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.design.formats import Seating
from arena.design.model import Design
from arena.design.runs import Run
from arena.seeds.ranges import Seeds
from arena.store.runs import Lineup
from arena.store.store import Store

Heir = tuple[str, tuple[str, ...]]  # a lineup's key, and the names in its seats or else none


@dataclass(frozen=True, kw_only=True)
class LineupChoice:
    store: Store
    design: Design  # of one part
    seeds: Seeds
    since: int  # the first run whose lineups may be reused
    earlier: Sequence[Run]  # the roster's last tournament, or the rounds before this one
    are_seeds_reusable: bool

    def reused(self) -> list[Lineup | None]:
        """For each seating, the stored lineup whose games count for it.

        Games that would not repeat count for one seating only, even between twins. Those that
        were played under the same names have the first claim.
        """
        part, runs = self.design.first, self.store.runs
        keys = {seating: part.key_of(seating) for seating in part.format.seatings}
        unshared = {key for seating, key in keys.items() if not part.repeats(seating)}
        inheritable = self._inheritable(unshared) if unshared and not self.design.paired else {}
        names = {it: tuple(part.policies[at].title for at in it) for it in keys}
        taken = {own.id for it, key in keys.items() if (own := inheritable.get((key, names[it])))}
        chosen, leaks = [], runs.leaks()  # Games from before a leak was found may have had it.
        for seating, key in keys.items():
            if part.repeats(seating):
                lineup = next(
                    (it for it in runs.lineups_like(key, seating, self.since) if it.shared), None
                )
            elif (lineup := inheritable.pop((key, names[seating]), None)) is None:
                other = inheritable.get((key, ()))
                lineup = other if other and other.id not in taken else None
                lineup = lineup or self._fullest(key, seating, taken)
                taken.add(lineup.id if lineup else 0)
            found = (
                max(leaks.get(part.policies[at].fingerprint, 0) for at in seating) if leaks else 0
            )
            lineup = lineup if lineup and lineup.first_run > found else None
            chosen.append(lineup and replace(lineup, policies=seating))
        return chosen

    def seat(self, run: int) -> None:
        """Gives each seating of a new run its lineup."""
        part, runs = self.design.first, self.store.runs
        repeated = {
            lineup.id: min(len(each.seeds), len(self.seeds))
            for each in self.earlier
            if each.design.round and each.row.root == runs.get(run).root
            for lineup in each.lineups
        }
        shared: dict[str, int] = {}
        rows = []
        for seating, stored in zip(part.format.seatings, self.reused(), strict=True):
            key, repeats = part.key_of(seating), part.repeats(seating)
            lineup = stored.id if stored else shared.get(key) or runs.add_lineup(run, key, repeats)
            if repeats:
                shared[key] = lineup
            rows.append((lineup, seating, repeated.get(lineup, 0)))
        runs.add_seatings(run, rows)

    def _fullest(self, key: str, seating: Seating, taken: set[int]) -> Lineup | None:
        """Where only a policy's own chance varies, any stored game is as good as a new one."""
        part, store = self.design.first, self.store
        if part.limits.timed or not (self.are_seeds_reusable and part.game.deterministic):
            return None
        alike = store.runs.lineups_like(key, seating, self.since)
        free = [it for it in alike if not (it.shared or it.is_older or it.id in taken)]
        # The newest wins a tie, so that the games of a fresh attempt take the place of the old.
        return max(
            free, key=lambda it: (store.games.count_on(it, self.seeds.spans), it.id), default=None
        )

    def _inheritable(self, keys: set[str]) -> dict[Heir, Lineup]:
        """The lineups of the earlier tournaments that this one follows or extends."""
        runs, found = self.store.runs, dict[Heir, Lineup]()
        makers = {it.first_run for key in keys for it in runs.lineups_like(key, (), self.since)}
        others = [Run.load(self.store, runs.get(each)) for each in sorted(makers)]
        for other in (*filter(self._continues, others), *self.earlier):
            for lineup in (each for each in other.lineups if each.first_run >= self.since):
                titles = tuple(side.title for side in other.seated(lineup))
                found[lineup.key, titles] = found[lineup.key, ()] = lineup
        return found

    def _continues(self, other: Run) -> bool:
        mine, theirs = (
            {it.fingerprint for it in each.first.policies} for each in (self.design, other.design)
        )
        same_roster = self.design.roster and self.design.roster == other.design.roster
        return not other.design.paired and bool(
            same_roster or (other.seeds == self.seeds and theirs <= mine)
        )
