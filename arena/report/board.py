"""Draws a replay in a terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rich.text import Text

from arena.plugin.drawing import Tile
from arena.report.document import number, visible
from arena.results.replays import Frame, Replay
from arena.seeds.ranges import spell


def title_of(replay: Replay) -> Text:
    return Text(
        visible(
            f"{' against '.join(replay.policies)} · seed {spell(replay.seed)} · run {replay.run}"
        ),
        "bold",
    )


def played_text(frame: Frame) -> str:
    """Seats are named only where there are several."""
    if len(frame.scores) == 1:
        return "".join(f"played {action}" for action in frame.actions.values())
    return ", ".join(f"seat {seat} played {action}" for seat, action in frame.actions.items())


def scores_text(scores: Sequence[float]) -> str:
    return " : ".join(map(number, scores))


def frame_of(replay: Replay, move: int, tiles: Mapping[str, Tile], colour: bool) -> Text:
    frame, last = replay.frames[move], len(replay.frames) - 1
    played = f", {played_text(frame)}" if move else ""
    score = scores_text(replay.scores if move == last else frame.scores)
    text = Text(visible(f"Move {move} of {last}{played} · score {score}"))
    for row in frame.rows:
        text.append("\n")
        for character in row:
            tile = tiles.get(character, Tile(character))
            if colour and tile.fill:
                text.append(f"{visible(tile.label):^3}", f"bold {tile.ink} on {tile.fill}")
            else:
                text.append(f"{visible(tile.label) or ('#' if tile.fill else '.'):^3}")
    for line in frame.caption.splitlines():
        text.append(f"\n{visible(line)}", "dim" if frame.rows else "")
    if move == last:
        text.append(f"\nEnd: {visible(replay.end)}", "bold")
    return text
