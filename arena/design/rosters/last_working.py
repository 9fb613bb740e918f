"""Keeps an author's last working version in play, when a newer one does not work."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from msgspec.structs import replace

from arena.design.entrants import Entrants
from arena.design.rosters.loading import Loaded
from arena.design.sides import Absent, Side
from arena.design.terms import limits_for
from arena.hosts.faults import Fault
from arena.play.playing import Play
from arena.play.seating import Seated
from arena.workers.dispatch import Workers


def with_last_working(
    loaded: Loaded, earlier: Mapping[str, Side], entrants: Entrants, workers: Workers
) -> Loaded:
    """`earlier` are the sides of the roster's last tournament, by their names."""
    planner, listed = entrants.roster_loader.planner, entrants.roster_loader.listed()
    spares = {
        name: replace(side, role="entrant", odds=1.0)
        for name, side in earlier.items()
        if name in listed
        and side.recipe.quota
        and side.recipe.quota == planner.quota_of(listed[name])
        if bool(side.recipe.sandbox) == bool(planner.sandbox_of(listed[name]))
        if all(file.unchanged() for file in side.recipe.all_files())
    }
    new = [
        side
        for name, side in loaded.sides.items()
        if name in spares and spares[name].fingerprint != side.fingerprint
    ]
    failed = {it.name: it for it in (*loaded.absent, *_faulty(new, entrants, workers))}
    arriving = set(loaded.arriving) - loaded.sides.keys()
    kept = {name: spares[name] for name in spares if name in failed or name in arriving}
    absent = [
        replace(it, status="earlier version") if it.name in kept else it for it in failed.values()
    ]
    sides = loaded.sides | kept
    in_order = {name: sides[name] for name in listed if name in sides}
    return dataclasses.replace(loaded, sides=in_order, absent=absent)


def _faulty(sides: list[Side], entrants: Entrants, workers: Workers) -> list[Absent]:
    """Those that cannot finish a practice game against themselves."""
    if not sides:
        return []
    participants = entrants.participants(sides)
    game, limits = participants.game, limits_for(participants, entrants.options)
    tasks = [
        Play(
            game=game,
            seated=(Seated(side.recipe, limits),) * game.seats,
            seeds=[game.practice_seed],
            patience=workers.patience(limits),
        )
        for side in sides
    ]
    faults = (it if isinstance(it, Fault) else it.fault for it in workers.run(tasks, limits))
    return [
        Absent(side.title, f"In a practice game it {fault.message}", version=side.fingerprint[:16])
        for side, fault in zip(sides, faults, strict=True)
        if fault and fault.seat is not None
    ]
