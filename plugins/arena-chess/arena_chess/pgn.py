"""The rows of `arena.export` as PGN games."""

import itertools
import sys
import textwrap
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

import chess

import arena
from arena_chess.castling import board_at
from arena_chess.comments import BOOK, TIE, comment_of, notes_from
from arena_chess.game import Chess

Row = Mapping[str, Any]

_RESULTS = {1: "1-0", 0: "0-1", 0.5: "1/2-1/2"}
_TERMINATIONS = {
    "time": "time forfeit",
    "forfeit": "abandoned",
    **dict.fromkeys(("resignation", "adjudicated_draw", "tablebase", "cap"), "adjudication"),
}
_BROKEN_RULES = ("illegal", "budget")


def games_of(run: str | None, db: str | None) -> Iterator[str]:
    """A study's rows come from several runs."""
    for name, rows in itertools.groupby(arena.export(run, db=db), itemgetter("run")):
        shown, game = arena.show(name, db=db), None
        for index, row in enumerate(rows):
            board = _opening(row)
            game = game if index else _game(name, db)
            line = game.book_line(row["seed"]) if game else None
            # The book may have been read otherwise when the game was played.
            line = line if line and line.epd() == board.epd() else None
            yield _pgn_of(row, shown, board, line)


def _opening(row: Row) -> chess.Board:
    try:
        return board_at(row["opening"] or "")
    except (ValueError, IndexError):
        raise _not_chess(row) from None


def _not_chess(row: Row) -> arena.InputError:
    return arena.InputError(
        f"Run {row['run']} played {row['game']}, and its games do not read as chess. "
        "`arena runs` lists the others."
    )


def _game(run: str, db: str | None) -> Chess | None:
    try:
        game = arena.load_game(run, db=db)
    except arena.InputError as error:
        print(f"{error} Until then, games are written without their book's moves.", file=sys.stderr)
        return None
    return game if isinstance(game, Chess) else None


def _pgn_of(row: Row, shown: Any, board: chess.Board, line: chess.Board | None) -> str:
    """A book's moves lead the game if they begin at the usual start. Others go in tags."""
    leads = line is not None and line.root().fen() == chess.STARTING_FEN
    book = line.move_stack if line and leads else []
    try:
        tags = {
            **_roster(row, shown.registered),
            **({"Variant": "Chess960"} if board.chess960 else {}),
            **({} if leads else _set_up(board, line)),
            **_time_controls(shown.setting, row),
            "PlyCount": len(book) + row["moves"],
            "Termination": _termination(row),
            "WhiteFingerprint": row["fingerprint"],
            "BlackFingerprint": row["opponent_fingerprint"],
        }
        words = list(_movetext(line.root() if line and leads else board, book, row))
    except (ValueError, TypeError, KeyError):
        raise _not_chess(row) from None
    header = "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
    text = " ".join([*words, f"{{{row['end']}}}", _RESULTS[row["score"]]])
    lines = textwrap.fill(text, 79, break_on_hyphens=False, break_long_words=False)
    return f"{header}\n{lines.replace(TIE, ' ')}\n\n"


def _roster(row: Row, registered: str) -> dict[str, object]:
    """The seven tags that every game has, in the standard's order."""
    return {
        "Event": f"Arena run {row['run']}",
        "Site": "?",
        "Date": registered[:10].replace("-", "."),
        "Round": row["seed"],
        "White": row["policy"],
        "Black": row["opponent"],
        "Result": _RESULTS[row["score"]],
    }


def _set_up(board: chess.Board, line: chess.Board | None) -> dict[str, object]:
    tags: dict[str, object] = {"SetUp": 1, "FEN": board.fen(en_passant="fen")}
    if line:
        root = line.root()
        tags |= {"BookFEN": root.fen(), "BookMoves": root.variation_san(line.move_stack)}
    return tags


def _time_controls(setting: Any, row: Row) -> dict[str, object]:
    white, black = (_time_control(setting, seat["odds"] or 1) for seat in row["seats"])
    if white == black:
        return {"TimeControl": white}
    return {"TimeControl": "?", "WhiteTimeControl": white, "BlackTimeControl": black}


def _time_control(setting: Any, odds: float) -> str:
    if setting.imported:
        return "?"
    if setting.clock:
        seconds, increment = (each * odds for each in setting.clock)
        period = f"{setting.clock_moves}/" if setting.clock_moves else ""
        return f"{period}{seconds:g}{f'+{increment:g}' if increment else ''}"
    return f"{setting.time_ms * odds / 1000:g}/move" if setting.time_ms else "-"


def _termination(row: Row) -> str:
    if any(seat["forfeit"] in _BROKEN_RULES for seat in row["seats"]):
        return "rules infraction"
    return _TERMINATIONS.get(row["end"], "normal")


def _movetext(board: chess.Board, book: list[chess.Move], row: Row) -> Iterator[str]:
    for move in book:
        yield f"{_numbered(board, move)}{TIE}{{{BOOK}}}"
    every = itertools.chain(row.get("notes") or (), itertools.repeat(None))
    for action, notes in zip(row["actions"], every, strict=False):
        text, centipawns = (action, None) if isinstance(action, str) else action
        notes = notes or {}
        if centipawns is not None and not notes.keys() & {"cp", "mate"}:
            notes = notes | notes_from(centipawns)
        comment = comment_of(notes, board.turn)
        yield _numbered(board, board.parse_uci(text))
        if comment:
            yield f"{{{comment}}}"


def _numbered(board: chess.Board, move: chess.Move) -> str:
    """Plays the move. Black's has a number too, as the standard asks after a comment."""
    number = f"{board.fullmove_number}{'.' if board.turn else '...'}"
    return f"{number}{TIE}{board.san_and_push(move)}"


def _escaped(text: str) -> str:
    """A tag is one line, and has escapes for the backslash and the quote alone."""
    line = "".join(character if character.isprintable() else " " for character in text)
    return line.replace("\\", "\\\\").replace('"', '\\"')
