"""Checks a store against itself: hashes, games, and the verdict of every kind of run."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.judging.tally import METHOD
from arena.judging.verify import MOST_PROBLEMS, GameChecker, Problem, verdict_problems
from arena.procedures.kinds import procedure_of
from arena.procedures.procedure import Diverged
from arena.specs import frozen_files
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe
from arena.store.documents import from_json
from arena.store.migrations import FORMAT
from arena.store.runs import RunRow
from arena.store.store import Store

_UNREADABLE = (ValueError, KeyError, IndexError, TypeError, msgspec.MsgspecError)


class Verification(Struct, frozen=True):
    passed: bool
    runs: int
    games: int
    played_again: int
    problems: list[Problem]
    skipped: list[str]  # what could not be checked here, and why
    outdated: list[str]  # verdicts that today's method would not give


class Verifier:
    def __init__(self, loader: Loader, sample: int) -> None:
        self._store, self._resolver = loader.store, loader.resolver
        self._games = GameChecker(loader.workers, loader.live_games, sample)
        self._outdated: list[str] = []

    def verify(self, name: str | None) -> Verification:
        store, games = self._store, self._games
        chosen = store.runs.find(name)
        rows = store.runs.all() if name is None else _with_descendants(store, chosen)
        problems = [Problem("file", store.path.name, each) for each in store.problems()]
        problems += _frozen_problems(store) if name is None else ()
        for row in rows:
            try:
                problems.extend(self._problems(row))
            except Diverged as error:
                problems.append(Problem("verdicts", row.name, str(error)))
            except InputError as error:
                games.skipped.append(f"The verdict of run {row.name}: {error}")
            except _UNREADABLE as error:
                problems.append(
                    Problem("runs", row.name, f"its rows no longer make sense: {error!r}")
                )
        return Verification(
            passed=not problems,
            runs=len(rows),
            games=games.games,
            played_again=games.played_again,
            problems=problems[:MOST_PROBLEMS],
            skipped=list(dict.fromkeys(games.skipped)),
            outdated=self._outdated,
        )

    def _problems(self, row: RunRow) -> Iterator[Problem]:
        yield from (Problem(table, row.name, why) for table, why in self._store.runs.problems(row))
        run = Run.load(self._store, row)
        if not _is_as_registered(run):
            yield Problem("runs", row.name, "its recipes do not give the registered fingerprints")
        if run.parts == [run]:
            yield from self._games.problems(run)
        if (stored := run.verdict()) is None:
            if row.format < FORMAT and _has_played_all(run):  # Such a verdict had no seal.
                yield Problem("verdicts", row.name, "it has been removed: all the games are there")
            return
        if stored.method > METHOD:
            raise InputError("a newer Arena judged it. Upgrade Arena.")
        procedure = procedure_of(run, self._resolver)
        yield from verdict_problems(row.name, stored, procedure.verdict(stored.method))
        is_older = stored.method < METHOD and not run.plan
        if is_older and (today := procedure.verdict(METHOD).verdict) != stored.verdict:
            self._outdated.append(
                f"Run {row.name} was judged {stored.verdict} by method {stored.method}. Today's"
                f" method, {METHOD}, finds its games {today}."
            )


def _with_descendants(store: Store, row: RunRow) -> list[RunRow]:
    return [
        row,
        *(it for each in store.runs.children(row.id) for it in _with_descendants(store, each)),
    ]


def _is_as_registered(run: Run) -> bool:
    parts, terms = run.design.parts, run.store.runs.documents(run.row)[0].get("design")
    entries: list[Entry | GameEntry] = [entry for each in parts for entry in each.components]
    entries += [each.game for each in parts]
    own = all(each.recipe.fingerprint == each.fingerprint for each in entries)
    return own and terms in (None, run.design.terms())


def _has_played_all(run: Run) -> bool:
    """By itself. An interrupted run may have had the rest of its games played by a later one."""
    games = sum(len({it.id for it in part.lineups}) * len(part.seeds) for part in run.parts)
    return 0 < games == run.count_games() and not run.count_games(reused=True)


def _frozen_problems(store: Store) -> Iterator[Problem]:
    for row in store.frozen():
        try:
            recipe = frozen_files.kept(from_json(row.recipe, Recipe), store.frozen_folder)
            if recipe.fingerprint != row.fingerprint:
                yield Problem("frozen", row.name, "its recipe does not give its fingerprint")
        except _UNREADABLE as error:
            yield Problem("frozen", row.name, str(error))
