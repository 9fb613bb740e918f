"""Reads what an engine writes about a search. Compiled."""

import re
from typing import Final

from mypy_extensions import i64

from arena_chess.position import Position
from arena_chess.shortcut import square_at

MATE: Final = 100_000  # in centipawns, less the moves to go
NONE: Final = -(2**60)  # in place of a number that a line lacks

_MOST_CENTIPAWNS: Final = 10**6
_MOST_DIGITS: Final = 18
# UCI has a reader skip the words that it does not know, and go on with the rest of the line.
_BEST_MOVE: Final = re.compile(r"(?:^|\W)bestmove\b\s*(\S*)", re.IGNORECASE)


def number_after(line: str, word: str) -> i64:
    """Read in place. Between an engine's moves the caches are cold, and a regex is slow."""
    at, end = i64(line.find(word)), i64(len(line))
    if at < 0:
        return NONE
    at += len(word)
    while at < end and ord(line[at]) <= ord(" "):
        at += 1
    negative = at < end and ord(line[at]) == ord("-")
    if negative or (at < end and ord(line[at]) == ord("+")):
        at += 1
    first = at
    number: i64 = 0
    while at < end and at - first < _MOST_DIGITS and ord("0") <= ord(line[at]) <= ord("9"):
        number = 10 * number + i64(ord(line[at])) - ord("0")
        at += 1
    if at == first:
        return NONE
    return -number if negative else number


def is_misspelt(line: str) -> bool:
    """Whether a line has a score that cannot be read."""
    return "score" in line and number_after(line, " cp ") == NONE == number_after(line, " mate")


def notes_of(lines: list[str]) -> dict[str, int]:
    """The main line's last score, as `cp` or `mate`, with its `depth`.

    A score marked `upperbound` or `lowerbound` is not the position's value, and is passed over.
    """
    notes: dict[str, int] = {}
    end = len(lines)
    for index in range(end - 1, -1, -1):
        line = lines[index]
        if "score" in line and "bound" not in line and _is_main(line):
            kind, score = "mate", int(number_after(line, " mate"))
            if score == NONE:
                kind, score = "cp", int(number_after(line, " cp "))
            if score != NONE:
                notes[kind], end = max(-_MOST_CENTIPAWNS, min(_MOST_CENTIPAWNS, score)), index + 1
                break
    for index in range(end - 1, -1, -1):
        if (depth := number_after(lines[index], " depth")) >= 0:
            notes["depth"] = depth
            break
    return notes


def _is_main(line: str) -> bool:
    rank = number_after(line, " multipv")
    return rank == 1 or rank == NONE


def best_move_in(line: str) -> str | None:
    """As it was written."""
    if line.startswith("bestmove "):
        return line.split(None, 2)[1]
    return best[1] or "(none)" if (best := _BEST_MOVE.search(line)) else None


def centipawns_of(notes: dict[str, int]) -> int | None:
    if (moves := notes.get("mate")) is None:
        return notes.get("cp")
    return MATE - moves if moves > 0 else -MATE - moves


def move_of(text: str, position: Position) -> str:
    """In UCI notation. Engines also write a7a8Q, e7e8=Q, E2E4, e2-e4, Nf3 and O-O."""
    promotes = len(text) == 5 and text[4] in "qrbn"
    if square_at(text, 0) >= 0 and square_at(text, 2) >= 0 and (len(text) == 4 or promotes):
        return text
    board = position.board
    for spelling in (text, text.lower(), text.upper()):
        try:
            if move := board.parse_san(spelling):
                return str(move)
        except ValueError:
            continue
    return text  # for the referee to refuse
