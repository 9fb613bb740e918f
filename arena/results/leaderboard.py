"""Chooses the runs of a leaderboard, and gathers all that an exporter may show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError, suggest
from arena.plugin.drawing import Bars, Scatter, Tile
from arena.plugin.names import fold
from arena.results.history import fingerprints_named, frozen_names, played_runs
from arena.results.replays import Frame, frames_of
from arena.results.standings import Standings, standings_of
from arena.results.tables import Field, Source, fields_of, pooled, sources_of
from arena.running.gates import parse_objective
from arena.running.registration import Run
from arena.running.workspace import Workspace, tell
from arena.specs.entries import ADJUSTED

_SHOWN_FRAMES = 16_000  # over all the replays of a table, which keeps a page to a few megabytes


@dataclass(frozen=True)
class Highlight:
    """A game worth a look. A long one keeps only its last frames."""

    fingerprint: str
    opponent: str | None  # a fingerprint
    tags: list[str]
    seed: int
    score: float
    moves: int
    end: str
    frames: list[Frame]


@dataclass(frozen=True)
class Exhibits:
    """What a table's plots and replays are drawn from. The dicts go by fingerprint."""

    scores: dict[str, NDArray[np.float64]]
    moves: dict[str, NDArray[np.float64]]
    capped: dict[str, NDArray[np.float64]]
    panels: list[Bars | Scatter]
    tiles: dict[str, Tile]
    highlights: list[Highlight]


def choose_runs(
    workspace: Workspace, names: Sequence[str], game: str | None, cohort: str | None
) -> list[Run]:
    """The named runs; or else tournaments and studies; or else, failing those, matches."""
    store = workspace.store
    store.runs.find(None)  # An empty store says what to run first.
    whole = [row for row in store.runs.all() if row.parent is None and row.kind != "tuning"]
    runs = played_runs(store, [store.runs.find(name) for name in names] or whole)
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


def tables_of(
    workspace: Workspace,
    runs: Sequence[Run],
    policies: Sequence[str] = (),
    by: str | None = None,
    exhibits: bool = False,
) -> list[tuple[Standings, Exhibits | None]]:
    store = workspace.store
    only = (
        {key for text in policies for key in fingerprints_named(store, runs, text)}
        if policies
        else None
    )
    if by is not None and fold(by) != "elo" and all(run.details.game.seats == 2 for run in runs):
        raise InputError("Two-seat games are ranked by Elo. Leave out --by.")
    with_luck = [run for run in runs if run.details.luck_model]
    if by is not None and ADJUSTED in fold(by) and 0 < len(with_luck) < len(runs):
        tell(f"Runs without --luck have no {ADJUSTED}, and are left out.")
        runs = with_luck
    tables = []
    for field in fields_of(store, runs):
        game = field.runs[-1].details.game
        measure = None
        if game.seats == 1:
            measure = parse_objective(by or "mean", workspace.resolver, field.runs[-1].metrics)
        metrics = game.metrics if exhibits else [measure.metric] if measure else []
        if sources := sources_of(store, field, metrics, only):
            standings = standings_of(store, field, sources, measure, frozen_names(store))
            tables.append(
                (standings, _exhibits(workspace, field, sources, standings) if exhibits else None)
            )
    if not tables:
        raise InputError("No games are between those policies. With two seats, name at least two.")
    return tables


def _exhibits(
    workspace: Workspace, field: Field, sources: list[Source], standings: Standings
) -> Exhibits:
    shown = {
        row.fingerprint: row.policy for row in standings.policies if row.mean_score is not None
    }
    sheets = pooled(sources)
    scores, moves, capped = (
        {key: sheets[key][name] for key in shown} for name in ("score", "moves", ":capped")
    )
    entry = field.runs[-1].details.game
    try:
        game = workspace.game(entry.recipe)
        results = {
            label: {name: sheets[key][name] for name in entry.all_metrics()}
            for key, label in shown.items()
        }
        panels = list(game.panels(results)) if results and hasattr(game, "panels") else []
        highlights = _highlights(workspace, game, field, sources, list(shown))
    except InputError as error:
        tell(f"Warning: {entry.label} is shown without its replays and panels. {error}")
        return Exhibits(scores, moves, capped, [], {}, [])
    return Exhibits(scores, moves, capped, panels, dict(getattr(game, "tiles", {})), highlights)


def _highlights(
    workspace: Workspace, game: Any, field: Field, sources: list[Source], keys: list[str]
) -> list[Highlight]:
    """Each policy's best, median and worst game; and the leader's seeds, to compare on."""
    seeds, store = field.seeds.array(), workspace.store
    picks: dict[tuple[str, int, int], tuple[str | None, list[str]]] = {}
    shared: list[int] = []
    for key in keys:
        seatings = [
            (source.run, lineup)
            for source in sources
            for lineup in source.lineups
            if source.run.registration.policies[lineup.policies[0]] == key
        ]
        scores = np.array(
            [
                _first_seat_scores(workspace, sources, run, lineup.id, len(seeds))
                for run, lineup in seatings
            ]
        )
        order = np.argsort(scores, axis=None, kind="stable")[: np.isfinite(scores).sum()]
        chosen = [divmod(int(order[at]), len(seeds)) for at in (-1, len(order) // 2, 0)]
        shared = shared or [position for _, position in chosen]
        wanted = [
            *zip(chosen, ("best", "median", "worst"), strict=True),
            *(((0, each), "") for each in shared),
        ]
        for (index, position), tag in wanted:
            run, lineup = seatings[index]
            opponent = next((run.registration.policies[each] for each in lineup.policies[1:]), None)
            tags = picks.setdefault((key, lineup.id, int(seeds[position])), (opponent, []))[1]
            tags += [tag] if tag else []
    records = {pick: record for pick in picks if (record := store.games.get(*pick[1:]))}
    most = _fair_share([record.moves + 1 for record in records.values()])
    return [
        Highlight(
            pick[0],
            *picks[pick],
            game_.seed,
            game_.score,
            game_.moves,
            game_.end,
            frames_of(game, game_, most),
        )
        for pick, game_ in records.items()
    ]


def _first_seat_scores(
    workspace: Workspace, sources: list[Source], run: Run, lineup: int, used: int
) -> NDArray[np.float64]:
    if run.details.game.seats == 1:
        return next(
            source.sheets[0]["score"] for source in sources if source.lineups[0].id == lineup
        )
    columns = workspace.store.games.columns(run.row.id, lineup, used)
    scores = np.full(used, np.nan)
    scores[columns["position"].astype(int)] = columns["score"]
    return scores


def _fair_share(lengths: list[int]) -> int | None:
    """The most frames that one replay may keep, with short games kept whole."""
    left = _SHOWN_FRAMES
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return max(share, 2)
        left -= length
    return None
