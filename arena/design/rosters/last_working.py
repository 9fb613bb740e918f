"""Keeps an author's last working version in play, when a newer one does not work."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from arena.design.model import Participants
from arena.design.rosters.loading import Loaded, RosterLoader
from arena.design.sides import Absent, Side
from arena.hosts.faults import Fault
from arena.play.playing import Play
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.plugin.output_log import OutputLog
from arena.workers.dispatch import Workers


def with_last_working(
    loaded: Loaded,
    earlier: Sequence[Side],
    roster: RosterLoader,
    faulty: Callable[[list[Side]], Iterator[Absent]],
) -> Loaded:
    """`earlier` are the sides of the roster's last tournament. They may have had other names."""
    listed, planner = roster.listed(), roster.planner
    asked = [*loaded.sides, *(each.name for each in loaded.absent), *loaded.arriving]
    by_entry = {side.entry: side for side in earlier if side.entry}
    spares = {
        name: replace(side, name=name, label=name, role="entrant", odds=1.0)
        for name in asked
        if (side := by_entry.get(listed[name].entry or ""))
        and side.recipe.quota == planner.quota_of(listed[name])
        and bool(side.recipe.sandbox) == bool(planner.sandbox_of(listed[name]))
    }
    new = [
        it for at, it in loaded.sides.items() if spares.get(at, it).fingerprint != it.fingerprint
    ]
    failed = {it.name: it for it in (*loaded.absent, *(faulty(new) if new else ()))}
    kept = {
        name: side
        for name, side in spares.items()
        if (name in failed or name not in loaded.sides)
        and all(file.unchanged() for file in side.recipe.all_files())
    }
    absent = [
        replace(it, status="earlier version") if it.name in kept else it for it in failed.values()
    ]
    sides = {name: side for name, side in loaded.sides.items() if name not in failed} | kept
    in_order = {name: sides[name] for name in listed if name in sides}
    return dataclasses.replace(loaded, sides=in_order, absent=absent)


def failing_practice(
    participants: Participants, limits: Limits, workers: Workers
) -> Iterator[Absent]:
    """The sides that cannot finish a game against themselves."""
    game = participants.game
    tasks = [
        Play(
            game=game,
            seated=(Seated(side.recipe, limits),) * game.seats,
            seeds=[game.practice_seed],
            patience=workers.patience(limits),
        )
        for side in participants.sides
    ]
    for side, result in zip(participants.sides, workers.run(tasks, limits), strict=True):
        fault = result if isinstance(result, Fault) else result.fault
        if fault and fault.seat is not None:
            error = f"In a practice game it {fault.message}\n{fault.detail}".strip()
            if side.recipe.log:
                OutputLog(side.recipe.log).write(f"\n{error}\n".encode())
            yield Absent(side.title, error, version=side.fingerprint[:16], entry=side.entry)
