"""Worst results and cycles on the leaderboard."""

import csv
import io
import re

import numpy as np
import pytest

import arena
from arena.stats.cycles import significant_cycles

THROWS = {"rock": 0, "paper": 1, "scissors": 2}


@pytest.fixture
def hands(write):
    for name, throw in THROWS.items():
        write(f"{name}.py", f"def act(view): return {throw}")
    return [f"{name}.py" for name in THROWS]


@pytest.mark.parametrize(("scoring", "lost"), [("outcome", 0), ("points", -1)])
def test_rock_paper_and_scissors_form_a_cycle(hands, scoring, lost):
    game = f'openspiel(game="matrix_rps", scoring="{scoring}")'
    arena.tournament(*hands, "random", game=game, seeds=range(32), workers=1)
    [table] = arena.leaderboard().tables
    worst = {row.label: (row.worst_score, row.worst_opponent) for row in table.policies}
    beaten_by = {"rock": "paper", "paper": "scissors", "scissors": "rock"}
    assert all(worst[name] == (lost, other) for name, other in beaten_by.items())
    assert worst["random"][0] > lost
    labels = {row.id: row.label for row in table.policies}
    [(first, second, third)] = [[labels[id] for id in cycle] for cycle in table.cycles]
    assert (beaten_by[second], beaten_by[third], beaten_by[first]) == (first, second, third)
    for format in ("md", "html"):
        text = arena.leaderboard(format=format).text
        assert f"{first} beats {second}, which beats {third}, which beats {first}." in text
        assert re.search(r"\| worst \||>Worst score<", text)
    header, *_ = csv.reader(io.StringIO(arena.leaderboard(format="csv").text))
    assert header.index("worst_score") > header.index("field")


def test_sides_that_play_apart_have_no_worst_result():
    arena.tournament("random", "centre", "lowest", seeds=range(4), workers=1)
    [table] = arena.leaderboard().tables
    assert [row.worst_score for row in table.policies] == [None] * 3
    assert "worst" not in arena.leaderboard(format="md").text


def test_the_shortest_cycles_are_found_and_an_order_is_none():
    lead = np.ones(40)
    order = dict.fromkeys([("a", "b"), ("b", "c"), ("c", "d"), ("a", "d")], lead)
    assert significant_cycles(order) == []
    square = order | {("a", "d"): -lead}
    assert significant_cycles(square) == [["a", "b", "c", "d"]]
    other = dict.fromkeys([("x", "y"), ("y", "z"), ("z", "x"), ("x", "a")], lead)
    assert significant_cycles(square | other | {("a", "c"): lead}) == [list("acd"), list("xyz")]


@pytest.mark.parametrize("seeds", [2, 8, 100])
def test_a_tie_is_seldom_taken_for_the_last_step_of_a_cycle(seeds):
    random, sure = np.random.default_rng(0), dict.fromkeys([("a", "b"), ("b", "c")], np.ones(100))
    found = [
        bool(significant_cycles(sure | {("a", "c"): random.choice([-1.0, 1.0], seeds)}))
        for _ in range(500)
    ]
    assert np.mean(found) < 0.025
