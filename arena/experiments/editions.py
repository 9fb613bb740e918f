"""A roster's tournaments. Each change of its sides makes a new edition, which inherits games."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.rosters.file import Roster
from arena.running.formats import Field, Seating, sampled_tables, sides_meet
from arena.running.pairings import Pairing, balanced_pairings, seeds_and_meetings
from arena.running.runs import Edition, Proposal, Run
from arena.running.sides import Absent
from arena.store.store import Store


def roster_name(store: Store, roster: Roster) -> str:
    """It stays the same when the roster and the store move together."""
    return os.path.relpath(roster.path.resolve(), store.path.parent)


def last_edition(store: Store, roster: Roster) -> Run | None:
    row = store.runs.last_of_roster(roster_name(store, roster))
    return Run.load(store, row) if row else None


def as_edition(
    store: Store, proposal: Proposal, roster: Roster, absent: Sequence[Absent], last: Run | None
) -> Proposal:
    """The last edition again if nothing has changed. Otherwise the next, even if it is like an
    older one, so that the newest run of a roster always has its present sides.
    """
    number = last.registration.edition.number if last and last.registration.edition else 0
    edition = Edition(roster_name(store, roster), number, [each.name for each in absent])
    proposal = dataclasses.replace(proposal, edition=edition, absent=list(absent), follows=last)
    if last and proposal.request == store.runs.request_of(last.row.id):
        return proposal
    return dataclasses.replace(proposal, edition=replace(edition, number=number + 1))


def with_games_each(proposal: Proposal, games: int | None, last: Run | None) -> Proposal:
    """Cuts down the seeds and the meetings, so that each side has about so many games."""
    if games is None:
        return proposal
    if not isinstance(games, int) or games < 1:
        raise InputError(f"games_each must be a whole number above 0, not {games!r}.")
    if proposal.gauntlet:
        raise InputError("A gauntlet has its own pairings. Give --gauntlet or --games-each.")
    participants, request = proposal.participants, proposal.seeds
    sides, seats = len(participants.sides), participants.game.seats
    tables: list[Seating]
    if not sides_meet(participants):
        block = len(Field(1, seats, participants.field or [None]).seatings)
        count, tables = min(request.count, math.ceil(games / block)), []
    elif seats == 2 or sides < seats:
        blocks = math.ceil(games / (2 if seats == 2 else 2 * seats))
        count, opponents = seeds_and_meetings(blocks, request.count, sides - 1)
        kept = _kept_pairings(proposal, games, last)
        few = seats == 2 and opponents < sides - 1
        tables = [*balanced_pairings(sides, opponents, kept)] if few else []
    else:
        most = math.comb(sides - 1, seats - 1)
        count, each = seeds_and_meetings(math.ceil(games / (2 * seats)), request.count, most)
        tables = sampled_tables(sides, seats, each)
    return dataclasses.replace(
        proposal, seeds=request.first(count), sample=tables, games_each=games
    )


def _kept_pairings(proposal: Proposal, games: int, last: Run | None) -> list[Pairing]:
    """Those of the last edition, between sides that are still here, by their names."""
    if last is None or not 0 < (last.registration.games_each or 0) <= games:
        return []
    now = {side.title: index for index, side in enumerate(proposal.participants.sides)}
    titles = ([last.details.sides[it].title for it in each.sides] for each in last.format.meetings)
    pairs = (each for each in titles if len(each) == 2 and now.keys() >= set(each))
    return [(now[one], now[other]) for one, other in pairs]
