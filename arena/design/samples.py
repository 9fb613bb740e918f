"""Chooses who meets whom in a tournament: all the tables, or a sample of them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec.structs import replace

from arena.design.formats import Seating
from arena.design.model import Design
from arena.design.pairings import balanced_pairings, seeds_and_meetings
from arena.design.tables import balanced_tables, sampled_tables
from arena.errors import InputError


def with_meetings(design: Design, last: Design | None = None) -> Design:
    """With its tables; and under `games_each`, with only the seeds that so many games take.

    The sides are seated by fingerprint, so that neither their order nor their names matter.
    `last` is the roster's last tournament, whose meetings are kept where they can be.
    """
    part, games = design.first, design.games_each
    if games is not None and (not isinstance(games, int) or games < 1):
        raise InputError(f"games_each must be a whole number above 0, not {games!r}.")
    sides, seats, count = len(part.members), part.game.seats, part.seeds.count
    odds = [part.sides[places[0]].odds for places in part.members]
    order = sorted(range(sides), key=lambda side: (design.fingerprint_of(side), odds[side]))
    kept = _kept(design, order, last)
    # A meeting of groups takes two at a time, so that each result is of two members.
    in_pairs = seats == 2 or sides < seats or design.pooled
    opponents = len(part.sides) / sides if part.sides_meet else 1  # the members of each
    block = part.block_games if part.sides_meet else part.block_games // 2
    blocks = math.ceil((games or 0) / (block * opponents))
    tables: Sequence[Seating] = []
    if not part.sides_meet or part.gauntlet or sides < 2:
        count = blocks or count
    elif in_pairs and games:
        count, each = seeds_and_meetings(blocks, count, sides - 1)
        pairs = [(table[0], table[1]) for table in kept if len(table) == 2]
        tables = balanced_pairings(sides, each, pairs) if each < sides - 1 else []
    elif not in_pairs:
        if games:
            count, each = seeds_and_meetings(blocks, count, math.comb(sides - 1, seats - 1))
        tables = sampled_tables(sides, seats, each) if games else balanced_tables(sides, seats)
        is_sample = len(tables) < math.comb(sides, seats)
        if is_sample and last and len(kept) == len(last.first.tables) == len(tables):
            tables = kept  # An entry's new code must not reseat everybody else.
    seated = [tuple(order[place] for place in table) for table in tables]
    return design.with_parts(lambda it: replace(it, seeds=it.seeds.first(count), tables=seated))


def _kept(design: Design, order: list[int], last: Design | None) -> list[Seating]:
    """The last tournament's meetings between sides that are still here, by their names."""
    if last is None or last.first.gauntlet or not last.first.sides_meet:
        return []
    if (last.games_each or math.inf) > (design.games_each or math.inf):
        return []
    names, old_names = design.first.side_names, last.first.side_names
    place = {names[side]: at for at, side in enumerate(order)}
    tables = ([old_names[side] for side in each] for each in last.first.meetings)
    return [tuple(place[name] for name in each) for each in tables if place.keys() >= set(each)]
