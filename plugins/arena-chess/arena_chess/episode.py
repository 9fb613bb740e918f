"""One game of chess: legal moves and endings. The rules are python-chess's."""

from functools import cache
from numbers import Real

import chess

import arena
from arena_chess.adjudication import Adjudication, Adjudicator
from arena_chess.drawing import drawing_of
from arena_chess.position import Position

MAX_CENTIPAWNS = 10**6


class Episode:
    """Seat 0 is White, so seat 1 moves first when an opening has Black to move."""

    def __init__(self, opening: str, board: chess.Board, rules: Adjudication) -> None:
        self.opening = opening
        self.seat = 0 if board.turn else 1
        self.end: str | None = None
        self.score = 0.5
        self._board = board
        self._line = ""
        self._seen = {_identity(board): 1}
        self._adjudicator = Adjudicator(rules) if rules.enabled else None

    def observe(self) -> Position:
        return Position(self.opening, self._line, self._board)

    def draw(self) -> arena.Drawing:
        return drawing_of(self._board)

    def play(self, action: object) -> str | tuple[str, int]:
        """Take a move, or a move and its evaluation. That is stored only if a replay needs it."""
        evaluation = None
        if isinstance(action, (tuple, list)) and len(action) == 2:
            action, evaluation = action
        text = self._push(action)
        self._end_by_rule()
        if self._adjudicator is None:
            return text
        centipawns = _centipawns(evaluation)
        if self.end is None:
            self._adjudicate(self._adjudicator, centipawns)
        return text if centipawns is None else (text, centipawns)

    def _push(self, action: object) -> str:
        board = self._board
        text = action if isinstance(action, str) else _notation(action)
        try:
            move = _move(text)
        except ValueError:
            raise arena.IllegalAction(
                f"not a move in UCI notation, such as e2e4 or a7a8q, in {board.fen()}"
            ) from None
        if not board.is_legal(move):
            raise arena.IllegalAction(f"not a legal move in {board.fen()}")
        board.push(move)
        if board.move_stack[-1].to_square != move.to_square:  # castling, as king takes rook
            text = board.peek().uci()
        self._line += f" {text}"
        self.seat = 1 - self.seat
        return str(text)

    def _end_by_rule(self) -> None:
        """`Board.outcome(claim_draw=True)` would cost several times the rest of a move."""
        board = self._board
        if not board.halfmove_clock:
            self._seen.clear()
        identity = _identity(board)
        self._seen[identity] = times = self._seen.get(identity, 0) + 1
        if not any(board.generate_legal_moves()):
            self.end = "checkmate" if board.is_check() else "stalemate"
            self.score = float(self.seat) if board.is_check() else 0.5
        elif times == 3:
            self.end = "repetition"
        elif board.halfmove_clock >= 100:
            self.end = "fifty_moves"
        elif not (board.halfmove_clock or board.pawns) and board.is_insufficient_material():
            self.end = "insufficient_material"

    def _adjudicate(self, adjudicator: Adjudicator, centipawns: int | None) -> None:
        if centipawns is not None and self.seat == 0:  # Black has just moved
            centipawns = -centipawns
        score = adjudicator.add(centipawns, self._board.fullmove_number - 1)
        if score is not None:
            self.end, self.score = "adjudicated_draw" if score == 0.5 else "resignation", score


@cache
def _move(text: str) -> chess.Move:
    return chess.Move.from_uci(text)


def _notation(action: object) -> str:
    return action.uci() if isinstance(action, chess.Move) else ""


def _centipawns(evaluation: object) -> int | None:
    if evaluation is None:
        return None
    if not isinstance(evaluation, (int, Real)) or evaluation != evaluation:
        raise arena.IllegalAction("its evaluation is not a number of centipawns")
    return round(max(-MAX_CENTIPAWNS, min(MAX_CENTIPAWNS, float(evaluation))))


def _identity(board: chess.Board) -> tuple[int | None, ...]:
    """What makes two positions the same for the repetition rule."""
    passant = board.ep_square
    return (
        board.pawns,
        board.knights,
        board.bishops,
        board.rooks,
        board.queens,
        board.kings,
        board.occupied_co[True],
        board.turn,
        board.castling_rights,
        passant if passant is not None and board.has_legal_en_passant() else None,
    )
