"""PGN books. The opening is where each game's main line ends.

`chess.pgn` skips words that it does not know and counts no lines, so a typing error would silently
give another opening. This reader refuses them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess

from arena_chess.epd_book import set_up
from arena_chess.openings import BadOpening, Opening, opening_of

_TOKEN = re.compile(
    r"""(?P<skipped>\{[^}]*\}|;[^\n]*|^[%\#][^\n]*|\$\d+|[!?]+|e\.p\.|\d*[ ]*(?:\.[ ]?\.[. ]*|…))
    |(?P<newline>\n)
    |(?P<number>\d+)[ ]*\.
    |(?P<tag>\[\s*(?P<name>\w+)\s*"(?P<value>[^\n]*?)"\s*\](?=\s*(?:$|[\[{;*\d])))
    |(?P<result>1-0|0-1|1/2-1/2|½-½|\*)
    |(?P<bracket>[()])
    |(?P<move>[^\s(){};!?$*]+|\S)""",
    re.VERBOSE | re.MULTILINE,
)
_STANDARD = ("standard", "chess", "normal", "from position", "")


@dataclass
class _Game:
    line: int
    fen: str = ""
    fen_line: int = 0
    tags: set[str] = field(default_factory=set)
    moves: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def tag(self, name: str, value: str, line: int) -> None:
        self.tags.add(name)
        if name == "fen":
            self.fen, self.fen_line = value.strip() or "?", line
        elif name == "variant" and value.lower() not in _STANDARD:
            raise BadOpening(line, f"the variant {value!r} is not standard chess. Remove the game.")


def pgn_openings(text: str, plies: int | None) -> Iterator[Opening]:
    """Games are sorted, so that those which begin alike share the work of their first moves."""
    board, previous = chess.Board(), _Game(0)
    for game in sorted(_games(text), key=lambda game: (game.fen, game.moves)):
        if not (game.moves or game.fen):
            raise BadOpening(game.line, "this game has neither moves nor a FEN tag. Remove it.")
        if game.fen != previous.fen:
            board.clear_stack()
            set_up(board, game.fen, game.fen_line)
        moves = game.moves[:plies]
        while moves[: len(board.move_stack)] != previous.moves[: len(board.move_stack)]:
            board.pop()
        for index in range(len(board.move_stack), len(moves)):
            _push(board, moves[index], game.lines[index])
        yield opening_of(board, board.board_fen(), game.lines[-1] if game.lines else game.line)
        previous = game


def _push(board: chess.Board, san: str, line: int) -> None:
    try:
        move = board.parse_san(san)
    except ValueError:
        move = chess.Move.null()
    if not move:
        raise BadOpening(line, f"{san[:40]!r} is not one legal move in {board.fen()}. Correct it.")
    board.push(move)


def _games(text: str) -> Iterator[_Game]:
    game: _Game | None = None
    for token, line in _main_line(text):
        kind = token.lastgroup
        name = token["name"].lower() if kind == "tag" else None
        # Not every book ends its games with a result.
        restarts = name or token["number"] == "1"
        if game and (name in game.tags or (restarts and game.moves)):
            yield game
            game = None
        game = game or _Game(line)
        if kind == "move":
            game.moves.append(token[0])
            game.lines.append(line)
        elif name:
            game.tag(name, token["value"], line)
        elif kind == "result":
            yield game
            game = None
    if game:
        yield game


def _main_line(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Tokens outside comments and variations, each with its line."""
    line = 1
    opened: list[int] = []
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind in ("newline", "skipped"):
            line += token[0].count("\n")
        elif kind == "bracket":
            if token[0] == "(":
                opened.append(line)
            elif not opened:
                raise BadOpening(line, "this ) closes no variation. Remove it.")
            else:
                opened.pop()
        elif not opened:
            if kind == "move" and token[0][0] in "[{":
                raise BadOpening(
                    line, 'a tag or comment is malformed. Write [Name "text"] or {text}.'
                )
            yield token, line
            if kind == "tag":
                line += token[0].count("\n")
        elif kind == "tag":
            break
    if opened:
        raise BadOpening(opened[0], "a variation is never closed. Add its ).")
