"""Stored games shown move by move, and failed ones played again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arena.design.finding import sides_named
from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.play.episode import LiveGame
from arena.play.records import Record
from arena.play.replay import episode_apart
from arena.plugin.drawing import Drawing
from arena.seeds.ranges import Seeds, spell
from arena.specs.entries import Entry, changed_files
from arena.store.runs import Lineup
from arena.store.store import Store

AnyEntry = TypeVar("AnyEntry", bound=Entry)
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


def _moves_before_stand_ins(record: Record) -> dict[int, int]:
    """By seat. An answer that was refused counts as a turn, and was never played."""
    return {
        at: seat.turns - (seat.forfeit in ("illegal", "budget"))
        for at, seat in enumerate(record.seats)
        if len(record.seats) > 2 and (seat.forfeit or seat.lost_on_time)
    }


def frames_of(game: LiveGame, record: Record, most: int | None = None) -> list[Frame]:
    """The start and each move after it, or only the last `most` of them."""
    moves = record.decoded_actions()
    first = 0 if most is None else len(moves) + 1 - most
    frames: list[Frame] = []
    own_moves = _moves_before_stand_ins(record)
    try:
        with episode_apart(game, record.seed) as episode:
            for number, move in enumerate([None, *moves]):
                actions = (
                    episode.actions_of(move) if number and (own_moves or number >= first) else {}
                )
                texts = {seat: episode.action_text(seat, it) for seat, it in actions.items()}
                for seat in own_moves.keys() & actions.keys():
                    own_moves[seat] -= 1
                    cause = record.seats[seat].forfeit or "time"
                    texts[seat] += f" (by a stand-in, after a forfeit: {cause})" * (
                        own_moves[seat] < 0
                    )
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
    holding = [run for run in runs if seed is None or Seeds(((seed, 1),)) & run.seeds_used()]
    if not holding:
        raise InputError(
            f"Seed {spell(seed or 0)} is not in this run, whose seeds are"
            f" {runs[0].seeds_used() if runs else 'none'}."
        )
    for run in holding:
        for lineup in run.lineups:
            seated = run.seated(lineup)
            if len(wanted) <= len(seated) and all(
                side.key in keys for side, keys in zip(seated, wanted, strict=False)
            ):
                return run, lineup
    raise InputError("No game seats those policies together. Give --policy once for each seat.")


def stored_game(run: Run, lineup: Lineup, seed: int | None) -> Record:
    """With no seed, the game with the best score for seat 0."""
    if seed is None:
        games = run.store.games.records(run.selection(lineup, len(run.seeds_used())))
        record = max((game for _, game in games), key=lambda game: game.scores[0], default=None)
    else:
        record = run.store.games.get(lineup, seed)
    if record is None:
        raise InputError(f"Run {run.row.name} holds no such game. --live --seed SEED plays it now.")
    return record


def play_again(loader: Loader, run: Run, lineup: Lineup, seed: int) -> Record | Fault:
    """Plays one game with the policies' files as they are now, or with their frozen copies."""
    part = run.located().first
    if run.design.imported:
        raise InputError(
            "These games were imported, so their policies cannot play. Leave out --live."
        )

    def as_it_is_now(entry: AnyEntry) -> AnyEntry:
        recipe, folder = replace(entry.recipe, log=None), Path(entry.recipe.cwd)
        # Only its roster says what an entry's spec means.
        is_copy = entry.recipe.log or folder.is_relative_to(run.store.frozen_folder)
        if not is_copy and changed_files([entry]):
            own = loader.at(folder) if folder.is_dir() else loader
            recipe = own.entries([entry.spec], recipe.kind)[0].recipe
        return replace(entry, recipe=recipe)

    policies = [
        as_it_is_now(it) if at in lineup.policies else it for at, it in enumerate(part.policies)
    ]
    part = replace(
        part, policies=policies, luck_model=part.luck_model and as_it_is_now(part.luck_model)
    )
    task = replace(part.play_task(lineup.policies, [seed]), luck=part.luck_task())
    [result] = loader.workers.run([task], part.longest_limits)
    outcome: Record | Fault = (
        result if isinstance(result, Fault) else result.fault or result.records[0]
    )
    return outcome


def replay_of(game: LiveGame, run: Run, lineup: Lineup, record: Record) -> Replay:
    if not run.part.game.has_moves:
        scores = ", ".join(f"{each:g}" for each in record.scores)
        raise InputError(
            f"{run.part.game.label} has no moves to replay. On seed {spell(record.seed)} the"
            f" scores were {scores}; `arena export` lists every game."
        )
    return Replay(
        run=run.row.name,
        policies=[side.title for side in run.seated(lineup)],
        seed=record.seed,
        score=record.scores[0],
        scores=record.scores,
        end=record.end,
        frames=frames_of(game, record),
        seat_names=seat_names_of(game),
        scoring=run.part.game.scoring,
    )
