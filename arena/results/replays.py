"""Stored games shown move by move, and failed ones played again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.errors import InputError
from arena.play.records import Fault, Record
from arena.play.tasks import Play
from arena.results.history import fingerprints_named
from arena.running.registration import Run
from arena.running.workspace import Workspace
from arena.seeds.ranges import Seeds, spell
from arena.store.runs import Lineup
from arena.store.store import Store
from arena.workers.pool import run_all


class Frame(Struct, frozen=True):
    action: Any  # the one that led here; None at the start
    score: float
    rows: list[str]
    caption: str


class Replay(Struct, frozen=True):
    run: str
    policies: list[str]
    seed: int
    score: float
    end: str
    frames: list[Frame]


def frames_of(game: Any, record: Record, most: int | None = None) -> list[Frame]:
    """The start and each move after it, or only the last `most` of them."""
    episode = game.start(record.seed)
    actions = record.decoded_actions()
    first = 0 if most is None else len(actions) + 1 - most
    frames = []
    try:
        for move, action in enumerate([None, *actions]):
            if move:
                episode.play(action)
            if move >= first:
                drawing = episode.draw() if hasattr(episode, "draw") else None
                rows, caption = (list(drawing.rows), drawing.caption) if drawing else ([], "")
                frames.append(Frame(action, float(episode.score), rows, caption))
    except Exception as error:
        raise InputError(
            f"Seed {spell(record.seed)} does not replay: {error}. Run `arena verify`."
        ) from None
    finally:
        if hasattr(episode, "close"):
            episode.close()
    return frames


def find_lineup(
    store: Store, runs: Sequence[Run], policies: Sequence[str], seed: int | None
) -> tuple[Run, Lineup]:
    """The first lineup that seats `policies` in order, in a run whose cohort has `seed`."""
    wanted = [fingerprints_named(store, runs, text) for text in policies]
    holding = [run for run in runs if seed is None or Seeds(((seed, 1),)) & run.seeds_used(store)]
    if not holding:
        raise InputError(
            f"Seed {spell(seed or 0)} is not in this run, whose seeds are"
            f" {runs[0].seeds_used(store) if runs else 'none'}."
        )
    for run in holding:
        for lineup in run.lineups:
            seated = [run.registration.policies[index] for index in lineup.policies]
            if len(wanted) <= len(seated) and all(
                key in keys for key, keys in zip(seated, wanted, strict=False)
            ):
                return run, lineup
    raise InputError("No game seats those policies together. Give --policy once for each seat.")


def stored_game(store: Store, run: Run, lineup: Lineup, seed: int | None) -> Record:
    """With no seed, the game with the best score."""
    if seed is None:
        games = (
            game
            for _, game in store.games.records(run.row.id, lineup.id, len(run.seeds_used(store)))
        )
        record = max(games, key=lambda game: game.score, default=None)
    else:
        record = store.games.get(lineup.id, seed)
    if record is None:
        raise InputError(f"Run {run.row.name} holds no such game. --live --seed SEED plays it now.")
    return record


def live_game(workspace: Workspace, run: Run, lineup: Lineup, seed: int) -> Record | Fault:
    """Play one game with the policies' files as they are now, or a study's frozen ones."""
    entries = [run.details.policies[index] for index in lineup.policies]
    model = run.details.luck_model
    if not run.registration.stage:
        if Path(run.details.game.recipe.cwd).is_dir():
            workspace.base = Path(run.details.game.recipe.cwd)
        entries = workspace.entries([entry.spec for entry in entries])
        model = workspace.entries([model.spec], "evaluator")[0] if model else None
    limits, recipes = run.registration.limits, tuple(entry.recipe for entry in entries)
    task = Play(
        lineup.id,
        lineup.key,
        run.details.game.recipe,
        recipes,
        limits,
        [seed],
        luck_model=model.recipe if model else None,
    )
    [result] = run_all(workspace.executor, [task], workspace.execution.watchdog(limits))
    outcome: Record | Fault = (
        result if isinstance(result, Fault) else result.fault or result.records[0]
    )
    return outcome


def replay_of(workspace: Workspace, run: Run, lineup: Lineup, record: Record) -> Replay:
    labels = [run.details.policies[index].label for index in lineup.policies]
    frames = frames_of(workspace.game(run.details.game.recipe), record)
    return Replay(run.row.name, labels, record.seed, record.score, record.end, frames)
