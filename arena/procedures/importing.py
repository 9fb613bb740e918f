"""Stores games that were played elsewhere as a run, so that they can be rated and replayed."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.coordinator.proposal import Proposal
from arena.design.loader import Loader
from arena.design.model import Design, Imported, Part
from arena.design.naming import MAX_POLICIES, checked_name
from arena.design.runs import Run
from arena.design.sides import Role, Side
from arena.errors import InputError
from arena.events import Caution
from arena.play.episode import LiveGame
from arena.play.records import Limits, Record, SeatRecord, pack
from arena.play.replay import episode_apart
from arena.seeds.ledger import SeedRequest
from arena.seeds.ranges import MAX_SEEDS, Seeds
from arena.specs.entries import GameEntry, Traits
from arena.specs.recipe import Recipe, digest

_MOST_CELLS = 20_000_000  # pairings times seeds


class _Game(Struct, forbid_unknown_fields=True):
    seed: Annotated[int, Meta(ge=0, lt=MAX_SEEDS)]
    policies: tuple[str, str]
    scores: tuple[float, float]
    end: str
    actions: list[Any]
    opening: str | None = None
    notes: list[dict[str, Any] | None] | None = None


Games = dict[tuple[str, str], dict[int, _Game]]  # by the names in the seats, and by seed


def propose_import(
    loader: Loader, rows: Iterable[Mapping[str, Any]], game: str, source: str
) -> Proposal:
    entry = replace(loader.game_for(game), metrics=[])  # Imported games have none.
    if entry.seats != 2:
        raise InputError(
            f"Only games of two seats can be imported, and {entry.label} has {entry.seats}."
        )
    given = _read(rows, source, entry)
    games = {
        names: {seed: it for seed, it in own.items() if seed in given.get((names[1], names[0]), ())}
        for names, own in given.items()
    }
    games = {names: own for names, own in games.items() if own}
    if not games:
        raise InputError(
            f"{source} holds no pair: two games from one opening, with the seats exchanged. Arena"
            " measures by pairs."
        )
    if lone := sum(map(len, given.values())) - sum(map(len, games.values())):
        text = "have no partner with the seats exchanged, and are left out."
        loader.emit(Caution(f"{lone:,} of the games in {source} {text}"))
    return Proposal(
        _design(entry, games, source),
        store_games=functools.partial(_store, games, loader.live_games.get(entry)),
    )


def _read(rows: Iterable[Mapping[str, Any]], source: str, entry: GameEntry) -> Games:
    games: Games = defaultdict(dict)
    for number, row in enumerate(rows, 1):
        try:
            game = msgspec.convert(row, _Game)
        except msgspec.ValidationError as error:
            raise InputError(f"{source}, game {number}: {error}.") from None
        problems = {
            "has one name in both seats": game.policies[0] == game.policies[1],
            "repeats the seed and the seats of another": game.seed in games[game.policies],
            "has a score that is not 0, 0.5 or 1": entry.scoring == "outcome"
            and not {0, 0.5, 1}.issuperset(game.scores),
        }
        if problem := next((text for text, applies in problems.items() if applies), None):
            raise InputError(f"{source}: game {number} {problem}.")
        games[game.policies][game.seed] = game
    return dict(games)


def _design(entry: GameEntry, games: Games, source: str) -> Design:
    names = list(dict.fromkeys(name for pair in games for name in pair))
    seeds = Seeds.of((seed, 1) for seed in sorted({seed for own in games.values() for seed in own}))
    if len(names) > MAX_POLICIES or len(games) // 2 * len(seeds) > _MOST_CELLS:
        raise InputError(f"{source} has too many players and openings for one run. Split it.")
    content = digest([[*pair, pack(list(own.values())).hex()] for pair, own in games.items()])
    roles: list[Role] = ["candidate", "baseline"] if len(names) == 2 else ["entrant"] * len(names)
    sides = [_side(name, role, content) for name, role in zip(names, roles, strict=True)]
    pairs = {tuple(sorted(map(names.index, pair))) for pair in games}
    request = SeedRequest(f"{len(seeds):,} openings", seeds, len(seeds), open=False)
    limits = Limits(entry.max_moves)
    part = Part(game=entry, policies=sides, seeds=request, limits=limits, tables=sorted(pairs))
    return Design(parts=[part], paired=len(names) == 2, imported=Imported(source, content))


def _side(name: str, role: Role, content: str) -> Side:
    """Nothing is known of it but its name in this file, so it can never be played."""
    recipe = Recipe(
        kind="policy",
        name="imported",
        entry="arena",
        parameters={"name": checked_name(name), "games": content},
        code=1,
        files=[],
        cwd="/",
    )
    traits = Traits(
        games=[],
        deterministic=False,
        metered=None,
        reads_hidden=False,
        trained_on=[],
        training_known=True,
        warnings=[],
        needs_budget=False,
    )
    fingerprint = recipe.fingerprint
    return Side(
        label=name,
        spec=name,
        fingerprint=fingerprint,
        recipe=recipe,
        traits=traits,
        name=name,
        role=role,
    )


def _store(games: Games, live: LiveGame, run: Run) -> None:
    with run.store.writing():
        for lineup in run.lineups:
            first, second = (side.title for side in run.seated(lineup))
            records = [_record(each, live, lineup.key) for each in games[first, second].values()]
            run.store.games.add(run.selection(lineup), records)


def _record(game: _Game, live: LiveGame, key: str) -> Record:
    """The seats are taken to move in turn. Their time and their work are what the notes give."""
    moves, late, first = len(game.actions), game.end == "time", 0
    if game.notes:
        with episode_apart(live, game.seed) as episode:
            first = 0 if episode.over() else episode.to_act()[0]

    def total(seat: int, name: str) -> float | None:
        own = (each.get(name) for each in (game.notes or [])[seat ^ first :: 2] if each)
        figures = [each for each in own if isinstance(each, int | float)]
        return sum(figures) if figures else None

    seats = [
        SeatRecord(
            score=score,
            turns=(moves + 1 - (seat ^ first)) // 2,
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
