"""A replay in words, and drawn in a terminal."""

from __future__ import annotations

import itertools
import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from arena.plugin.drawing import Tile
from arena.report.document import counted, milliseconds, number, visible
from arena.report.replays import Frame, Replay, SeatFault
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


def notes_text(notes: Mapping[str, Any]) -> str:
    """One line for each note, unless it has several of its own."""
    shown = {name: it for name, it in notes.items() if it is not None and name != "seconds"}
    texts = (
        it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in shown.values()
    )
    lines = [
        f"{name}:\n{textwrap.indent(text, '    ')}" if "\n" in text else f"{name}: {text}"
        for name, text in zip(shown, texts, strict=True)
    ]
    if (
        isinstance(seconds := notes["seconds"], float) and seconds
    ):  # An imported game may have none.
        lines.append(f"time: {milliseconds(1000 * seconds)} ms")
    return "\n".join(lines)


def result_text(replay: Replay) -> str:
    by_player = list(
        zip(players_of(replay.seat_names, replay.policies), replay.scores, strict=True)
    )
    if replay.scoring != "outcome":
        result = ", ".join(f"{name} scored {number(score)}" for name, score in by_player)
    elif winners := [name for name, score in by_player if score == 1]:
        result = f"{' and '.join(winners)} won"
    elif losers := [name for name, score in by_player if score == 0]:
        result = f"{' and '.join(losers)} lost"
    else:
        result = "Drawn"
    after = f" after {counted(replay.moves, replay.move_name)}" * bool(replay.frames)
    return f"{result}{after}{f': {how}' if (how := end_text(replay.end)) else ''}."


def end_text(end: str) -> str:
    return _ENDS.get(end, end.replace("_", " "))


def fault_text(replay: Replay, fault: SeatFault) -> str:
    player = players_of(replay.seat_names, replay.policies)[fault.seat]
    if fault.kind == "time":
        return f"{player} ran out of time."
    when = f" at {replay.move_name} {fault.move:,}" if fault.move and replay.frames else ""
    return f"{player} forfeited{when} ({fault.kind}){f': it {fault.cause}' * bool(fault.cause)}"


def key_of(frames: Sequence[Frame], tiles: Mapping[str, Tile]) -> dict[str, Tile]:
    """The tiles that have names, of those that these frames show."""
    used = set(itertools.chain(*(row for frame in frames for row in frame.rows)))
    return {character: tile for character, tile in tiles.items() if tile.name and character in used}


def title_of(replay: Replay, tiles: Mapping[str, Tile]) -> Text:
    from rich.text import Text

    players = " against ".join(players_of(replay.seat_names, replay.policies))
    text = Text(visible(f"{players} · seed {spell(replay.seed)} · run {replay.run}"), "bold")
    if key := key_of(replay.frames, tiles).values():
        names = ", ".join(f"{each.label or '#'} is {each.name}" for each in key)
        text.append(f"\nKey: {visible(names)}", "not bold dim")
    return text


def frame_of(replay: Replay, move: int, tiles: Mapping[str, Tile], colour: bool) -> Text:
    from rich.text import Text

    frame, last, names = replay.frames[move], len(replay.frames) - 1, replay.seat_names
    scores = scores_text(frame.scores, names, replay.scoring) if move < last else ""
    parts = (f"{replay.move_name.capitalize()} {move} of {last}", played_text(frame, names), scores)
    text = Text(visible(" · ".join(filter(None, parts))))
    for title, body in asides_of(frame, names):
        text.append(_aside(title, body), "dim")
    text.append_tokens(_board(frame, tiles, colour))
    for line in frame.caption.splitlines():
        text.append(f"\n{visible(line)}", "dim" if frame.rows else "")
    if move == last:
        text.append("\n").append(ending_of(replay))
    return text


def ending_of(replay: Replay) -> Text:
    from rich.text import Text

    text = Text().append(visible(result_text(replay)), "bold")
    for fault in replay.faults:
        text.append(f"\n{visible(fault_text(replay, fault))}")
        for title, body in asides_of_fault(fault):
            text.append(_aside(title, body), "dim")
    return text


def asides_of_fault(
    fault: SeatFault, notes: bool = True, logs: bool = True
) -> list[tuple[str, str]]:
    noted = notes_text(fault.notes) if notes and fault.notes else ""
    bodies = {"It saw": fault.seen, "It noted": noted, "Details": fault.detail * logs}
    return [(title, body) for title, body in bodies.items() if body]


def asides_of(frame: Frame, seat_names: Sequence[str], notes: bool = True) -> list[tuple[str, str]]:
    """What each seat that moved had seen, and its notes: each with a title."""
    several, found = bool(seat_names[1:]), []
    for seat in frame.actions:
        who = seat_names[seat] if several else "It"
        if seat in frame.seen:
            found.append((f"{who} saw", frame.seen[seat]))
        if notes and seat in frame.notes:
            found.append((f"{who} noted", notes_text(frame.notes[seat])))
    return found


def _aside(title: str, body: str) -> str:
    first, *rest = map(visible, body.expandtabs().splitlines() or [""])
    lines = [f"{visible(title)}:", *(f"  {it}" for it in (first, *rest))]
    return "".join(f"\n  {it}" for it in (lines if rest else [f"{visible(title)}: {first}"]))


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
