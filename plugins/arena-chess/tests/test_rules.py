import hashlib
from collections import Counter
from random import Random

import chess
import pytest
from arena_chess.shortcut import after
from arena_chess.squares import placement_of, squares_of

import arena

START = chess.STARTING_FEN
TRICKY = [
    START,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "r3k2r/8/8/8/3pP3/8/8/R3K2R b KQkq e3 0 1",
    "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p1p1/8/1P1P1P1P/4K3 w - - 0 1",
    "7k/5Q2/8/8/8/8/8/K7 w - - 80 1",
    "7k/8/8/p7/P7/8/1b6/K7 w - - 0 1",
]
ENDS = {
    "checkmate": chess.Board.is_checkmate,
    "stalemate": chess.Board.is_stalemate,
    "repetition": chess.Board.is_repetition,
    "fifty_moves": chess.Board.is_fifty_moves,
    "insufficient_material": chess.Board.is_insufficient_material,
}


@pytest.fixture
def start(book):
    return lambda fen=START, rules="": arena.load("game", book(fen, rules)).start(0)


def played(episode, actions):
    for action in actions.split() if isinstance(actions, str) else actions:
        assert episode.end is None
        episode.play(action)
    return episode


def test_random_games_go_as_python_chess_says(book):
    game, random, ends = arena.load("game", book("\n".join(TRICKY))), Random(1), Counter()
    for seed in range(80):
        episode = game.start(seed)
        board = chess.Board(episode.opening)
        while episode.end is None:
            legal = episode.observe().legal
            assert set(legal) == {move.uci() for move in board.legal_moves}
            assert episode.seat == (not board.turn)
            board.push_uci(episode.play(random.choice(legal)))
            assert episode.end == next((end for end, test in ENDS.items() if test(board)), None)
        assert episode.score == (float(not board.turn) if board.is_checkmate() else 0.5)
        ends[episode.end] += 1
    assert ends.keys() == ENDS.keys()


def test_the_shortcut_vouches_for_exactly_the_ordinary_legal_moves():
    random = Random(2)
    texts = [one + other for one in chess.SQUARE_NAMES for other in chess.SQUARE_NAMES]
    texts += [text + piece for text in texts if text[3] in "18" for piece in "qrbnk"]
    for fen in TRICKY:
        board = chess.Board(fen)
        while len(board.move_stack) < 16 and (moves := list(board.legal_moves)):
            expected = {}
            for move in moves:
                if not (board.is_castling(move) or board.is_en_passant(move)):
                    board.push(move)
                    expected[move.uci()] = board.board_fen()
                    board.pop()
            squares = squares_of(board.board_fen())
            found = {text: new for text in texts if (new := after(squares, text, board.turn))}
            assert {text: placement_of(new) for text, new in found.items()} == expected
            board.push(random.choice(moves))


@pytest.mark.parametrize(
    "action", ["e2e5", "e7e5", "e1g1", "0000", "e4", "", "e2e4q", "Q@e4", 7, None, ["e2e4"]]
)
def test_a_bad_action_is_illegal_and_changes_nothing(start, action):
    episode = start()
    with pytest.raises(arena.IllegalAction, match=START):
        episode.play(action)
    assert episode.play("e2e4") == "e2e4"


def test_moves_are_stored_in_one_spelling(start):
    episode = start(TRICKY[1])
    assert episode.play("e1h1") == "e1g1"
    assert episode.play((chess.Move.from_uci("e8c8"), 12)) == "e8c8"
    assert episode.observe().moves == ("e1g1", "e8c8")


def test_seat_1_moves_first_and_wins_when_black_is_to_mate(start):
    episode = start("r6k/8/8/8/8/8/6PP/7K b - -")
    assert episode.seat == 1
    assert (played(episode, "a8a1").end, episode.score) == ("checkmate", 0)


def test_lost_castling_rights_make_a_new_position(start):
    shuffle = "h1h2 h8h7 h2h1 h7h8 "
    assert played(start("4k2r/8/8/8/8/8/8/4K2R w Kk -"), shuffle * 2).end is None
    assert played(start("4k2r/8/8/8/8/8/8/4K2R w - -"), shuffle * 2).end == "repetition"


def test_a_position_is_the_policys_own(start):
    episode = played(start(), "e2e4")
    position = episode.observe()
    assert position.board.peek().uci() == "e2e4"
    position.board.clear()
    played(episode, "e7e5")
    assert "e7e5" in position.legal
    assert episode.observe().board.board_fen().startswith("rnbqkbnr/pppp1ppp/8/4p3/4P3")


def test_a_position_shows_no_evaluation(start):
    one, other = (played(start(rules=", draw_score=5"), [("e2e4", cp)]) for cp in (1, 321))
    assert repr(one.observe()) == repr(other.observe())


def scored(*scores):
    moves = ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "g8f6"]
    return list(zip(moves, scores, strict=False))


@pytest.mark.parametrize(
    ("scores", "end", "score"),
    [
        ((500, -500, 600, -900), "resignation", 1),
        ((0, 500, -500, 500, -500), "resignation", 0),
        ((900, 900, 900, 900, 900, 900), None, 0.5),
        ((900, -499, 900, -900, 900), None, 0.5),
        ((900, None, 900, -900, 900), None, 0.5),
        ((0, 10, -10, 0, 0, 0), "adjudicated_draw", 0.5),
        ((0, 0, 0, 0, 11, 0, 0, 0), None, 0.5),
    ],
)
def test_adjudication_needs_both_sides_to_agree(start, scores, end, score):
    rules = ", resign_score=500, resign_moves=2, draw_score=10, draw_moves=2, draw_after=3"
    episode = played(start(rules=rules), scored(*scores))
    assert (episode.end, episode.score) == (end, score)


@pytest.mark.parametrize(("method", "plies"), [("exact", (3, 2)), ("fastchess", (4, 3))])
def test_fastchess_waits_for_the_loser_s_move_and_for_quiet_ones(start, method, plies):
    rules = ", resign_score=500, resign_moves=1, draw_score=9, draw_moves=1, draw_after=0"
    for scores, count in zip([(90, -600, 600, -600), (0, 0, 0, 0)], plies, strict=True):
        episode = start(rules=f'{rules}, adjudication="{method}"')
        for action in scored(*scores):
            if episode.end is None:
                episode.play(action)
        assert len(episode.observe().moves) == count


def test_adjudication_knows_who_moves_first(start):
    episode = start(START.replace(" w ", " b "), ", resign_score=500, resign_moves=1")
    assert played(episode, [("e7e5", 600), ("e2e4", -600)]).score == 0


@pytest.mark.parametrize("evaluation", [float("nan"), "good"])
def test_an_evaluation_must_be_a_number(start, evaluation):
    with pytest.raises(arena.IllegalAction, match="centipawns"):
        start(rules=", draw_score=5").play(("e2e4", evaluation))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("chess(draw_moves=3)", "Give draw_score"),
        ("chess(draw_score=50, resign_score=50)", "less than"),
        ("chess(plies=17)", "use a book"),
    ],
)
def test_senseless_parameters_are_refused(spec, message):
    with pytest.raises(arena.InputError, match=message):
        arena.load("game", spec)


@pytest.mark.parametrize("plies", [1, 7, 8, 16])
def test_seeded_openings_are_legal_and_have_lost_nothing(plies):
    game = arena.load("game", f"chess(plies={plies})")
    for seed in range(100):
        board = chess.Board(game.start(seed).opening)
        assert board.is_valid() and not board.is_check()
        assert (board.ply(), board.occupied.bit_count()) == (plies, 32)


def test_seeded_openings_differ_and_play_is_as_recorded():
    """If this fails, raise the revision of `chess`."""
    game = arena.load("game", "chess")
    openings = [game.start(0x4D700000 + index).opening for index in range(500)]
    assert len(set(openings)) >= 498
    episode, random = game.start(0), Random(0)
    while episode.end is None:
        legal = episode.observe().legal
        episode.play(legal[int(random.random() * len(legal))])
    record = repr((openings, episode.observe().moves, episode.end))
    assert hashlib.sha256(record.encode()).hexdigest()[:12] == "f58077b97e2b"


def test_every_square_has_a_tile_of_its_colour(book):
    game = arena.load("game", book(START))
    drawing = game.start(0).draw()
    tiles = [[game.tiles[character] for character in row] for row in drawing.rows]
    assert "".join(tile.label for tile in tiles[0] + tiles[7]) == "♜♞♝♛♚♝♞♜♖♘♗♕♔♗♘♖"
    light, dark = tiles[7][7].fill, tiles[7][0].fill
    assert light > dark
    assert all(tiles[y][x].fill == (light, dark)[(x + y) % 2] for x in range(8) for y in range(8))
    assert drawing.caption == "White to move"


def test_the_game_passes_arenas_checks():
    assert "Every check passed" in str(arena.check("chess"))


@pytest.mark.parametrize(("method", "end"), [("exact", None), ("fastchess", "resignation")])
def test_fastchess_does_not_ask_the_sides_to_agree_on_the_winner(start, method, end):
    episode = start(rules=f', resign_score=500, resign_moves=1, adjudication="{method}"')
    for action in scored(-600, -600):
        episode.play(action)
    assert episode.end == end and (end is None or episode.score == 1)
