"""What a chess policy sees. Compiled."""

from importlib import import_module
from typing import Any

import chess

from arena_chess.squares import fill

# What makes two positions the same for the repetition rule: the squares, whether White is to move,
# the castling rights, and the square of a legal capture en passant, or 0. Last comes whether
# castling is that of Chess960.
State = tuple[str, bool, int, int, bool]


class Position:
    """One turn of a game. It holds nothing of the referee's, and stays so when the game moves on.

    Everything costly is made on demand, so an engine that needs only the moves pays for no board.
    """

    def __init__(self, uci: str, state: State) -> None:
        self.uci = uci  # the UCI command that sets the position up
        self.white_to_move = state[1]
        self.squares = state[0]  # FEN's letters from a1 to h8, with a dot for an empty square
        self._state = state
        self._board: chess.Board | None = None

    @property
    def moves(self) -> tuple[str, ...]:
        """The moves since the opening, in UCI notation."""
        return tuple(self.uci.partition(" moves ")[2].split())

    @property
    def opening(self) -> str:
        """The FEN that the game began from."""
        return self.uci.removeprefix("position fen ").partition(" moves ")[0]

    @property
    def legal(self) -> tuple[str, ...]:
        """The legal moves in UCI notation, sorted."""
        return tuple(sorted(move.uci() for move in board_of(self._state).legal_moves))

    @property
    def board(self) -> chess.Board:
        """A python-chess board with the game's moves on its stack: the policy's own, to change."""
        if self._board is None:
            self._board = chess.Board(self.opening, chess960=self._state[4])
            for text in self.moves:
                self._board.push(chess.Move.from_uci(text))
        return self._board

    def describe(self) -> str:
        board = self.board
        rows = (f"{8 - at} {row}" for at, row in enumerate(str(board).splitlines()))
        played = board.root().variation_san(board.move_stack)
        return "\n".join(
            [
                f"You are {'White' if self.white_to_move else 'Black'}, and it is your move."
                + " You are in check." * board.is_check(),
                f"FEN: {board.fen()}",
                "White's pieces are capitals:",
                *rows,
                "  a b c d e f g h",
                *[f"The moves since the opening position: {played}"] * bool(played),
            ]
        )

    def describe_rules(self) -> str:
        game = "Chess960" if self._state[4] else "chess"
        return f"The game is {game}. Write a move in algebraic notation, as Nf3, or in UCI's: g1f3."

    def describe_action(self, action: str) -> str:
        """Without the signs of check and mate, which would give the best move away."""
        return board_of(self._state).san(chess.Move.from_uci(action)).rstrip("+#")

    def simulator(self) -> Any:
        # Imported late, because a simulator is made of episodes, which are made of positions.
        return import_module("arena_chess.simulator").simulator_of(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, (self.uci, self._state)

    def __repr__(self) -> str:
        return f"Position({self.uci!r})"


def board_of(state: State) -> chess.Board:
    """A board with no history and no move counters."""
    board = chess.Board(None)
    squares, board.turn, board.castling_rights, passant, board.chess960 = state
    board.ep_square = passant or None
    fill(board, squares)
    return board
