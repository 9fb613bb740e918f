"""Reading the store: runs, games, leaderboards and replays."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.api.keywords import with_roster
from arena.api.opening import open_coordinator, open_loader, open_store
from arena.design.request import Request
from arena.design.rosters.file import read_roster
from arena.design.runs import Run
from arena.design.sides import Side
from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.judging.leaderboard import View
from arena.judging.summary import Failure
from arena.play.live_games import build_game
from arena.plugin.drawing import Tile
from arena.procedures.choosing import holders_of, last_of_roster, runs_to_rank
from arena.procedures.importing import propose_import
from arena.procedures.lines import run_lines
from arena.procedures.scores import propose_scores
from arena.procedures.verifying import Verifier
from arena.report import replays
from arena.report.export import game_rows
from arena.report.game_index import GameIndex
from arena.report.listings import RunList, VerifyResult
from arena.report.picking import picked_game, sittings_for
from arena.report.publishing import Publisher
from arena.report.results import ComparisonResult, Leaderboard
from arena.report.run_result import result_of
from arena.seeds.files import parse_seed
from arena.specs.syntax import one_or_many
from arena.store.store import Store
from arena.textfile import PathLike


def _find(store: Store, run: str | None) -> Run:
    return Run.load(store, store.runs.find(run))


def runs(*, generations: bool = False, db: PathLike | None = None) -> RunList:
    """Every run in the store, oldest first. Those within a tuning run are `generations`."""
    with open_store(db) as store, store.reading():
        return RunList(run_lines(store, generations))


def show(run: str | None = None, *, db: PathLike | None = None) -> Any:
    """The result of a run, as the function that played it returned it: by default the latest."""
    with open_loader(db) as loader, loader.store.reading():
        return result_of(_find(loader.store, run), loader.resolver)


def export(run: str | None = None, *, db: PathLike | None = None) -> Iterator[dict[str, Any]]:
    """One dict a game, of the named run or else the latest: `pandas.DataFrame(arena.export())`."""
    with open_store(db) as store:  # now, so that a wrong name is refused at once
        return _rows(store.path, store.runs.find(run).name)


def _rows(db: PathLike, run: str) -> Iterator[dict[str, Any]]:
    with open_store(db) as store, store.reading():
        yield from game_rows(holders_of(_find(store, run)))


def leaderboard(
    *runs: str,
    game: str | None = None,
    cohort: str | None = None,
    policies: str | Sequence[str] = (),
    roster: PathLike | None = None,
    by: str | None = None,
    anchor: str | None = None,
    format: str | None = None,
    output: PathLike | None = None,
    db: PathLike | None = None,
) -> Leaderboard:
    """Rank policies, in one table for each setting. The arguments are those of `arena leaderboard`.

    `format` is an exporter's spec; without it, the suffix of `output` decides.
    """
    found, only = None if roster is None else read_roster(roster), one_or_many(policies)
    if found and runs:
        raise InputError("Name runs or a roster, not both.")
    db = db or (found.located(found.file.db) if found and found.file.db else None)
    with open_loader(db) as loader, loader.store.reading():
        if found:
            last, present = last_of_roster(loader.store, found)
            runs, only, anchor = (last.row.name,), only or present, anchor or found.file.anchor
        publisher = Publisher(loader, format, output, View(policies=only, by=by, anchor=anchor))
        return publisher.publish(runs_to_rank(loader.store, loader.resolver, runs, game, cohort))


def verify(
    run: str | None = None,
    *,
    sample: int = 0,
    workers: int | None = None,
    db: PathLike | None = None,
) -> VerifyResult:
    """Recompute hashes and verdicts, and replay stored moves: of one run, or of the whole store.

    Each policy or pairing also plays `sample` of its games again.
    """
    if sample < 0:
        raise InputError(f"sample is a number of games, not {sample}.")
    with open_loader(db, Request.of("verify", workers=workers)) as loader, loader.store.reading():
        return VerifyResult._of(Verifier(loader, sample).verify(run))


def import_games(
    games: Iterable[Mapping[str, Any]], *, game: str, source: str, db: PathLike | None = None
) -> Any:
    """Store games from elsewhere as a match or a tournament, and return its result.

    Each has `seed`, `policies` and `scores` by seat, and perhaps `end`, `actions`, `opening` and
    `notes`. The games of a block share a seed, from which `game` must start as they did.
    """
    request = Request(command="import", subjects=(source,), game=game, db=str(db) if db else None)
    with open_coordinator(request) as (loader, coordinator):
        job = coordinator.start(loader, request, propose_import(loader, games, game, source))
        return result_of(coordinator.finish(job), loader.resolver)


def import_scores(
    file: PathLike,
    *,
    roster: PathLike | None = None,
    score_range: tuple[float, float] | None = None,
    db: PathLike | None = None,
) -> ComparisonResult:
    """Store a table of scores from elsewhere as sides, and return their ranking.

    Its columns are `side` and `score`, and any of `game`, `member`, `step` and `seed`.
    """
    flags = Request.of("import", roster=roster, score_range=score_range, db=db)
    request, found = with_roster(replace(flags, subjects=(os.fspath(file),)))
    with open_coordinator(request) as (loader, coordinator):
        proposal = propose_scores(loader, Path(file), found, request.score_range)
        run = coordinator.finish(coordinator.start(loader, request, proposal))
        result: ComparisonResult = result_of(run, loader.resolver)
        return result


def load_game(run: str | None = None, *, db: PathLike | None = None) -> Any:
    """The game of a run, built in this process as it was played: by default the latest run's."""
    with open_loader(db) as loader:
        return build_game(_find(loader.store, run).located().first.game).component


def replay(
    run: str | None,
    policies: Sequence[str],
    seed_text: str | None,
    *,
    pick: str | None = None,
    live: bool,
    timeout: float | None,
    memory: int | None,
    db: PathLike | None,
) -> tuple[replays.Replay | Failure, dict[str, Tile]]:
    """A game and the tiles to draw it with; or, if it is played `live`, perhaps its failure."""
    seed = None if seed_text is None else parse_seed(seed_text)
    if seed_text is not None and seed is None:
        raise InputError(
            f"Malformed seed {seed_text!r}. Write a whole number, in decimal or as 0x..."
        )
    if live and seed is None and pick is None:
        raise InputError("--live plays one game. Say which, with --seed.")
    with open_loader(db, Request.of("replay", timeout=timeout, memory=memory)) as loader:
        found = _find(loader.store, run)
        index = GameIndex(found.row.name, found.holders())
        if live and pick is None:  # which need not be stored
            sitting = sittings_for(index, policies, seed, pick)[0]
        else:
            sitting, outline = picked_game(index, policies, seed, pick)
            seed = outline.seed
        assert seed is not None
        holder, lineup = sitting.holder, sitting.holder.lineups[sitting.slot]
        games = loader.store.games
        result = (
            replays.play_again(loader, holder, lineup, seed) if live else games.get(lineup, seed)
        )
        if isinstance(result, Fault):
            return _failure(result, sitting.seated, seed), {}
        assert result
        game = replays.game_of(loader, holder)
        return replays.replay_of(game, holder, lineup, result), dict(game.members.tiles)


def _failure(fault: Fault, seated: Sequence[Side], seed: int) -> Failure:
    return Failure(
        policy=None if fault.seat is None else seated[fault.seat].title,
        seed=seed,
        move=fault.move,
        kind=fault.kind,
        message=fault.message,
        detail=fault.detail,
    )
