"""Stores games that were played elsewhere as a run, so that they can be rated and replayed."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.coordinator.proposal import Proposal
from arena.design.formats import Format, HeadToHead, OneSeat, Seating, Tables
from arena.design.imported import imported_side
from arena.design.loader import Loader
from arena.design.model import Design, Imported, Part
from arena.design.naming import MAX_POLICIES, checked_name
from arena.design.runs import Run
from arena.design.sides import Role
from arena.errors import InputError
from arena.events import Caution
from arena.play.episode import LiveGame
from arena.play.records import Limits, Record, SeatRecord, pack
from arena.play.replay import episode_apart
from arena.seeds.ledger import SeedRequest
from arena.seeds.ranges import Seeds
from arena.specs.entries import GameEntry
from arena.specs.recipe import digest

_MOST_CELLS = 20_000_000  # pairings times seeds


class _Game(Struct, forbid_unknown_fields=True):
    seed: Annotated[int, Meta(ge=0, lt=2**63 - 1)]
    policies: tuple[str, ...]
    scores: tuple[float, ...]
    end: str = "finished"
    actions: list[Any] = []
    opening: str | None = None
    notes: list[dict[str, Any] | None] | None = None


Games = dict[tuple[str, ...], dict[int, _Game]]  # by the names in the seats, and by seed


def propose_import(
    loader: Loader, rows: Iterable[Mapping[str, Any]], game: str, source: str
) -> Proposal:
    entry = replace(loader.game_for(game), metrics=[])  # Imported games have none.
    given = _read(rows, source, entry)
    if not (games := _whole_blocks(given, entry.seats)):
        raise InputError(f"{source} holds no {_block_text(entry.seats)}. Arena measures by those.")
    if lone := sum(map(len, given.values())) - sum(map(len, games.values())):
        text = f"have no partner, and are left out. Each must be in a {_block_text(entry.seats)}."
        loader.emit(Caution(f"{lone:,} of the games in {source} {text}"))
    return Proposal(
        _design(entry, games, source),
        store_games=functools.partial(_store, games, loader.live_games.get(entry)),
    )


def _block_text(seats: int) -> str:
    return {
        1: "block: a game of every side on one seed",
        2: "pair: two games from one opening, with the seats exchanged",
    }.get(seats, "block: the games of one table on one seed, with the sides going round the seats")


def _read(rows: Iterable[Mapping[str, Any]], source: str, entry: GameEntry) -> Games:
    games: Games = defaultdict(dict)
    for number, row in enumerate(rows, 1):
        try:
            game = msgspec.convert(row, _Game)
        except msgspec.ValidationError as error:
            raise InputError(f"{source}, game {number}: {error}.") from None
        problems = {
            f"needs a policy and a score for each of {entry.seats} seats": {entry.seats}
            != {len(game.policies), len(game.scores)},
            "has one name in every seat": len(set(game.policies)) == 1 < entry.seats,
            "repeats the seed and the seats of another": game.seed in games[game.policies],
            "has a score that is not a finite number": not all(map(math.isfinite, game.scores)),
            "has a score that is not 0, 0.5 or 1": entry.scoring == "outcome"
            and not {0, 0.5, 1}.issuperset(game.scores),
        }
        if problem := next((text for text, applies in problems.items() if applies), None):
            raise InputError(f"{source}: game {number} {problem}.")
        games[game.policies][game.seed] = game
    return dict(games)


def _whole_blocks(given: Games, seats: int) -> Games:
    """The games whose every partner is there."""
    names = list(dict.fromkeys(name for each in given for name in each))
    format = _format(names, given, seats)[0]
    blocks = [[format.seatings[slot] for slot in each.slots] for each in format.meetings]
    games: Games = {}
    for block in blocks if seats > 1 else [format.seatings]:
        own = [tuple(names[at] for at in seating) for seating in block]
        seeds = set.intersection(*(set(given.get(each, ())) for each in own)) if own else set()
        games |= {
            it: {seed: given[it][seed] for seed in given[it] if seed in seeds}
            for it in own
            if seeds
        }
    return {seated: games[seated] for seated in given if seated in games}


def _format(names: list[str], games: Games, seats: int) -> tuple[Format, list[Seating], bool]:
    """With its tables, and whether they go round one way. Two sides play head to head."""
    seatings = [tuple(map(names.index, each)) for each in games]
    full = [each for each in seatings if len(set(each)) == seats > 2]
    if not full:
        pairs = sorted({tuple(sorted(set(each))) for each in seatings if len(set(each)) == 2})
        return (OneSeat(len(names)) if seats == 1 else HeadToHead(seats, pairs)), pairs, False
    tables = list({frozenset(each): each for each in reversed(full)}.values())
    one_way = not set(full).issuperset(each[::-1] for each in tables)
    return Tables(tables, one_way), tables, one_way


def _design(entry: GameEntry, games: Games, source: str) -> Design:
    names = list(dict.fromkeys(name for each in games for name in each))
    seeds = Seeds.of((seed, 1) for seed in sorted({seed for own in games.values() for seed in own}))
    if len(names) > MAX_POLICIES or len(games) // 2 * len(seeds) > _MOST_CELLS:
        raise InputError(f"{source} has too many players and openings for one run. Split it.")
    content = digest([[*each, pack(list(own.values())).hex()] for each, own in games.items()])
    roles: list[Role] = ["candidate", "baseline"] if len(names) == 2 else ["entrant"] * len(names)
    sides = [
        imported_side(it, role, name=checked_name(it), games=content)
        for it, role in zip(names, roles, strict=True)
    ]
    _, tables, one_way = _format(names, games, entry.seats)
    request = SeedRequest(f"{len(seeds):,} openings", seeds, len(seeds), open=False)
    limits = Limits(entry.max_moves)
    part = Part(
        game=entry, policies=sides, seeds=request, limits=limits, tables=tables, one_way=one_way
    )
    return Design(parts=[part], paired=len(names) == 2, imported=Imported(source, content))


def _store(games: Games, live: LiveGame, run: Run) -> None:
    with run.store.writing():
        for lineup in run.lineups:
            own = games[tuple(side.title for side in run.seated(lineup))]
            records = [_record(each, live, lineup.key) for each in own.values()]
            run.store.games.add(run.selection(lineup), records)


def _record(game: _Game, live: LiveGame, key: str) -> Record:
    """The seats are taken to move in turn. Their time and their work are what the notes give."""
    moves, late, first = len(game.actions), game.end == "time", 0
    count = len(game.scores)
    if game.notes:
        with episode_apart(live, game.seed) as episode:
            first = 0 if episode.over() else episode.to_act()[0]

    def total(seat: int, name: str) -> float | None:
        own = (
            each.get(name) for each in (game.notes or [])[(seat - first) % count :: count] if each
        )
        figures = [each for each in own if isinstance(each, int | float)]
        return sum(figures) if figures else None

    seats = [
        SeatRecord(
            score=score,
            turns=len(range((seat - first) % count, moves, count)),
            seconds=float(total(seat, "seconds") or 0),
            work=None if (work := total(seat, "work")) is None else int(work),
            lost_on_time=late and score == 0,
        )
        for seat, score in enumerate(game.scores)
    ]
    notes = [
        (at, it.get("seconds"), it.get("work"), it) for at, it in enumerate(game.notes or ()) if it
    ]
    record = Record(
        seed=game.seed,
        moves=moves,
        end=game.end,
        metrics="{}",
        actions=pack(game.actions),
        work_used=None,
        opening=game.opening,
        seats=seats,
        notes=pack(notes) if notes else None,
    )
    record.seal = record.sealed(key)
    return record
