"""Chooses who meets whom in a tournament: all the tables, or a sample of them."""

from __future__ import annotations

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from arena.design.formats import Seating
from arena.design.model import Design
from arena.design.pairings import sampled_meetings, seeds_and_meetings
from arena.design.tables import balanced_tables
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
    size = 2 if sides < seats or design.pooled else seats
    kept = [table for table in kept if len(table) == size]
    opponents = len(part.sides) / sides if part.sides_meet else 1  # the members of each
    block = part.block_games if part.sides_meet else part.block_games // 2
    blocks = (games or 0) / (block * opponents)
    tables: Sequence[Seating] = []
    one_way = False
    if part.gauntlet or not part.sides_meet or sides < 2:
        count = math.ceil(blocks) or count
    elif games:
        count, tables, one_way = _sample(sides, size, blocks, count, kept)
    elif size > 2:
        tables = _whole_field(sides, size, kept)
    seated = [tuple(order[place] for place in table) for table in tables]
    return design.with_parts(
        lambda it: replace(it, seeds=it.seeds.first(count), tables=seated, one_way=one_way)
    )


def _sample(
    sides: int, size: int, blocks: float, seeds: int, kept: list[Seating]
) -> tuple[int, list[Seating], bool]:
    """Its seeds, its meetings, and whether each table goes round in one direction only.

    One direction is enough in a sample, since a side has other neighbours at each table.
    """
    every, ways = math.comb(sides - 1, size - 1), 1 if size == 2 else 2
    # A sample of nearly all the tables would be hard to balance, and would save little.
    most = every - 1 if size == 2 else every // 2
    some = range(2, min(most, max(2, math.ceil(ways * blocks))) + 1)
    count, each = seeds_and_meetings(ways * blocks, seeds, [*some, ways * every])
    if each in some:
        return count, sampled_meetings(sides, size, each, kept), size > 2
    return count, [] if size == 2 else list(itertools.combinations(range(sides), size)), False


def _whole_field(sides: int, size: int, kept: list[Seating]) -> list[Seating]:
    """An entry that comes, goes or changes must not reseat everybody else."""
    tables = balanced_tables(sides, size)
    if not kept or len(tables) == math.comb(sides, size):
        return tables
    counts = Counter(itertools.chain(*kept))
    enough = math.ceil(2 * (sides - 1) / (size - 1))  # to meet each other side twice
    return sampled_meetings(sides, size, max(enough, statistics.median_low(counts.values())), kept)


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
