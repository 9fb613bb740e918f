"""Stores games that were played elsewhere as a run, so that they can be rated and replayed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.errors import InputError
from arena.experiments.lifecycle import run_experiment
from arena.play.records import Limits, Record, SeatRecord, pack
from arena.results.judge import judge
from arena.running.events import Caution
from arena.running.naming import MAX_POLICIES, checked_name
from arena.running.registration import register
from arena.running.runs import Imported, Proposal, Run
from arena.running.sides import Participants, Role, Side
from arena.running.workspace import Workspace
from arena.seeds.ledger import SeedRequest
from arena.seeds.ranges import MAX_SEEDS, Seeds
from arena.specs.build import Traits
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe, digest
from arena.store.runs import RunRow, VerdictRow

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


def import_games(
    workspace: Workspace, rows: Iterable[Mapping[str, Any]], game: str, source: str
) -> Run:
    entry = replace(workspace.game_for(game), metrics=[])  # Imported games have none.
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
        workspace.emit(Caution(f"{lone:,} of the games in {source} {text}"))
    row = run_experiment(workspace, _Import(workspace, _proposal(entry, games, source), games))
    return Run.load(workspace.store, row)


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
        for problem in (text for text, applies in problems.items() if applies):
            raise InputError(f"{source}: game {number} {problem}.")
        games[game.policies][game.seed] = game
    return dict(games)


def _proposal(entry: GameEntry, games: Games, source: str) -> Proposal:
    names = list(dict.fromkeys(name for pair in games for name in pair))
    seeds = Seeds.of((seed, 1) for seed in sorted({seed for own in games.values() for seed in own}))
    if len(names) > MAX_POLICIES or len(games) // 2 * len(seeds) > _MOST_CELLS:
        raise InputError(f"{source} has too many players and openings for one run. Split it.")
    content = digest([[*pair, pack(list(own.values())).hex()] for pair, own in games.items()])
    roles: list[Role] = ["candidate", "baseline"] if len(names) == 2 else ["entrant"] * len(names)
    sides = [_side(name, role, content) for name, role in zip(names, roles, strict=True)]
    pairs = {tuple(sorted(map(names.index, pair))) for pair in games}
    return Proposal(
        kind="match" if len(names) == 2 else "tournament",
        participants=Participants(game=entry, policies=sides),
        seeds=SeedRequest(f"{len(seeds):,} openings", seeds, len(seeds), open=False),
        limits=Limits(entry.max_moves),
        sample=sorted(pairs),
        imported=Imported(source, content),
    )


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


class _Import:
    def __init__(self, workspace: Workspace, proposal: Proposal, games: Games) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._proposal, self._games = proposal, games

    def register(self) -> RunRow:
        ledger = self._workspace.ledger(self._proposal.participants.game)
        return register(self._store, ledger, self._proposal, fresh=False)

    def play(self, row: RunRow) -> None:
        run = Run.load(self._store, row)
        with self._store.writing():
            for lineup in run.lineups:
                first, second = (side.title for side in run.seated(lineup))
                records = [
                    _record(each, lineup.key) for each in self._games[first, second].values()
                ]
                self._store.games.add(run.selection(lineup), records)

    def judge(self, row: RunRow) -> VerdictRow:
        return judge(self._store, Run.load(self._store, row), [])


def _record(game: _Game, key: str) -> Record:
    """Who moved first is not known here, so the seats share the turns evenly."""
    moves, late = len(game.actions), game.end == "time"
    seats = [
        SeatRecord(
            score=score,
            turns=(moves + 1 - seat) // 2,
            seconds=0.0,
            lost_on_time=late and score == 0,
        )
        for seat, score in enumerate(game.scores)
    ]
    notes = [
        (at, it.get("seconds"), it.get("work"), it) for at, it in enumerate(game.notes or ()) if it
    ]
    record = Record(
        seed=game.seed,
        score=game.scores[0],
        moves=moves,
        end=game.end,
        moves_0=seats[0].turns,
        work_0=None,
        work_1=None,
        seconds_0=0.0,
        seconds_1=0.0,
        metrics="{}",
        actions=pack(game.actions),
        work_used=None,
        opening=game.opening,
        seats=msgspec.json.encode(seats).decode(),
        notes=pack(notes) if notes else None,
    )
    record.seal = record.sealed(key)
    return record
