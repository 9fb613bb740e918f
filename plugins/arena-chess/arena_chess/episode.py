"""One game of chess: legal moves and endings. Compiled."""

from numbers import Real
from typing import Final

import chess

import arena
from arena_chess.adjudication import Adjudication, Adjudicator
from arena_chess.castling import names_files, rights_of
from arena_chess.drawing import COLOURS, drawing_of
from arena_chess.position import Position, State, board_of
from arena_chess.shortcut import after, can_move, moved, square_at
from arena_chess.squares import EMPTY, squares_of
from arena_chess.tablebase import Tablebase

MAX_CENTIPAWNS: Final = 10**6


class Episode:
    """Seat 0 is White, so seat 1 moves first when an opening has Black to move."""

    def __init__(self, opening: str, rules: Adjudication, tables: Tablebase | None = None) -> None:
        """`opening` is the FEN, with all six fields, of a legal position that is not over."""
        placement, turn, castling, passant, halfmoves, number = opening.split()
        self.opening = opening
        self.rules = rules
        self.seat = "wb".index(turn)
        self.end: str | None = None
        self.score = 0.5
        squares, rights = squares_of(placement), rights_of(castling)
        self._state: State = (squares, turn == "w", rights, 0, names_files(castling))
        if passant != "-":
            self._allow_passant(chess.parse_square(passant))
        self._uci, self._joint = f"position fen {opening}", " moves "
        self._halfmoves = int(halfmoves)
        self._seen: dict[State, int] = {self._state: 1}
        plies = 2 * (int(number) - 1) + self.seat
        self._adjudicator = Adjudicator(rules, plies) if rules.enabled else None
        self._tables = tables

    def branch(self) -> "Episode":
        """A copy to play on in, which has no part in this one's adjudication."""
        other = Episode(self.opening, self.rules)
        other.seat, other.end, other.score = self.seat, self.end, self.score
        other._state, other._uci, other._joint = self._state, self._uci, self._joint
        # No position from before a capture or a pawn's move can come again.
        other._seen = dict(self._seen) if self._halfmoves else {self._state: 1}
        other._halfmoves, other._adjudicator = self._halfmoves, None
        return other

    def observe(self) -> Position:
        return Position(self._uci, self._state)

    def can_win(self, seat: int) -> bool:
        """Whether it has the pieces to mate. If not, its opponent's flag is only a draw."""
        return not board_of(self._state).has_insufficient_material(seat == 0)

    def draw(self) -> arena.Drawing:
        return drawing_of(self._state[0], "" if self.end else f"{COLOURS[self.seat]} to move")

    def action_text(self, seat: int, action: object) -> str:
        board = board_of(self._state)
        return board.san(board.parse_uci(action if type(action) is str else _split(action)[0]))

    def play(self, action: object) -> str | tuple[str, int]:
        """Take a move, or a move and its evaluation. That is stored only if a replay needs it."""
        text, evaluation = (action, None) if type(action) is str else _split(action)
        text = self._move(text)
        self._uci, self._joint = f"{self._uci}{self._joint}{text}", " "
        self.seat = 1 - self.seat
        self._end_by_rule()
        if self._tables is not None and self.end is None and not self._halfmoves:
            self._end_by_table(self._tables)
        if self._adjudicator is None:
            return text
        centipawns = _centipawns(evaluation)
        score = self._adjudicator.add(centipawns, not self._halfmoves)
        if self.end is None and score is not None:
            self.end, self.score = "adjudicated_draw" if score == 0.5 else "resignation", score
        return text if centipawns is None else (text, centipawns)

    def _move(self, text: str) -> str:
        """Returns the move in its standard spelling."""
        before, white, rights, _, chess960 = self._state
        squares = after(before, text, white)
        if squares is None:
            text, squares = self._special_move(text)
        origin, target = int(square_at(text, 0)), int(square_at(text, 2))
        piece, taken = before[origin], before[target]
        if rights and (piece in "KkRr" or taken in "Rr"):
            rights &= ~(1 << origin | 1 << target)
            if piece in "Kk":
                rights &= chess.BB_RANK_8 if white else chess.BB_RANK_1
        self._state = (squares, not white, rights, 0, chess960)
        pawn = piece in "Pp"
        captures = taken != EMPTY and taken != "rR"[white]  # A king castles onto its own rook.
        self._halfmoves = 0 if pawn or captures else self._halfmoves + 1
        if pawn and abs(target - origin) == 16 and "Pp"[white] in squares[target - 1 : target + 2]:
            self._allow_passant((origin + target) // 2)
        return text

    def _special_move(self, text: str) -> tuple[str, str]:
        """Castling or en passant, if python-chess allows the move at all."""
        squares, board = self._state[0], board_of(self._state)
        try:
            move = _with_rook(board, chess.Move.from_uci(text))
        except ValueError:
            raise self._illegal("not a move in UCI notation, such as e2e4 or a7a8q") from None
        if not board.is_legal(move):
            raise self._illegal("not a legal move")
        origin, target = move.from_square, move.to_square
        if squares[origin] in "Kk":
            board.push(move)
            return board.peek().uci(), _castled(squares, origin, target)
        squares = moved(squares, chess.square(target % 8, origin // 8), target, EMPTY)
        return text, moved(squares, origin, target, squares[origin])

    def _allow_passant(self, square: int) -> None:
        squares, white, rights, _, chess960 = self._state
        state = (squares, white, rights, square, chess960)
        if board_of(state).has_legal_en_passant():
            self._state = state

    def _illegal(self, why: str) -> arena.IllegalAction:
        return arena.IllegalAction(f"{why}, in {self.observe().board.fen()}")

    def _end_by_rule(self) -> None:
        state = self._state
        squares, white = state[0], state[1]
        self._seen[state] = times = self._seen.get(state, 0) + 1
        if not can_move(squares, white) and not any(board_of(state).generate_legal_moves()):
            mated = board_of(state).is_check()
            self.end, self.score = ("checkmate", float(self.seat)) if mated else ("stalemate", 0.5)
        elif times == 3:
            self.end = "repetition"
        elif self._halfmoves >= 100:
            self.end = "fifty_moves"
        elif self._halfmoves or squares.strip(".KkNnBb"):
            return
        elif board_of(state).is_insufficient_material():
            self.end = "insufficient_material"

    def _end_by_table(self, tables: Tablebase) -> None:
        few = 64 - self._state[0].count(EMPTY) <= tables.pieces
        if few and (score := tables.score(board_of(self._state))) is not None:
            self.end, self.score = "tablebase", score


def _with_rook(board: chess.Board, move: chess.Move) -> chess.Move:
    """Castling as the king taking its rook, if it came as the king's leap to the c or g file."""
    origin, target = move.from_square, move.to_square
    leaps = origin // 8 == target // 8 and abs(target - origin) > 1 and target % 8 in (2, 6)
    if leaps and origin == board.king(board.turn) and not move.promotion:
        for rook in chess.SquareSet(board.castling_rights & chess.BB_RANKS[origin // 8]):
            if (rook > origin) == (target > origin) == (target % 8 == 6):
                return chess.Move(origin, rook)
    return move


def _castled(squares: str, king: int, rook: int) -> str:
    cells, corner = list(squares), king - king % 8
    cells[king] = cells[rook] = EMPTY
    cells[corner + (6 if rook > king else 2)] = squares[king]
    cells[corner + (5 if rook > king else 3)] = squares[rook]
    return "".join(cells)


def _split(action: object) -> tuple[str, object]:
    move, evaluation = action, None
    if isinstance(action, (tuple, list)) and len(action) == 2:
        move, evaluation = action
    return str(move) if isinstance(move, (str, chess.Move)) else "", evaluation


def _centipawns(evaluation: object) -> int | None:
    if evaluation is None:
        return None
    if not isinstance(evaluation, (int, Real)) or evaluation != evaluation:
        raise arena.IllegalAction("its evaluation is not a number of centipawns")
    return round(max(-MAX_CENTIPAWNS, min(MAX_CENTIPAWNS, float(evaluation))))
