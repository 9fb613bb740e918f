"""Chooses stored runs of any kind: for a list, a leaderboard, an export or a pilot."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from arena.design.entrants import roster_name
from arena.design.rosters.file import Roster
from arena.design.rosters.own_files import OwnFiles
from arena.design.rosters.plans import listed_sides
from arena.design.runs import Run
from arena.errors import InputError, suggest
from arena.plugin.names import fold
from arena.procedures.kinds import procedure_for, procedure_of
from arena.specs.entries import name_of_game
from arena.specs.resolve import Resolver
from arena.store.runs import RunRow
from arena.store.store import Store


def holders_of(run: Run) -> list[Run]:
    """The runs that hold its games. A round of a halving has those of the earlier rounds too."""
    if not (run.design.round and run.row.root != run.row.id):
        return run.holders()
    rounds = Run.load(run.store, run.store.runs.get(run.row.root)).holders()
    games, last = {it.part.game.fingerprint for it in run.parts}, run.parts[-1].row.id
    return [
        it
        for it in rounds
        if it.design.round and it.row.id <= last and it.part.game.fingerprint in games
    ]


def runs_to_rank(
    store: Store, resolver: Resolver, names: Sequence[str], game: str | None, cohort: str | None
) -> list[Run]:
    """The named runs; or else tournaments, comparisons and studies; or, failing those, matches."""
    store.runs.find(None)  # An empty store says what to run first.
    rows = {row.id: row for row in map(store.runs.find, names)}
    if not names:
        hidden = store.runs.superseded()
        asked = (it for it in store.runs.asked_for() if procedure_for(it.kind).is_listed)
        rows = {row.id: row for row in asked if row.id not in hidden}
    loaded = (Run.load(store, rows[id]) for id in sorted(rows))
    runs = list(
        {it.row.id: it for run in loaded for it in procedure_of(run, resolver).ranked()}.values()
    )
    if game is not None:
        is_name = any(fold(game) in _names_of_games(run) for run in runs)
        key = None if is_name else resolver.resolve("game", game).fingerprint
        runs = _having(runs, _names_of_games, game, key, "of the game")
    if cohort is not None:
        runs = _having(
            runs,
            lambda it: [it.row.cohort, it.row.cohort.partition(":")[0]],
            cohort,
            None,
            "on the cohort",
        )
    if not runs:
        raise InputError(
            "There are no games to rank yet. Run `arena tournament` or `arena study run`."
        )
    main = [it for it in runs if it.row.parent or it.design.pooled or not it.design.paired]
    return runs if names or not main else main


def _names_of_games(run: Run) -> list[str]:
    parts = run.design.parts
    return [name for it in parts for name in (it.key, it.game.label, name_of_game(it.game.recipe))]


def _having(
    runs: list[Run], names_of: Callable[[Run], list[str]], name: str, game: str | None, what: str
) -> list[Run]:
    """Those that have this name, or else the game with that fingerprint."""
    kept = [
        run
        for run in runs
        if fold(name) in map(fold, names_of(run))
        or any(it.game.fingerprint == game for it in run.design.parts)
    ]
    if not kept:
        hint = suggest(name, itertools.chain(*map(names_of, runs)))
        raise InputError(f"No runs {what} {name!r}. {hint}")
    return kept


def last_of_roster(store: Store, roster: Roster) -> tuple[Run, list[str]]:
    """Its last tournament, or else its last run; and if sides have left, those that remain."""
    own = roster.in_game(next(iter(roster.file.games))) if roster.file.games else roster
    found = listed_sides(own, OwnFiles(store.path, [roster.path]))
    listed = {each.group or name for name, each in found.items()}

    def is_of_roster(row: RunRow) -> bool:
        return all(it.side in listed for it in store.runs.sides(row.id) if it.role != "field")

    others = filter(is_of_roster, reversed(store.runs.asked_for()))
    if (row := store.runs.last_asked_for(roster_name(store, roster)) or next(others, None)) is None:
        raise InputError(f"{roster.path} has not been played. Run: arena tournament --roster FILE")
    run = Run.load(store, row)
    sides = {each.group or each.title: each for each in run.part.sides}
    present = [name for name, side in sides.items() if name in listed or not side.recipe.log]
    return run, present if len(present) < len(sides) else []


def pilots(store: Store, resolver: Resolver, name: str | None) -> Iterator[Run]:
    """Finished designs to plan from: those of two sides, and then the rest, the latest first."""
    rows = [store.runs.find(name)] if name else store.runs.asked_for()[::-1]
    others = []
    for row in rows:
        for run in reversed(procedure_of(Run.load(store, row), resolver).ranked()):
            if run.design.score_sources:  # They cannot be played further.
                continue
            if run.verdict() and run.design.paired:
                yield run
            elif run.verdict():
                others.append(run)
    yield from others
