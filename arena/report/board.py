"""A replay in words, and drawn in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from arena.plugin.drawing import Tile
from arena.report.document import counted, number, visible
from arena.report.replays import Frame, Replay
from arena.seeds.ranges import spell

if TYPE_CHECKING:
    from rich.text import Text

_ENDS = {"cap": "stopped at the move cap", "time": "loss on time", "finished": ""}


def players_of(seat_names: Sequence[str], policies: Sequence[str]) -> list[str]:
    """Seats are named only where there are several."""
    if len(policies) == 1:
        return list(policies)
    return [f"{seat} ({policy})" for seat, policy in zip(seat_names, policies, strict=True)]


def played_text(frame: Frame, seat_names: Sequence[str]) -> str:
    names = [f"{name} " for name in seat_names] if seat_names[1:] else [""]
    return ", ".join(f"{names[seat]}played {text}" for seat, text in frame.action_texts.items())


def scores_text(scores: Sequence[float], seat_names: Sequence[str], scoring: str | None) -> str:
    """While a game goes on. Scores that are outcomes say nothing until the end."""
    if scoring == "outcome":
        return ""
    if len(scores) == 1:
        return f"score {number(scores[0])}"
    return ", ".join(f"{name}: {number(it)}" for name, it in zip(seat_names, scores, strict=True))


def result_text(
    players: Sequence[str], scores: Sequence[float], scoring: str | None, end: str, moves: int
) -> str:
    by_player = list(zip(players, scores, strict=True))
    if scoring != "outcome":
        result = ", ".join(f"{name} scored {number(score)}" for name, score in by_player)
    elif winners := [name for name, score in by_player if score == 1]:
        result = f"{' and '.join(winners)} won"
    elif losers := [name for name, score in by_player if score == 0]:
        result = f"{' and '.join(losers)} lost"
    else:
        result = "Drawn"
    how = _ENDS.get(end, end.replace("_", " "))
    return f"{result} after {counted(moves, 'move')}{f': {how}' if how else ''}."


def title_of(replay: Replay) -> Text:
    from rich.text import Text

    players = " against ".join(players_of(replay.seat_names, replay.policies))
    return Text(visible(f"{players} · seed {spell(replay.seed)} · run {replay.run}"), "bold")


def frame_of(replay: Replay, move: int, tiles: Mapping[str, Tile], colour: bool) -> Text:
    from rich.text import Text

    frame, last, names = replay.frames[move], len(replay.frames) - 1, replay.seat_names
    scores = scores_text(frame.scores, names, replay.scoring) if move < last else ""
    parts = (f"Move {move} of {last}", played_text(frame, names), scores)
    text = Text(visible(" · ".join(filter(None, parts))))
    text.append_tokens(_board(frame, tiles, colour))
    for line in frame.caption.splitlines():
        text.append(f"\n{visible(line)}", "dim" if frame.rows else "")
    if move == last:
        players = players_of(names, replay.policies)
        result = result_text(players, replay.scores, replay.scoring, replay.end, last)
        text.append(f"\n{visible(result)}", "bold")
    return text


def _board(frame: Frame, tiles: Mapping[str, Tile], colour: bool) -> Iterator[tuple[str, str]]:
    """Pieces of text, with their styles. The last move's cells stand in brackets."""
    labels = [visible(each) for each in frame.row_labels] + [""] * len(frame.rows)
    margin = max(map(len, labels), default=0)
    for index, row in enumerate(frame.rows):
        yield f"\n{labels[index]:>{margin}}{' │' * bool(margin)}", "dim"
        for column, character in enumerate(row):
            tile = tiles.get(character, Tile(character))
            painted = colour and tile.fill
            label = visible(tile.label) or (" " if painted else "#" if tile.fill else ".")
            cell = f"[{label}]" if (index, column) in frame.marks else f"{label:^3}"
            yield cell, f"bold {tile.ink} on {tile.fill}" if painted else ""
    if frame.column_labels:
        indent = " " * (margin + 2 * bool(margin))
        columns = "".join(f"{visible(each):^3}" for each in frame.column_labels)
        yield f"\n{indent}{'─' * len(columns)}\n{indent}{columns}", "dim"
