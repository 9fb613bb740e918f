"""Reads what an engine writes about a search. Compiled."""

import re
from typing import Final

from arena_chess.position import Position

MATE: Final = 100_000  # in centipawns, less the moves to go

_SCORE: Final = re.compile(r"\sscore\s+(?:\w+bound\s+)?(cp|mate)\s+([-+]?\d+)")
_SIDE_LINE: Final = re.compile(r"\smultipv\s+(?!1\b)\d")
_DEPTH: Final = re.compile(r"\sdepth\s+(\d{1,9})")
_PLAIN_MOVE: Final = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?")
_MOST: Final = 10**6


def nodes_in(line: str) -> int:
    """-1 if the line has no such count."""
    words = line.partition("nodes")[2].split(None, 1)
    return int(words[0]) if words and words[0].isdecimal() else -1


def is_misspelt(line: str) -> bool:
    """Whether a line has a score that cannot be read."""
    return "score" in line and not _SCORE.search(line)


def notes_of(lines: list[str], bounds: bool) -> dict[str, int]:
    """The main line's last score, as `cp` or `mate`, with its `depth`.

    A score marked `upperbound` or `lowerbound` is not the position's value, and is passed over.
    """
    notes: dict[str, int] = {}
    end = len(lines)
    for index in range(end - 1, -1, -1):
        line = lines[index]
        score = _SCORE.search(line) if bounds or "bound" not in line else None
        if score and (" multipv 1 " in line or not _SIDE_LINE.search(line)):
            notes[score[1]], end = max(-_MOST, min(_MOST, int(score[2]))), index + 1
            break
    for index in range(end - 1, -1, -1):
        if depth := _DEPTH.search(lines[index]):
            notes["depth"] = int(depth[1])
            break
    return notes


def centipawns_of(notes: dict[str, int]) -> int | None:
    if (moves := notes.get("mate")) is None:
        return notes.get("cp")
    return MATE - moves if moves > 0 else -MATE - moves


def move_of(text: str, position: Position) -> str:
    """In UCI notation. Engines also write a7a8Q, e7e8=Q, E2E4, e2-e4, Nf3 and O-O."""
    if _PLAIN_MOVE.fullmatch(text):
        return text
    board = position.board
    for spelling in (text, text.lower(), text.upper()):
        try:
            if move := board.parse_san(spelling):
                return str(move)
        except ValueError:
            continue
    return text  # for the referee to refuse
