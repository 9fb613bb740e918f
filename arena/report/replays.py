"""Stored games shown move by move, and failed ones played again."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.records import FORFEITED, Record
from arena.play.replay import episode_apart
from arena.plugin.drawing import Drawing
from arena.plugin.words import describe
from arena.seeds.ranges import spell
from arena.specs import frozen_files
from arena.specs.entries import Entry, changed_files
from arena.store.runs import Lineup

AnyEntry = TypeVar("AnyEntry", bound=Entry)
_MOST_CHANGES = 4  # to mark as a move: as many as castling makes
_LONGEST_CAUSE = 300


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
    seen: dict[int, str]  # before the move, by each seat that made it, unless the board says it all
    notes: dict[int, dict[str, Any]]  # that they left


class SeatFault(Struct, frozen=True, kw_only=True):
    """Why a seat forfeited, or that it lost on time."""

    seat: int
    kind: str
    move: int | None = None
    cause: str = ""  # one line
    detail: str = ""  # its traceback and its last output
    seen: str = ""  # on the turn that it did not finish
    notes: dict[str, Any] = {}  # that it left then


class Replay(Struct, frozen=True, kw_only=True):
    run: str
    policies: list[str]  # by seat
    seed: int
    score: float
    end: str
    frames: list[Frame]  # A long game may keep only its last.
    scores: list[float]
    seat_names: list[str]
    scoring: str
    moves: int
    move_name: str
    faults: list[SeatFault]
    machine: str | None


def replay_of(
    game: LiveGame,
    run: Run,
    lineup: Lineup,
    record: Record,
    labels: Sequence[str] = (),
    most: int | None = None,
) -> Replay:
    """`labels` are what to call its policies. It keeps the last `most` frames."""
    faults, frames = _faults(run, lineup, record), list[Frame]()
    if game.has_moves:
        try:
            with episode_apart(game, record.seed) as episode:
                frames = list(_frames(episode, record, most))
                faults = [replace(it, seen=_last_seen(episode, it.seat)) for it in faults]
        except Exception as error:
            raise InputError(
                f"Seed {spell(record.seed)} does not replay: {error}. Run `arena verify`."
            ) from None
    machine = run.store.games.machines().get(record.machine or 0)
    return Replay(
        run=run.row.name,
        policies=list(labels) or [side.title for side in run.seated(lineup)],
        seed=record.seed,
        score=record.scores[0],
        scores=record.scores,
        end=record.end,
        frames=frames,
        seat_names=seat_names_of(game),
        scoring=run.part.game.scoring,
        moves=record.moves,
        move_name=game.members.move_name,
        faults=faults,
        machine=machine.name if machine else None,
    )


def _faults(run: Run, lineup: Lineup, record: Record) -> list[SeatFault]:
    causes = run.store.runs.forfeits(lineup.id, record.seed) if record.forfeited else {}
    faults = []
    for at, seat in enumerate(record.seats):
        if seat.forfeit and (row := causes.get(at)):
            cause, detail = first_line(row.message), row.detail
            faults.append(
                SeatFault(seat=at, kind=row.kind, move=row.move, cause=cause, detail=detail)
            )
        elif seat.forfeit or seat.lost_on_time:
            faults.append(SeatFault(seat=at, kind=seat.forfeit or "time"))
    last = {it.pop(FORFEITED, None): it for it in record.decoded_notes() if it} if faults else {}
    return [replace(each, notes=last.get(each.seat, {})) for each in faults]


def first_line(message: str) -> str:
    return message.strip().partition("\n")[0][:_LONGEST_CAUSE]


def _moves_before_stand_ins(record: Record) -> dict[int, int]:
    """By seat. An answer that was refused counts as a turn, and was never played."""
    return {
        at: seat.turns - (seat.forfeit in ("illegal", "budget"))
        for at, seat in enumerate(record.seats)
        if len(record.seats) > 2 and (seat.forfeit or seat.lost_on_time)
    }


def _frames(episode: LiveEpisode, record: Record, most: int | None) -> Iterator[Frame]:
    """The start and each move after it, or only the last `most` of them."""
    moves, all_notes = record.decoded_actions(), iter(record.decoded_notes())
    first = 0 if most is None else len(moves) + 1 - most
    own_moves, before = _moves_before_stand_ins(record), list[str]()
    tells_seen = not _shows_what_is_seen(episode)
    for number, move in enumerate([None, *moves]):
        seats, is_kept = list(episode.to_act()) if number else [], number >= first
        notes = {seat: own for seat in seats if (own := next(all_notes, None))}
        notes = {seat: own for seat, own in notes.items() if FORFEITED not in own}
        actions = episode.actions_of(move) if number and is_kept else {}
        texts = {seat: episode.action_text(seat, it) for seat, it in actions.items()}
        seen = {seat: _seen(episode, seat) for seat in actions if tells_seen}
        for seat in own_moves.keys() & seats:
            own_moves[seat] -= 1
            if is_kept and own_moves[seat] < 0:
                cause = record.seats[seat].forfeit or "time"
                texts[seat] += f" (by a stand-in, after a forfeit: {cause})"
        if number:
            episode.replay(move)
        if is_kept:
            drawing, scores = episode.drawing(), episode.scores()
            yield Frame(
                action=move,
                actions=actions,
                action_texts=texts,
                score=scores[0],
                scores=scores,
                rows=list(drawing.rows),
                caption=drawing.caption,
                marks=_marks(drawing, before),
                row_labels=list(map(str, drawing.row_labels)),
                column_labels=list(map(str, drawing.column_labels)),
                seen={seat: text for seat, text in seen.items() if text},
                notes=notes,
            )
            before = list(drawing.rows)


def _shows_what_is_seen(episode: LiveEpisode) -> bool:
    """Whether its drawing is all that a seat is shown."""
    drawing, game = episode.drawing(), episode.game
    is_open = game.members.perfect_information and bool(drawing.rows or drawing.caption)
    return is_open or (game.seats == 1 and bool(drawing.rows))


def _seen(episode: LiveEpisode, seat: int) -> str:
    observation = episode.observe(seat)
    try:
        return describe(observation)
    except Exception as error:
        return f"(its observation cannot be put in words: {error})"


def _last_seen(episode: LiveEpisode, seat: int) -> str:
    is_on_turn = not episode.over() and seat in episode.to_act()
    return _seen(episode, seat) if is_on_turn and not _shows_what_is_seen(episode) else ""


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


def game_of(loader: Loader, run: Run) -> LiveGame:
    """From its own files or, if those have changed, from the copies that were kept of them."""
    entry = run.located().first.game
    if entry.fingerprint not in loader.live_games and changed_files([entry]):
        with contextlib.suppress(InputError):
            copy = frozen_files.kept(run.part.game.recipe, run.store.frozen_folder)
            entry = replace(entry, recipe=copy)
    return loader.live_games.get(entry)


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
    task = replace(part.play_task(lineup.policies, [seed]), luck=part.luck_task(lineup.policies))
    [result] = loader.workers.run([task], part.longest_limits)
    outcome: Record | Fault = (
        result if isinstance(result, Fault) else result.fault or result.records[0]
    )
    return outcome
