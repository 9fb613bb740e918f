"""A row of `arena.export` as a PGN game."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import chess

import arena
from arena_chess.report import MATE

_RESULTS = {1: "1-0", 0: "0-1", 0.5: "1/2-1/2"}
_TERMINATIONS = {
    "time": "time forfeit",
    "resignation": "adjudication",
    "adjudicated_draw": "adjudication",
    "cap": "adjudication",
}
_LONGEST_MATE = 1000
_TIE = "~"  # a space at which no line may break


def pgn_of(row: Mapping[str, Any]) -> str:
    try:
        board = chess.Board(row.get("opening") or "")
        words = list(_movetext(board, row["actions"]))
        result, black = _RESULTS[row["score"]], row["opponent"]
    except (ValueError, TypeError, KeyError):
        raise arena.InputError(
            f"Run {row['run']} played {row['game']}, and its games do not read as chess. "
            "`arena runs` lists the others."
        ) from None
    tags = {
        "Event": f"Arena run {row['run']}",
        "Site": "?",
        "Date": "????.??.??",
        "Round": row["seed"],
        "White": row["policy"],
        "Black": black,
        "Result": result,
        "SetUp": 1,
        "FEN": row["opening"],
        "PlyCount": row["moves"],
        "Termination": _TERMINATIONS.get(row["end"], "normal"),
        "WhiteFingerprint": row["fingerprint"],
        "BlackFingerprint": row["opponent_fingerprint"],
    }
    header = "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
    text = " ".join([*words, f"{{{row['end']}}}", result])
    lines = textwrap.fill(text, 79, break_on_hyphens=False).replace(_TIE, " ")
    return f"{header}\n{lines}\n\n"


def _movetext(board: chess.Board, actions: Sequence[Any]) -> Iterator[str]:
    numbered = True  # Black's move has its number only at the start and after a comment
    for action in actions:
        text, centipawns = (action, None) if isinstance(action, str) else action
        if board.turn or numbered:
            yield f"{board.fullmove_number}{'.' if board.turn else '...'}"
        sign = 1 if board.turn else -1
        yield board.san_and_push(board.parse_uci(text))
        if numbered := centipawns is not None:
            yield f"{{[%eval{_TIE}{_evaluation(sign * centipawns)}]}}"


def _evaluation(centipawns: int) -> str:
    """From White's side, in pawns or moves to mate."""
    if 0 < (moves := MATE - abs(centipawns)) < _LONGEST_MATE:
        return f"#{moves if centipawns > 0 else -moves}"
    return f"{centipawns / 100:.2f}"


def _escaped(text: str) -> str:
    """A tag is one line, and has escapes for the backslash and the quote alone."""
    line = "".join(character if character.isprintable() else " " for character in text)
    return line.replace("\\", "\\\\").replace('"', '\\"')
