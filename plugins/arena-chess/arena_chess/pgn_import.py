"""Games that another tool played, read from its PGN and put in pairs."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import chess

import arena
from arena_chess.adjudication import Rules
from arena_chess.comments import BOOK, notes_in
from arena_chess.epd_book import set_up
from arena_chess.episode import Episode
from arena_chess.game import Chess
from arena_chess.openings import BadLine, opening_of
from arena_chess.pgn_reader import Game, games_in, push
from arena_chess.tablebase import Tablebase
from arena_chess.unpacking import text_of

_SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5}
_FORFEITS = ("abandoned", "illegal move", "rules infraction", "stalled connection")


@dataclass(frozen=True)
class Played:
    game: Game
    names: tuple[str, str]
    score: float | None  # White's, if the game was finished
    book: int  # how many of its moves came from a book
    opening: str  # the FEN after those


class ImportedChess(Chess):
    """Seeds count through the file's openings. One that a pairing met twice has two seeds."""

    family = "chess:imported"

    def __init__(self, rules: Rules, tables: Tablebase | None, path: Path) -> None:
        self._path = path
        with self._explained():
            played = [_read(game) for game in games_in(text_of(path))]
        chess960 = any(each.game.chess960 for each in played)
        super().__init__(replace(rules, chess960=chess960), tables)
        self._seeds = _paired(played)
        self.openings = len(self._seeds)
        self.unfinished = sum(each.score is None for each in played)
        self.unpaired = len(played) - self.unfinished - sum(map(len, self._seeds))
        if not self._seeds:
            raise arena.InputError(
                f"{path} has no pair of finished games from one opening with the colours reversed. "
                "Arena rates pairs: play with fastchess's or Cute Chess's -repeat."
                if played
                else f"{path} holds no games. Give a PGN file."
            )

    def opening(self, seed: int) -> str:
        return self._seeds[seed % self.openings][0].opening

    def book_line(self, seed: int) -> chess.Board | None:
        first = self._seeds[seed % self.openings][0]
        return _after_book(first.game, first.book) if first.book else None

    def games(self) -> Iterator[dict[str, Any]]:
        """As `arena.import_games` takes them."""
        with self._explained():
            for seed, games in enumerate(self._seeds):
                yield from ({"seed": seed, **_record(each)} for each in games)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BadLine as error:
            raise arena.InputError(f"{self._path}, line {error.line}: {error}") from None


def _read(game: Game) -> Played:
    game.check_variant(game.chess960)
    white, black = (game.tags.get(colour, "?").strip() or "?" for colour in ("white", "black"))
    if "?" in (white, black) or white == black:
        raise BadLine(game.line, "this game needs White and Black tags with two different names.")
    results = {_SCORES.get(each) for each in (game.result, game.tags.get("result", "*"))} - {None}
    if len(results) > 1:
        raise BadLine(game.line, "this game's Result tag and its last word differ. Correct one.")
    book = 0
    while game.comments.get(book, "").lower().startswith(BOOK):
        book += 1
    board = _after_book(game, book)
    opening = opening_of(board, board.board_fen(), game.line)[1]
    return Played(game, (white, black), next(iter(results), None), book, opening)


def _after_book(game: Game, plies: int) -> chess.Board:
    board = chess.Board(chess960=game.chess960)
    if game.fen:
        set_up(board, game.fen, game.tag_lines["fen"])
    for san, line in zip(game.moves[:plies], game.lines, strict=False):
        push(board, san, line)
    return board


def _paired(played: list[Played]) -> list[list[Played]]:
    """The games of each seed. A game's partner is the like one with the colours reversed.

    Games are written as they finish, so they are first put back in the order of their rounds.
    """
    times = Counter[tuple[str, tuple[str, str]]]()
    seeds: dict[tuple[str, int], dict[tuple[str, str], Played]] = defaultdict(dict)
    for each in sorted(played, key=_round):
        times[each.opening, each.names] += 1
        if each.score is not None:
            seeds[each.opening, times[each.opening, each.names]][each.names] = each
    pairs = (
        [game for (white, black), game in games.items() if (black, white) in games]
        for games in seeds.values()
    )
    return [games for games in pairs if games]


def _round(played: Played) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,20}", played.game.tags.get("round", ""))]


def _record(played: Played) -> dict[str, Any]:
    game, board = played.game, _after_book(played.game, played.book)
    actions, notes = [], []
    for index in range(played.book, len(game.moves)):
        comment, white = game.comments.get(index, ""), board.turn
        try:
            actions.append(push(board, game.moves[index], game.lines[index]).uci())
        except BadLine:
            if index + 1 < len(game.moves) or _termination(game) not in _FORFEITS:
                raise
            break  # Some tools write the illegal move that lost the game.
        notes.append(notes_in(comment, white) or None)
    assert played.score is not None
    return {
        "policies": list(played.names),
        "scores": [played.score, 1 - played.score],
        "end": _end(played, actions),
        "actions": actions,
        "opening": played.opening,
        "notes": notes,
    }


def _end(played: Played, actions: list[str]) -> str:
    episode = Episode(played.opening, Rules())
    for action in actions:
        episode.end = None  # Elsewhere a draw may go unclaimed.
        episode.play(action)
    if episode.end == "checkmate" and episode.score != played.score:
        raise BadLine(played.game.line, "this game's result is not that of its mate. Correct it.")
    if episode.end and episode.score == played.score:
        return episode.end
    if (termination := _termination(played.game)) == "time forfeit":
        return "time"
    if termination in _FORFEITS:
        return "forfeit"
    last = played.game.comments.get(len(played.game.moves) - 1, "")
    if played.score == 0.5 and last.split()[-1:] == ["cap"]:  # as Arena writes it
        return "cap"
    return "adjudicated_draw" if played.score == 0.5 else "resignation"


def _termination(game: Game) -> str:
    return game.tags.get("termination", "").lower()
