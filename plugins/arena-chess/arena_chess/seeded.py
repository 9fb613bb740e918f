"""Openings drawn from a seed: a few developing moves, with no piece left hanging."""

from random import Random

import chess

PLIES = 8
MAX_PLIES = 16

_DEVELOPING = (
    "a2a3 a2a4 b2b3 c2c3 c2c4 d2d3 d2d4 e2e3 e2e4 f2f4 g2g3 h2h3 c3c4 d3d4 e3e4 "
    "b1c3 b1d2 b1a3 g1f3 g1e2 c1b2 c1d2 c1e3 c1f4 c1g5 f1g2 f1e2 f1d3 f1c4 f1b5 "
    "d1c2 d1d2 d1e2 d1b3 a1b1 a1c1 e1g1"
)
_MOVES = {
    chess.WHITE: [chess.Move.from_uci(text) for text in _DEVELOPING.split()],
    chess.BLACK: [
        chess.Move.from_uci(text)
        for text in _DEVELOPING.translate(str.maketrans("12345678", "87654321")).split()
    ],
}
_DRAWS_A_PLY = 20


def opening(seed: int, plies: int) -> chess.Board:
    random = Random(seed)
    while True:
        board = _develop(random, plies)
        if len(board.move_stack) == plies and _is_quiet(board):
            # Without their history, two move orders to one position are one opening.
            board.clear_stack()
            board.halfmove_clock = 0
            return board


def _develop(random: Random, plies: int) -> chess.Board:
    """It may come out short, as when a check leaves no developing move."""
    board = chess.Board()
    for _ in range(plies * _DRAWS_A_PLY):
        moves = _MOVES[board.turn]
        # Of Random's methods, only random() is promised to be the same in every Python.
        move = moves[int(random.random() * len(moves))]
        if not board.occupied >> move.to_square & 1 and board.is_legal(move):
            board.push(move)
            if len(board.move_stack) == plies:
                break
    return board


def _is_quiet(board: chess.Board) -> bool:
    """Whether there is no check, and nothing developed is attacked by a pawn or outnumbered."""
    for square in chess.scan_forward(board.occupied & ~(chess.BB_RANK_1 | chess.BB_RANK_8)):
        colour = bool(board.occupied_co[chess.WHITE] >> square & 1)
        if attackers := board.attackers_mask(not colour, square):
            cheaper = board.occupied if board.queens >> square & 1 else board.pawns
            if attackers & cheaper and not board.pawns >> square & 1:
                return False
            if attackers.bit_count() > board.attackers_mask(colour, square).bit_count():
                return False
    return not board.is_check()
