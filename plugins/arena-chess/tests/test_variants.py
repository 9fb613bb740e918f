"""Chess960, and Syzygy tables."""

import shlex
import shutil
from collections import Counter
from pathlib import Path
from random import Random

import chess
import pytest
from arena_chess.episode import Episode

import arena

CHESS960 = ', variant="chess960"'
BARE = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq -"


def test_seeds_meet_each_start_position_once():
    game = arena.load("game", 'chess(variant="chess960")')
    boards = [chess.Board(game.start(5000 + seed).opening, chess960=True) for seed in range(960)]
    assert {board.chess960_pos() for board in boards} == set(range(game.openings))


def test_in_double_chess960_each_side_has_its_own_array():
    game = arena.load("game", 'chess(variant="double_chess960")')
    fens = {game.start(seed).opening for seed in range(2000)}
    assert (game.openings, len(fens)) == (960**2, 2000)
    assert all(chess.Board(fen, chess960=True).is_valid() for fen in fens)
    assert sum(fen[:8].upper() == fen[35:43] for fen in fens) < 20
    assert len({fen[:8] for fen in fens}) > 900


def test_random_games_go_as_python_chess_says():
    game, random, castlings = arena.load("game", 'chess(variant="double_chess960")'), Random(0), 0
    for seed in range(150):
        board = game.start(seed).observe().board
        for square in chess.SquareSet(board.knights | board.bishops | board.queens):
            board.remove_piece_at(square)
        episode = Episode(board.shredder_fen(), game.rules)
        while episode.end is None and board.ply() < 14:
            seen = episode.observe()
            assert set(seen.legal) == {move.uci() for move in board.legal_moves}
            assert seen.squares == "".join(str(board).split("\n")[::-1]).replace(" ", "")
            move = random.choice([*board.legal_moves, *list(board.generate_castling_moves()) * 9])
            castlings += board.is_castling(move)
            assert episode.play(move) == move.uci()
            board.push(move)
        assert episode.observe().board.fen() == board.fen()
    assert castlings > 150


def test_castling_is_stored_as_the_king_taking_its_rook(book):
    episode = arena.load("game", book(f"{BARE} 97 60", CHESS960)).start(0)
    assert episode.opening.split()[2] == "HAgb"
    assert [episode.play("b1g1"), episode.play("e8c8")] == ["b1h1", "e8b8"]
    assert episode.observe().simulator().after("f1e1").end == "fifty_moves"


def test_a_book_may_spell_castling_either_way(book):
    text = f"{BARE}\n{BARE.replace('KQkq', 'AHbg')}"
    assert arena.load("game", book(text, CHESS960)).openings == 1
    pgn = f'[Variant "Fischerandom"]\n[FEN "{BARE} 0 1"]\n1. O-O *'
    assert "/R4RK1 b gb " in arena.load("game", book(pgn, CHESS960)).start(0).opening
    for content in (text, pgn):
        with pytest.raises(arena.InputError, match=r'line 1: .*variant="chess960"'):
            arena.load("game", book(content))


def test_the_published_book_has_the_same_positions(shared):
    games = [
        arena.load("game", f'chess({book}variant="chess960")')
        for book in ("", f'book="{shared}/chess/FRC_openings.epd.zip", ')
    ]
    one, other = (set(map(game.opening_id, range(960))) for game in games)
    assert one == other


def test_engines_are_told_of_chess960_and_only_then(match, standin, tmp_path):
    engine = standin(f"--echo-to {shlex.quote(str(tmp_path))}", depth=1)
    for variant, told in (("standard", False), ("chess960", True)):
        assert match(engine, game=f'chess(variant="{variant}")').pairs == 2
        assert ("UCI_Chess960 value true" in Path("commands").read_text()) is told


def test_an_engine_without_chess960_is_refused(match, uci, script, standin_command):
    engine = uci(script("old", f"{standin_command} | grep --line-buffered -v 960"), depth=1)
    with pytest.raises(arena.InputError, match="no option UCI_Chess960"):
        match(engine, game='chess(variant="chess960")')


@pytest.fixture
def tables(shared):
    Path("tables").mkdir()
    for table in (shared / "chess/syzygy").iterdir():
        shutil.copyfile(table, Path("tables", table.name))
    return Path("tables")


@pytest.mark.parametrize(
    ("fen", "move", "end", "score"),
    [
        ("4k3/8/8/8/8/8/r7/R3K3 w - -", "a1a2", "tablebase", 1),
        ("4k3/8/8/8/8/8/r7/R3K3 b - -", "a2a1", "tablebase", 0),
        ("k7/8/8/8/8/8/P7/K7 w - -", "a2a3", "tablebase", 0.5),
        ("8/8/8/8/8/1k6/r7/R3K3 w - -", "a1a2", "tablebase", 0.5),
        ("4k3/8/8/8/8/8/r7/R3K3 w - -", "a1b1", None, 0.5),
        ("4k3/8/8/8/8/8/r6P/R3K3 w - -", "a1a2", None, 0.5),
        ("4k3/8/8/8/8/8/4n3/R3K3 w Q -", "e1e2", "tablebase", 1),
    ],
)
def test_tables_end_a_game_whose_result_they_know(book, tables, fen, move, end, score):
    game = arena.load("game", book(fen, ', syzygy="tables"'))
    episode = game.start(0)
    episode.play(move)
    game.close()
    assert (episode.end, episode.score) == (end, score)


@pytest.mark.parametrize("given", ['syzygy="tables"', "syzygy_pieces=3"])
def test_games_ended_by_tables_verify(match, book, tables, monkeypatch, given):
    monkeypatch.setenv("SYZYGY_PATH", f"nowhere:{tables.resolve()}")
    game = book(
        "\n".join(f"4k3/8/8/8/8/8/{n}P{7 - n}/K7 w - -" for n in (1, 2, 3, 4)), f", {given}"
    )
    match("random", game=game, max_moves=200, seeds=range(4))
    assert Counter(row["end"] for row in arena.export())["tablebase"] >= 4
    assert arena.verify().passed


def test_tables_that_cannot_serve_are_refused(tables, monkeypatch):
    def refusal(given):
        with pytest.raises(arena.InputError) as caught:
            arena.load("game", f"chess({given})")
        return str(caught.value)

    monkeypatch.delenv("SYZYGY_PATH", raising=False)
    assert "set SYZYGY_PATH" in refusal("syzygy_pieces=3")
    assert "lack KBBvK.rtbw and 29 more" in refusal('syzygy="tables", syzygy_pieces=4')
    (tables / "KQvK.rtbw").write_bytes(bytes(80))
    assert "KQvK.rtbw is not a whole" in refusal('syzygy="tables"')
    (tables / "KQvK.rtbw").unlink()
    assert "lack KQvK.rtbw" in refusal('syzygy="tables"')
    Path("other").mkdir()
    Path("other/notes").touch()
    assert "No Syzygy tables" in refusal('syzygy="other"')
