"""Splits PGN text into games: their tags, and the words of their main lines.

`chess.pgn` skips words that it does not know and counts no lines, so a typing error would silently
give another game. This reader keeps every word, with its line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess

from arena_chess.epd_book import FOR_CHESS960
from arena_chess.openings import BadLine

_TOKEN = re.compile(
    r"""(?P<comment>\{[^}]*\})
    |(?P<skipped>;[^\n]*|^[%\#][^\n]*|\$\d+|[!?]+|e\.p\.)
    |(?P<dots>\d*[ ]*(?:\.[ ]?\.[. ]*|…))
    |(?P<newline>\n)
    |(?P<number>\d+)(?:[ ]*\.|(?=\s|[A-Za-z]))
    |(?P<tag>\[\s*(?P<name>\w+)\s*"(?P<value>[^\n]*?)"\s*\](?=\s*(?:$|[\[{;*\d])))
    |(?P<result>1-0|0-1|1/2-1/2|½-½|\*)
    |(?P<bracket>[()])
    |(?P<move>[^\s(){};!?$*]+|\S)""",
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(r'\\(["\\])')
_STANDARD = ("standard", "chess", "normal", "from position", "")
_CHESS960 = re.compile(r"(?:double ?)?(?:chess ?960|fischer ?r?andom(?: chess)?)|d?frc")


@dataclass(slots=True)
class Game:
    line: int
    tags: dict[str, str] = field(default_factory=dict)  # by names in lower case
    tag_lines: dict[str, int] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)  # by the index of the move before
    result: str = "*"
    from_zero: bool = False  # whether its next move number may be 1, though it has moves

    @property
    def fen(self) -> str:
        """Empty for a game from the usual start."""
        return self.tags["fen"].strip() or "?" if "fen" in self.tags else ""

    @property
    def chess960(self) -> bool:
        return bool(_CHESS960.fullmatch(self.tags.get("variant", "").lower()))

    def check_variant(self, chess960: bool) -> None:
        variant = self.tags.get("variant", "")
        if variant.lower() not in _STANDARD and not (chess960 and self.chess960):
            fix = FOR_CHESS960 if self.chess960 else "Remove the game"
            raise BadLine(
                self.tag_lines["variant"], f"the variant {variant!r} is not standard chess. {fix}."
            )

    def annotate(self, comment: str) -> None:
        index = len(self.moves) - 1
        self.comments[index] = f"{self.comments.get(index, '')} {comment}".strip()

    def is_over_at(self, tag: str | None, number: int | None) -> bool:
        """Not every book ends its games with a result: a tag or a first move begins the next."""
        if not self.moves:
            return tag in self.tags
        if number == 1:
            return not (self.from_zero or (len(self.moves) == 1 and " b " in self.fen))
        return tag is not None or number == 0


def push(board: chess.Board, san: str, line: int) -> chess.Move:
    try:
        move = board.parse_san(san)
    except ValueError:
        move = chess.Move.null()
    if not move:
        raise BadLine(line, f"{san[:40]!r} is not one legal move in {board.fen()}. Correct it.")
    board.push(move)
    return move


def games_in(text: str) -> Iterator[Game]:
    game: Game | None = None
    for token, line in _main_line(text):
        kind = token.lastgroup
        if kind == "comment":
            if game:
                game.annotate(token[0][1:-1])
            continue
        if kind == "dots":
            if game and token[0].rstrip(". …") == "0":
                game.from_zero = True
            continue
        name = token["name"].lower() if kind == "tag" else None
        number = int(token["number"][:9]) if kind == "number" else None
        if game and game.is_over_at(name, number):
            yield game
            game = None
        game = game or Game(line)
        if kind == "move":
            game.moves.append(token[0])
            game.lines.append(line)
        elif kind == "number":
            game.from_zero = number == 0
        elif name:
            game.tags[name], game.tag_lines[name] = _ESCAPE.sub(r"\1", token["value"]), line
        else:
            game.result = token[0]
            yield game
            game = None
    if game:
        yield game


def _main_line(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Tokens outside variations, each with its line."""
    line = 1
    opened: list[int] = []
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "bracket":
            if token[0] == "(":
                opened.append(line)
            elif not opened:
                raise BadLine(line, "this ) closes no variation. Remove it.")
            else:
                opened.pop()
        elif opened:
            if kind == "tag":
                break
        elif kind == "move" and token[0][0] in "[{":
            raise BadLine(line, 'a tag or comment is malformed. Write [Name "text"] or {text}.')
        elif kind not in ("newline", "skipped"):
            yield token, line
        line += token[0].count("\n")
    if opened:
        raise BadLine(opened[0], "a variation is never closed. Add its ).")
