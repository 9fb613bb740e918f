"""Chooses the runs of a leaderboard, and ranks each of its tables."""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from collections.abc import Sequence

from arena.errors import InputError, suggest
from arena.play.games import ADJUSTED
from arena.plugin.names import fold
from arena.results.anchor import with_anchor
from arena.results.comparisons import comparison_standings
from arena.results.exhibits import SHOWN_TABLES, Exhibits, exhibits_of
from arena.results.history import frozen_names, played_runs, sides_named
from arena.results.rows import Standings
from arena.results.scoring import scoring_of
from arena.results.standings import standings_of
from arena.results.tables import sources_of, tables_of
from arena.running.comparisons import COMPARISON, Comparison
from arena.running.events import Notice
from arena.running.gate_syntax import parse_objective
from arena.running.runs import Run
from arena.running.workspace import Workspace
from arena.store.runs import RunRow


@dataclasses.dataclass(frozen=True, kw_only=True)
class View:
    """How runs are to be ranked. None of it is registered."""

    policies: Sequence[str] = ()  # only these
    by: str | None = None
    anchor: str | None = None  # NAME=ELO
    interim: bool = False  # rank an unfinished run on its games so far


def choose_runs(
    workspace: Workspace, names: Sequence[str], game: str | None, cohort: str | None
) -> list[Run | Comparison]:
    """A comparison stands for its parts, unless one of those is named itself."""
    store, runs = workspace.store, _played(workspace, names, game, cohort)
    named = {store.runs.find(name).id for name in names}
    parents = {row.id: row for row in store.runs.all() if row.kind == COMPARISON}
    chosen: dict[int, Run | Comparison] = {}
    # Of a halving only the latest round is shown, which lists the sides that were dropped.
    latest = {run.row.parent: run for run in runs if run.registration.round}
    for run in runs:
        if run.registration.round and run is not latest[run.row.parent] and run.row.id not in named:
            continue
        if (parent := parents.get(run.row.parent or 0)) is None or run.row.id in named:
            chosen[run.row.id] = run
        elif parent.id not in chosen:
            verdict = store.runs.verdict(parent.id)
            whole = verdict is not None and verdict.verdict != "invalid"
            chosen |= {parent.id: Comparison.load(store, parent)} if whole else {run.row.id: run}
    return list(chosen.values())


def _played(
    workspace: Workspace, names: Sequence[str], game: str | None, cohort: str | None
) -> list[Run]:
    """The named runs; or else tournaments and studies; or else, failing those, matches."""
    store = workspace.store
    store.runs.find(None)  # An empty store says what to run first.
    whole = [row for row in store.runs.all() if row.parent is None and row.kind != "tuning"]
    runs = played_runs(store, [store.runs.find(name) for name in names] or _last_editions(whole))
    if game is not None:
        games = {
            name for run in runs for name in (run.details.game.label, run.details.game.recipe.name)
        }
        key = None if fold(game) in games else workspace.resolver.resolve("game", game).fingerprint
        runs = [
            r
            for r in runs
            if key == r.registration.game
            or fold(game) in (r.details.game.label, r.details.game.recipe.name)
        ]
        if not runs:
            raise InputError(f"No runs of the game {game!r}. {suggest(game, games)}")
    if cohort is not None:
        cohorts = {run.details.cohort for run in runs}
        runs = [
            r
            for r in runs
            if fold(cohort) in (fold(r.details.cohort), r.details.cohort.partition(":")[0])
        ]
        if not runs:
            raise InputError(f"No runs on the cohort {cohort!r}. {suggest(cohort, cohorts)}")
    if not runs:
        raise InputError(
            "There are no games to rank yet. Run `arena tournament` or `arena study run`."
        )
    main = [run for run in runs if run.row.kind == "tournament" or run.row.parent]
    return runs if names or not main else main


def _last_editions(rows: list[RunRow]) -> list[RunRow]:
    """Of a roster's tournaments only the newest, which has its present sides."""
    editions = (json.loads(row.document).get("edition") for row in rows)
    keys = [
        edition["roster"] if edition else row.id
        for row, edition in zip(rows, editions, strict=True)
    ]
    return list(dict(zip(keys, rows, strict=True)).values())


def rank_runs(
    workspace: Workspace, runs: Sequence[Run | Comparison], view: View, exhibits: bool = False
) -> list[tuple[Standings, Exhibits | None]]:
    """Each comparison has a table of its own, after the rest."""
    plain = [each for each in runs if isinstance(each, Run)]
    tables = _rank_plain(workspace, plain, view, exhibits) if plain else []
    nothing = Exhibits(scores={}, moves={}, capped={}) if exhibits else None
    for each in (each for each in runs if isinstance(each, Comparison)):
        if not plain and (view.policies or view.anchor):
            raise InputError("--policy and --anchor are not for groups or suites. Leave them out.")
        if not view.policies:
            standings = comparison_standings(workspace.store, workspace.resolver, each, view.by)
            tables.append((standings, nothing))
    _mark_versions([standings for standings, _ in tables])
    return tables


def _mark_versions(tables: Sequence[Standings]) -> None:
    """Tables of a game whose code or files changed would otherwise look like repeats."""
    versions = Counter(game for game, _ in {_version(each) for each in tables})
    for table in tables:
        game, fingerprint = _version(table)
        if versions[game] > 1:
            table.warnings.append(
                f"This is version {fingerprint[:12]} of {game}. Another table has another version,"
                " whose results are not comparable."
            )


def _version(table: Standings) -> tuple[str, str]:
    return table.setting.game, table.setting.game_fingerprint


def _rank_plain(
    workspace: Workspace,
    runs: Sequence[Run],
    view: View,
    exhibits: bool = False,
) -> list[tuple[Standings, Exhibits | None]]:
    store, by, ranked = workspace.store, view.by, []
    only = {key for text in view.policies for key in sides_named(store, runs, text)} or None
    tables = tables_of(store, runs if by is None else _rankable(workspace, runs, by))
    frozen = frozen_names(store)
    for table in (dataclasses.replace(each, interim=view.interim) for each in tables):
        details = table.runs[-1].details
        objective = table.scoring.objective(by)
        measure = (
            parse_objective(objective, workspace.resolver, details.metrics) if objective else None
        )
        metrics = details.game.metrics if exhibits else [measure.metric] if measure else []
        if sources := sources_of(store, table, metrics, only):
            standings = standings_of(store, table, sources, measure, frozen)
            ranked.append((table, sources, standings))
    if not ranked:
        raise InputError("No games are between those policies. Name all the sides of a game.")
    if view.anchor is not None:
        anchored = with_anchor([each[2] for each in ranked], view.anchor)
        ranked = [(*old[:2], new) for old, new in zip(ranked, anchored, strict=True)]
    oldest_drawn = len(ranked) - SHOWN_TABLES
    return [
        (each[2], exhibits_of(workspace, *each, index >= oldest_drawn) if exhibits else None)
        for index, each in enumerate(ranked)
    ]


def standings_of_run(workspace: Workspace, run: Run, view: View | None = None) -> Standings:
    view = view or View()
    by = scoring_of(run.details.game.scoring).objective(view.by)
    [(standings, _)] = rank_runs(workspace, [run], dataclasses.replace(view, by=by))
    return standings


def _rankable(workspace: Workspace, runs: Sequence[Run], by: str) -> Sequence[Run]:
    rated = all(scoring_of(run.details.game.scoring).objective(by) is None for run in runs)
    if rated and fold(by) != "elo":
        raise InputError("Games that are won, drawn or lost are ranked by Elo. Leave out --by.")
    adjusted = [run for run in runs if run.details.adjuster]
    if ADJUSTED in fold(by) and 0 < len(adjusted) < len(runs):
        workspace.emit(Notice(f"Runs that have no {ADJUSTED} are left out."))
        return adjusted
    return runs
