"""Stored games shown move by move, and failed ones played again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError
from arena.play.episode import LiveGame
from arena.play.records import Fault, Record
from arena.play.replay import episode_apart
from arena.plugin.drawing import Drawing
from arena.results.history import sides_named
from arena.running.runs import Run, adjust_task, longest_budget, play_task
from arena.running.workspace import Workspace
from arena.seeds.ranges import Seeds, spell
from arena.specs.entries import Entry
from arena.store.runs import Lineup
from arena.store.store import Store

_MOST_CHANGES = 4  # to mark as a move: as many as castling makes


class Frame(Struct, frozen=True, kw_only=True):
    action: Any  # the move that led here, as it is stored; None at the start
    score: float  # seat 0's
    rows: list[str]
    caption: str
    actions: dict[int, Any]  # the same move, by seat
    scores: list[float]
    action_texts: dict[int, str]
    marks: list[tuple[int, int]]  # the row and the column of each cell of the move
    row_labels: list[str]
    column_labels: list[str]


class Replay(Struct, frozen=True, kw_only=True):
    run: str
    policies: list[str]  # by seat
    seed: int
    score: float
    end: str
    frames: list[Frame]
    scores: list[float]
    seat_names: list[str]
    scoring: str


def frames_of(game: LiveGame, record: Record, most: int | None = None) -> list[Frame]:
    """The start and each move after it, or only the last `most` of them."""
    moves = record.decoded_actions()
    first = 0 if most is None else len(moves) + 1 - most
    frames: list[Frame] = []
    try:
        with episode_apart(game, record.seed) as episode:
            for number, move in enumerate([None, *moves]):
                actions = episode.actions_of(move) if number and number >= first else {}
                texts = {seat: episode.action_text(seat, it) for seat, it in actions.items()}
                if number:
                    episode.replay(move)
                if number < first:
                    continue
                drawing, scores = episode.drawing(), episode.scores()
                frames.append(
                    Frame(
                        action=move,
                        actions=actions,
                        action_texts=texts,
                        score=scores[0],
                        scores=scores,
                        rows=list(drawing.rows),
                        caption=drawing.caption,
                        marks=_marks(drawing, frames[-1].rows if frames else []),
                        row_labels=list(map(str, drawing.row_labels)),
                        column_labels=list(map(str, drawing.column_labels)),
                    )
                )
    except Exception as error:
        raise InputError(
            f"Seed {spell(record.seed)} does not replay: {error}. Run `arena verify`."
        ) from None
    return frames


def _marks(drawing: Drawing, before: Sequence[str]) -> list[tuple[int, int]]:
    if drawing.marks is not None:
        return [(int(row), int(column)) for row, column in drawing.marks]
    changed = [
        (row, column)
        for row, (old, new) in enumerate(zip(before, drawing.rows, strict=False))
        for column, cells in enumerate(zip(old, new, strict=False))
        if cells[0] != cells[1]
    ]
    return changed if len(changed) <= _MOST_CHANGES else []


def seat_names_of(game: LiveGame) -> list[str]:
    names = list(map(str, game.members.seat_names))
    return names if len(names) == game.seats else [f"Seat {seat}" for seat in range(game.seats)]


def find_lineup(
    store: Store, runs: Sequence[Run], policies: Sequence[str], seed: int | None
) -> tuple[Run, Lineup]:
    """The first lineup that seats `policies` in order, in a run whose cohort has `seed`."""
    wanted = [sides_named(store, runs, text) for text in policies]
    holding = [run for run in runs if seed is None or Seeds(((seed, 1),)) & run.seeds_used(store)]
    if not holding:
        raise InputError(
            f"Seed {spell(seed or 0)} is not in this run, whose seeds are"
            f" {runs[0].seeds_used(store) if runs else 'none'}."
        )
    for run in holding:
        for lineup in run.lineups:
            seated = run.seated(lineup)
            if len(wanted) <= len(seated) and all(
                side.key in keys for side, keys in zip(seated, wanted, strict=False)
            ):
                return run, lineup
    raise InputError("No game seats those policies together. Give --policy once for each seat.")


def stored_game(store: Store, run: Run, lineup: Lineup, seed: int | None) -> Record:
    """With no seed, the game with the best score for seat 0."""
    if seed is None:
        games = store.games.records(run.selection(lineup, len(run.seeds_used(store))))
        record = max((game for _, game in games), key=lambda game: game.score, default=None)
    else:
        record = store.games.get(lineup.id, seed)
    if record is None:
        raise InputError(f"Run {run.row.name} holds no such game. --live --seed SEED plays it now.")
    return record


def play_again(workspace: Workspace, run: Run, lineup: Lineup, seed: int) -> Record | Fault:
    """Play one game with the policies' files as they are now, or a study's frozen ones."""
    details, limits = run.details, run.registration.limits
    if run.registration.imported:
        raise InputError(
            "These games were imported, so their policies cannot play. Leave out --live."
        )
    participants = details.with_sides(details.sides)
    if not run.registration.stage or run.registration.of_comparison:
        if Path(details.game.recipe.cwd).is_dir():
            workspace.base = Path(details.game.recipe.cwd)
        absent = {id(each) for each in details.policies} - set(map(id, run.seated(lineup)))

        def as_it_is_now(entry: Entry) -> Entry:
            if entry.recipe.log:  # Only its roster says what its spec means.
                return replace(entry, recipe=replace(entry.recipe, log=None))
            if id(entry) in absent:
                return entry
            return workspace.entries([entry.spec], entry.recipe.kind)[0]

        participants = participants.with_components(details.game, as_it_is_now)
    task = play_task(participants, lineup.policies, limits, [seed])
    task = replace(task, key=lineup.key, adjust=adjust_task(participants, limits))
    [result] = workspace.run_tasks([task], longest_budget(participants, limits))
    outcome: Record | Fault = (
        result if isinstance(result, Fault) else result.fault or result.records[0]
    )
    return outcome


def replay_of(workspace: Workspace, run: Run, lineup: Lineup, record: Record) -> Replay:
    if not run.details.game.has_moves:
        scores = ", ".join(f"{each:g}" for each in record.scores(len(lineup.policies)))
        raise InputError(
            f"{run.details.game.label} has no moves to replay. On seed {spell(record.seed)} the"
            f" scores were {scores}; `arena export` lists every game."
        )
    game = workspace.game(run.details.game)
    return Replay(
        run=run.row.name,
        policies=[side.title for side in run.seated(lineup)],
        seed=record.seed,
        score=record.score,
        scores=list(record.scores(len(lineup.policies))),
        end=record.end,
        frames=frames_of(game, record),
        seat_names=seat_names_of(game),
        scoring=run.details.game.scoring or "points",
    )
