"""Games written as PGN."""

import datetime
import io
import json
import re
from pathlib import Path

import chess.pgn
import pytest

import arena

RESIGNING = "chess(resign_score=500, resign_moves=2)"


def games_in(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def test_adjudicated_games_replay_and_export_with_their_evaluations(cli, match, pair):
    match(*pair("--score 'mate 3'", "--score 'cp -650'"), game=RESIGNING)
    rows = list(arena.export())
    assert {(row["end"], row["moves"]) for row in rows} == {("resignation", 4)}
    assert cli("verify").returncode == 0
    games = games_in(cli("chess", "pgn").stdout)
    for row, game in zip(rows, games, strict=True):
        assert game.headers["Result"] == ("1-0" if row["score"] else "0-1")
        assert game.headers["Termination"] == "adjudication"
        sign = 1 if row["score"] else -1
        evaluations = {node.eval().white() for node in game.mainline()}
        assert evaluations == {chess.engine.Mate(3 * sign), chess.engine.Cp(650 * sign)}


def test_pgn_holds_the_stored_games_and_names_stay_text(cli, match, book):
    name = 'say "hi"\\ ]\n[Result "1-0"]'
    Path("bot.py").write_text(
        "class Bot:\n"
        "    def __init__(self, name): pass\n"
        "    def act(self, position, budget): return next(iter(position.board.legal_moves))\n"
    )
    bot = f'python(target="bot.py:Bot", args={{"name": {json.dumps(name)}}})'
    match(bot, game=book("1. e4 *\n1. d4 d5 *"), max_moves=60)
    assert cli("chess", "pgn", "-o", "games.pgn").returncode == 0
    text = Path("games.pgn").read_text()
    rows = list(arena.export())
    assert len(rows) == 4
    for row, game in zip(rows, games_in(text), strict=True):
        assert not game.errors
        book_moves = [node for node in game.mainline() if node.comments[:1] == ["book"]]
        assert [node.san() for node in book_moves] in (["e4"], ["d4", "d5"])
        assert book_moves[-1].board().fen(en_passant="fen") == row["opening"]
        assert [move.uci() for move in book_moves[-1].mainline_moves()] == row["actions"]
        assert int(game.headers["PlyCount"]) == game.end().ply()
    escaped = rows[0]["policy"].replace("\\", "\\\\").replace('"', '\\"')
    assert f'\n[White "{escaped}"]\n' in text
    for target in ("arena.db", "nowhere/games.pgn"):
        assert cli("chess", "pgn", "-o", target).returncode == 2
    assert list(arena.export()) == rows


def test_pgn_refuses_another_game_and_keeps_the_old_file(cli, match):
    match("centre")
    Path("games.pgn").write_text("old")
    done = cli("chess", "pgn", "-o", "games.pgn")
    assert (done.returncode, Path("games.pgn").read_text()) == (2, "old")
    assert "played drop7" in done.stderr


def test_every_move_has_its_figures_without_adjudication(cli, match, pair):
    new, old = pair("--score 'cp 31'", "--score 'mate -2'")
    match(f"new={new}", f"old={old}", work=40, seeds=range(1))
    text = cli("chess", "pgn").stdout
    assert max(len(line) for line in text.splitlines() if "Fingerprint" not in line) < 80
    [game] = (each for each in games_in(text) if each.headers["White"] == "new")
    white, black, *others = game.mainline()
    assert re.fullmatch(r"\+0\.31/1 \d+\.\d{3,6}s, n=40, \[%eval 0\.31,1\]", white.comments[0])
    assert black.comments[0].startswith("-M4/1 ")
    assert (black.eval().white(), black.eval_depth()) == (chess.engine.Mate(2), 1)
    assert [node.eval() for node in others] == [white.eval(), black.eval()] * 2
    date = datetime.datetime.strptime(game.headers["Date"], "%Y.%m.%d").date()
    assert abs(date - datetime.date.today()).days <= 1
    assert (game.headers["Black"], game.headers["TimeControl"]) == ("old", "-")


@pytest.mark.parametrize(
    ("budget", "tags"),
    [
        ({"clock": "40/60+0.6"}, {"TimeControl": "40/60+0.6"}),
        ({"time": 5000}, {"TimeControl": "5/move"}),
        (
            {"clock": "60+0", "odds": {"a": 0.5}},
            {"WhiteTimeControl": "30", "BlackTimeControl": "60"},
        ),
    ],
)
def test_the_time_control_is_a_tag(cli, match, budget, tags):
    match("a=random", "b=random", game="chess", seeds=range(1), **budget)
    [game] = (each for each in games_in(cli("chess", "pgn").stdout) if each.headers["White"] == "a")
    assert tags.items() <= dict(game.headers).items()


def test_a_book_s_moves_from_its_own_position_are_tags(cli, match, book):
    start = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1"
    match("random", game=book(f'[FEN "{start}"]\n1. O-O e5 *', ', variant="chess960"'))
    game = games_in(cli("chess", "pgn").stdout)[0]
    assert (game.errors, game.board().chess960, game.board().king(chess.WHITE)) == ([], True, 6)
    assert (game.headers["BookFEN"], game.headers["BookMoves"]) == (start, "1. O-O e5")


def test_games_outlive_their_book(cli, match, book):
    match("random", game=book("1. e4 *"))
    Path("book").unlink()
    done = cli("chess", "pgn")
    assert "without their book's moves" in done.stderr
    assert "/4P3/" in games_in(done.stdout)[0].headers["FEN"]
