"""A move's figures as a PGN comment, and back.

`+0.49/3 0.003s, n=200` is how fastchess and Cute Chess write the mover's evaluation, the depth, the
time and the nodes. `[%eval 0.49,3]`, from White's side, is for python-chess and for viewers.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

from arena_chess.report import MATE

TIE = "~"  # a space at which no line may break
BOOK = "book"

_LONGEST_MATE = 1000
_SCORE = re.compile(r"(?:([-+]?)M(\d{1,9})|([-+]?\d{1,9}\.\d+))/(\d{1,9})")
_EVAL = re.compile(r"\[%eval\s+(?:#([-+]?\d{1,9})|([-+]?\d{1,9}(?:\.\d+)?))(?:,(\d{1,9}))?\]")
_TIME = re.compile(r"(?:^|\s)(\d{1,9}(?:\.\d+)?)(m?)s\b")
_ELAPSED = re.compile(r"\[%emt\s+(?:(\d{1,4}):(\d\d?):)?(\d{1,9}(?:\.\d+)?)\]")
_NODES = re.compile(r"\bn=(\d{1,18})")


def comment_of(notes: Mapping[str, Any], white: bool) -> str:
    """Any policy may write notes, so only numbers are taken from them."""
    known = {key: value for key, value in notes.items() if _is_number(value)}
    score, command = _scores(known, 1 if white else -1)
    depth = int(known.get("depth", 0))
    first = [f"{score}/{depth}"] if depth else []
    first += [_time_text(known["seconds"])] if "seconds" in known else []
    parts = [
        " ".join(first),
        f"n={int(known['work'])}" if "work" in known else "",
        f"[%eval {command}{f',{depth}' if depth else ''}]" if command else "",
    ]
    return ", ".join(filter(None, parts)).replace(" ", TIE)


def _time_text(seconds: float) -> str:
    """A quick move would otherwise take no time at all."""
    return f"{seconds:.{3 if seconds >= 0.1 else 6}f}s"


def notes_from(centipawns: int) -> dict[str, int]:
    """For an evaluation that was stored with its move."""
    if 0 < (moves := MATE - abs(centipawns)) < _LONGEST_MATE:
        return {"mate": moves if centipawns > 0 else -moves}
    return {"cp": centipawns}


def notes_in(comment: str, white: bool) -> dict[str, float]:
    notes: dict[str, float] = {}
    if score := _SCORE.match(comment):
        sign, plies, pawns, depth = score.groups()
        if plies:
            notes["mate"] = (int(plies) + 1) // 2 * (-1 if sign == "-" else 1)
        else:
            notes["cp"] = round(float(pawns) * 100)
        notes["depth"] = int(depth)
    elif command := _EVAL.search(comment):
        moves, pawns, depth = command.groups()
        value = int(moves) if moves else round(float(pawns) * 100)
        notes["mate" if moves else "cp"] = value if white else -value
        notes |= {"depth": int(depth)} if depth else {}
    if time := _TIME.search(comment):
        notes["seconds"] = float(time[1]) / (1000 if time[2] else 1)
    elif time := _ELAPSED.search(comment):
        notes["seconds"] = 3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3])
    if nodes := _NODES.search(comment):
        notes["work"] = int(nodes[1])
    return notes


def _scores(notes: Mapping[str, float], sign: int) -> tuple[str, str]:
    """The first counts a mate in half-moves, and the second in moves."""
    if "mate" in notes:
        moves = int(notes["mate"])
        return f"+M{2 * moves - 1}" if moves > 0 else f"-M{-2 * moves}", f"#{sign * moves}"
    if "cp" in notes:
        centipawns = round(notes["cp"])
        return f"{'+' * (centipawns > 0)}{centipawns / 100:.2f}", f"{sign * centipawns / 100:.2f}"
    return "", ""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
