"""What a page's script needs in order to show replays."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.judging.rows import Standing
from arena.plugin.drawing import Tile
from arena.report import board
from arena.report.document import counted, number, readable
from arena.report.exhibits import Exhibits, Highlight
from arena.report.replays import Replay
from arena.report.site import Site
from arena.seeds.ranges import spell

_OUTCOMES = {1.0: "won", 0.5: "drew", 0.0: "lost"}


@dataclass(frozen=True, kw_only=True)
class Detail:
    """How much of a game a page may hold."""

    longest: int  # characters of each observation, and of each move's notes
    notes: bool
    logs: bool  # tracebacks, and what a policy printed


def highlights_data(rows: Sequence[Standing], exhibits: Exhibits, site: Site) -> object:
    detail = Detail(longest=300, notes=not site.is_public, logs=False)
    policies = [
        {
            "label": row.label,
            "games": [_highlight(each, detail) for each in games],
            "holds": f"This page holds {len(games)} of the {counted(row.games, 'game')} of"
            f" {row.label}.",
        }
        for row in rows
        if (games := [each for each in exhibits.highlights if each.id == row.id])
    ]
    return {"policies": policies, "tiles": _tiles(exhibits.tiles)} if policies else None


def game_data(replay: Replay, tiles: Mapping[str, Tile], detail: Detail) -> object:
    return {"game": _game(replay, detail), "tiles": _tiles(tiles)}


def _tiles(tiles: Mapping[str, Tile]) -> dict[str, object]:
    return {character: dataclasses.asdict(tile) for character, tile in tiles.items()}


def _highlight(game: Highlight, detail: Detail) -> dict[str, object]:
    replay = game.replay
    score = _OUTCOMES.get(game.score) if replay.scoring == "outcome" else None
    others = [label for seat, label in enumerate(game.seats) if seat != game.seat]
    seat = replay.seat_names[game.seat]
    against = f" as {seat} against {', '.join(dict.fromkeys(others))}" if others else ""
    tags = f"{', '.join(game.tags)}: " if game.tags else ""
    name = f"{tags}{score or number(game.score)}{against} on seed {spell(game.seed)}"
    return _game(replay, detail) | {"name": name, "seats": game.seats, "seat": game.seat}


def _game(replay: Replay, detail: Detail) -> dict[str, object]:
    frames, names = replay.frames, replay.seat_names

    def aside(title: str, text: str) -> tuple[str, str]:
        half = detail.longest // 2  # A reply comes after its prompt, and ends with its move.
        return title, readable(f"{text[:half]} … {text[-half:]}" if text[2 * half :] else text)

    faults = [
        {
            "text": readable(board.fault_text(replay, each)),
            "asides": [aside(*it) for it in board.asides_of_fault(each, detail.notes, detail.logs)],
        }
        for each in replay.faults
    ]
    return {
        "seed": spell(replay.seed),  # as text: JavaScript's numbers are too narrow
        "players": board.players_of(names, replay.policies),
        "result": board.result_text(replay),
        "faults": faults,
        "moves": replay.moves,
        "moveName": replay.move_name.capitalize(),
        "rowLabels": frames[-1].row_labels,
        "columnLabels": frames[-1].column_labels,
        "boards": ["/".join(row.replace("/", "\u2215") for row in it.rows) for it in frames],
        "marks": [it.marks for it in frames],
        "captions": [readable(it.caption) for it in frames],
        "actions": [readable(board.played_text(it, names)[: detail.longest]) for it in frames],
        "scores": [board.scores_text(it.scores, names, replay.scoring) for it in frames],
        "asides": {
            at: [aside(*each) for each in own]
            for at, frame in enumerate(frames)
            if (own := board.asides_of(frame, names, detail.notes))
        },
    }
