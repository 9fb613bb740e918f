"""The game `chess`: a seed picks an opening."""

from pathlib import Path

import arena
from arena_chess import seeded
from arena_chess.adjudication import Adjudication
from arena_chess.book import read_book
from arena_chess.drawing import TILES
from arena_chess.episode import Episode


class Chess:
    seats = 2
    max_moves = 1000  # half-moves; the fifty-move rule ends nearly every game long before
    perfect_information = True
    tiles = TILES

    def __init__(self, rules: Adjudication) -> None:
        self._rules = rules


class SeededChess(Chess):
    def __init__(self, rules: Adjudication, plies: int | None) -> None:
        super().__init__(rules)
        self._plies = seeded.PLIES if plies is None else plies
        if self._plies > seeded.MAX_PLIES:
            raise arena.InputError(
                f"At most {seeded.MAX_PLIES} plies are drawn from a seed. For more, use a book."
            )
        if not self._plies:
            self.openings, self.family = 1, "chess:start"

    def start(self, seed: int) -> Episode:
        return Episode(seeded.opening(seed, self._plies), self._rules)


class BookChess(Chess):
    def __init__(self, rules: Adjudication, path: Path, plies: int | None) -> None:
        super().__init__(rules)
        self._positions, self._fens = zip(*read_book(path, plies), strict=True)
        self.openings, self.family = len(self._fens), "chess:books"

    def opening_id(self, index: int) -> str:
        """So that the ledger knows a position in any book."""
        return str(self._positions[index])

    def start(self, seed: int) -> Episode:
        return Episode(self._fens[seed % self.openings], self._rules)
