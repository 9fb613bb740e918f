"""What a page's script needs in order to show replays."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from arena.report.board import played_text, players_of, result_text, scores_text
from arena.report.document import number
from arena.report.exhibits import Exhibits, Highlight
from arena.seeds.ranges import spell

_OUTCOMES = {1.0: "won", 0.5: "drew", 0.0: "lost"}


def replay_data(
    labels: Mapping[str, str], exhibits: Exhibits, scoring: str | None
) -> dict[str, object] | None:
    """`labels` go by the ids of a table's rows."""
    if not exhibits.highlights:
        return None
    policies = [
        {"label": label, "games": games}
        for id, label in labels.items()
        if (games := [_game(it, scoring) for it in exhibits.highlights if it.id == id])
    ]
    tiles = {character: dataclasses.asdict(tile) for character, tile in exhibits.tiles.items()}
    return {"policies": policies, "tiles": tiles}


def _game(game: Highlight, scoring: str | None) -> dict[str, object]:
    frames, names = game.frames, game.seat_names
    players = players_of(names, game.seats)
    score = _OUTCOMES.get(game.score) if scoring == "outcome" else None
    against = f" against {', '.join(dict.fromkeys(game.seats[1:]))}" if game.seats[1:] else ""
    tags = f"{', '.join(game.tags)}: " if game.tags else ""
    return {
        "name": f"{tags}{score or number(game.score)}{against} on seed {spell(game.seed)}",
        "seed": spell(game.seed),  # as text: JavaScript's numbers are too narrow
        "players": players,
        "result": result_text(players, game.scores, scoring, game.end, game.moves),
        "moves": game.moves,
        "rowLabels": frames[-1].row_labels,
        "columnLabels": frames[-1].column_labels,
        "boards": ["/".join(row.replace("/", "\u2215") for row in it.rows) for it in frames],
        "marks": [it.marks for it in frames],
        "captions": [it.caption for it in frames],
        "actions": [played_text(it, names)[:120] for it in frames],
        "scores": [scores_text(it.scores, names, scoring) for it in frames],
    }
