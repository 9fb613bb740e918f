"""The game `chess`: a seed picks an opening."""

from abc import ABC, abstractmethod
from pathlib import Path

import chess

import arena
from arena_chess import chess960, seeded
from arena_chess.adjudication import Rules
from arena_chess.book import read_book
from arena_chess.drawing import COLOURS, TILES
from arena_chess.episode import Episode
from arena_chess.tablebase import Tablebase


class Chess(ABC):
    seats = 2
    max_moves = 1000  # half-moves; the fifty-move rule ends nearly every game long before
    perfect_information = True
    seat_names = COLOURS
    move_name = "half-move"
    tiles = TILES
    program = "uci"

    def __init__(self, rules: Rules, tables: Tablebase | None) -> None:
        self.rules, self._tables = rules, tables

    @abstractmethod
    def opening(self, seed: int) -> str:
        """Its FEN."""

    def book_line(self, seed: int) -> chess.Board | None:
        """The opening with the book's moves on its stack, if the book gave moves."""
        return None

    def start(self, seed: int) -> Episode:
        return Episode(self.opening(seed), self.rules, self._tables)

    def close(self) -> None:
        if self._tables:
            self._tables.close()


class SeededChess(Chess):
    def __init__(self, rules: Rules, tables: Tablebase | None, plies: int | None) -> None:
        super().__init__(rules, tables)
        self._plies = seeded.PLIES if plies is None else plies
        if self._plies > seeded.MAX_PLIES:
            raise arena.InputError(
                f"At most {seeded.MAX_PLIES} plies are drawn from a seed. For more, use a book."
            )
        if not self._plies:
            self.openings, self.family = 1, "chess:start"

    def opening(self, seed: int) -> str:
        return seeded.opening(seed, self._plies)


class Chess960(Chess):
    family = "chess:books"

    def __init__(self, rules: Rules, tables: Tablebase | None, double: bool) -> None:
        super().__init__(rules, tables)
        self._double = double
        self.openings = chess960.ARRAYS**2 if double else chess960.ARRAYS

    def opening(self, seed: int) -> str:
        return chess960.opening(seed, self._double)

    def opening_id(self, index: int) -> str:
        return self.opening(index).removesuffix(" 0 1")


class BookChess(Chess):
    family = "chess:books"

    def __init__(
        self, rules: Rules, tables: Tablebase | None, path: Path, plies: int | None
    ) -> None:
        super().__init__(rules, tables)
        self._book = read_book(path, plies, rules.chess960)
        self.openings = len(self._book)

    def opening(self, seed: int) -> str:
        return self._book[seed % self.openings][1]

    def opening_id(self, index: int) -> str:
        """So that the ledger knows a position in any book."""
        return self._book[index][0]

    def book_line(self, seed: int) -> chess.Board | None:
        from arena_chess.pgn_book import route_of

        route = self._book[seed % self.openings][2]
        return route_of(route, self.rules.chess960) if route else None
