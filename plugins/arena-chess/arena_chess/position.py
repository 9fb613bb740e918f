"""What a chess policy sees."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import chess


class Position:
    """One turn of a game. It stays the same when the game moves on.

    Everything costly is made on demand, so an engine that needs only the moves pays for no board.
    """

    __slots__ = ("_board", "_line", "_plies", "_referee", "opening", "white_to_move")

    def __init__(self, opening: str, line: str, referee: chess.Board) -> None:
        self.opening = opening  # the FEN that the game began from
        self.white_to_move = referee.turn
        self._line = line
        self._referee = referee
        self._plies = len(referee.move_stack)
        self._board: chess.Board | None = None

    @property
    def moves(self) -> tuple[str, ...]:
        """The moves since the opening, in UCI notation."""
        return tuple(self._line.split())

    @property
    def legal(self) -> tuple[str, ...]:
        """The legal moves in UCI notation, sorted."""
        return tuple(sorted(move.uci() for move in self._current().legal_moves))

    @property
    def fen(self) -> str:
        return self._current().fen()

    @property
    def board(self) -> chess.Board:
        """A python-chess board with the game's moves on its stack: the policy's own, to change."""
        if self._board is None:
            self._board = self._copy()
        return self._board

    @property
    def uci(self) -> str:
        """The UCI command that sets this position up."""
        return f"position fen {self.opening}{' moves' if self._line else ''}{self._line}"

    def __repr__(self) -> str:
        return f"Position({self.fen!r})"

    def _current(self) -> chess.Board:
        return self._referee if len(self._referee.move_stack) == self._plies else self._copy()

    def _copy(self) -> chess.Board:
        board = self._referee.copy()
        while len(board.move_stack) > self._plies:
            board.pop()
        return board
