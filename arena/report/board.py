"""Draws a replay in a terminal."""

from __future__ import annotations

from collections.abc import Mapping

from rich.text import Text

from arena.plugin.drawing import Tile
from arena.report.document import number, visible
from arena.results.replays import Replay
from arena.seeds.ranges import spell


def title_of(replay: Replay) -> Text:
    return Text(
        visible(
            f"{' against '.join(replay.policies)} · seed {spell(replay.seed)} · run {replay.run}"
        ),
        "bold",
    )


def frame_of(replay: Replay, move: int, tiles: Mapping[str, Tile], colour: bool) -> Text:
    frame, last = replay.frames[move], len(replay.frames) - 1
    played = f", played {frame.action}" if move else ""
    score = replay.score if move == last else frame.score
    text = Text(visible(f"Move {move} of {last}{played} · score {number(score)}"))
    for row in frame.rows:
        text.append("\n")
        for character in row:
            tile = tiles.get(character, Tile(character))
            if colour and tile.fill:
                text.append(f"{visible(tile.label):^3}", f"bold {tile.ink} on {tile.fill}")
            else:
                text.append(f"{visible(tile.label) or ('#' if tile.fill else '.'):^3}")
    if frame.caption:
        text.append(f"\n{visible(frame.caption)}", "dim")
    if move == last:
        text.append(f"\nEnd: {visible(replay.end)}", "bold")
    return text
