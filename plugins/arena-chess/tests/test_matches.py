"""What chess matches count as evidence."""

import subprocess
import sys

import pytest

import arena

RESIGNING = "chess(resign_score=500, resign_moves=2)"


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


def test_a_book_that_runs_out_leaves_a_sequential_test_inconclusive(cli, pair, book, mates_in_one):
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


def test_the_entry_point_does_not_load_python_chess():
    code = (
        "import sys, arena_chess.plugin as p; p.arena_commands(); sys.exit('chess' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
