"""What chess matches count as evidence, and their PGN."""

import io
import json
import subprocess
import sys
from pathlib import Path

import chess.pgn
import pytest

import arena

RESIGNING = "chess(resign_score=500, resign_moves=2)"


def cli(*words):
    return subprocess.run([sys.executable, "-m", "arena", *words], capture_output=True, text=True)


def games_in(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


@pytest.fixture
def pair(standin):
    return lambda one="", other="": (standin(one, depth=1), standin(f"--salt b {other}", depth=1))


def test_without_openings_there_is_one_pair(match, pair):
    result = match(*pair(), game="chess(plies=0)", seeds=range(50))
    assert (result.pairs, result.verdict) == (1, "inconclusive")
    assert "ran out of openings" in str(result)


def test_repeats_of_a_game_are_not_evidence(match, pair):
    result = match(*pair(), game="chess(plies=1)", seeds=range(40), max_moves=2)
    distinct = len({row["opening"] for row in arena.export()})
    assert (result.pairs, result.repeats) == (distinct, 40 - distinct)
    assert distinct < 20


def test_a_lopsided_opening_played_from_both_sides_is_a_level_pair(match, pair, book, mates_in_one):
    result = match(*pair(), game=book(mates_in_one), seeds=range(10))
    assert [row["score"] for row in arena.export()] == [1] * 20
    assert (result.pairs, result.pentanomial, result.delta.sd) == (10, [0, 0, 10, 0, 0], 0)


def test_a_book_that_runs_out_leaves_a_sequential_test_inconclusive(pair, book, mates_in_one):
    done = cli("match", *pair(), "--game", book(mates_in_one), "--sprt", "0,5", "--workers", "1")
    text = " ".join(done.stdout.split())
    assert done.returncode == 4
    assert "INCONCLUSIVE" in text and "normalized Elo" in text
    assert "ran out of openings: it had 24" in text


@pytest.mark.parametrize(
    ("scores", "pairs", "mean"),
    [((900, -900), 8, 1), ((-900, 900), 8, 0), ((0, 0), 8, 0.5), ((900, -900), 1, 1)],
    ids=["all wins", "all losses", "all draws", "one pair"],
)
def test_one_sided_results_give_finite_figures(match, pair, scores, pairs, mean):
    sides = pair(*(f"--score 'cp {score}'" for score in scores))
    result = match(*sides, game=RESIGNING, seeds=range(pairs), sprt=(0, 10))
    assert result.candidate.mean_score == mean
    assert abs(result.sprt.llr) < 100
    assert not {"nan", "inf"} & {word.strip("+-(),%") for word in str(result).lower().split()}


def test_adjudicated_games_replay_and_export_with_their_evaluations(match, pair):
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


def test_pgn_holds_the_stored_games_and_names_stay_text(match, book):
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
        assert game.headers["FEN"] == row["opening"]
        assert [move.uci() for move in game.mainline_moves()] == row["actions"]
    escaped = rows[0]["policy"].replace("\\", "\\\\").replace('"', '\\"')
    assert f'\n[White "{escaped}"]\n' in text
    for target in ("arena.db", "nowhere/games.pgn"):
        assert cli("chess", "pgn", "-o", target).returncode == 2
    assert list(arena.export()) == rows


def test_pgn_refuses_another_game_and_keeps_the_old_file(match):
    match("centre")
    Path("games.pgn").write_text("old")
    done = cli("chess", "pgn", "-o", "games.pgn")
    assert (done.returncode, Path("games.pgn").read_text()) == (2, "old")
    assert "played drop7" in done.stderr


def test_the_entry_point_does_not_load_python_chess():
    code = (
        "import sys, arena_chess.plugin as p; p.arena_commands(); sys.exit('chess' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
