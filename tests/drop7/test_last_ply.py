"""The kernel for the last ply against the search that defines it."""

import inspect
import random

import pytest

from arena.drop7 import Position
from builtin_policies.evaluators.fair import Fair
from builtin_policies.plugin import fair
from builtin_policies.searches.last_ply import LastPly
from builtin_policies.searches.payoff import Payoff, Zero
from builtin_policies.searches.search import Search

POINTS, MOVES = Payoff(1.0, 0.0, -1e6), Payoff(0.0, 1.0, -0.3)


def wild_position(chooser):
    """Any heights and few kinds of disc, which makes for clogs, long releases and long cascades."""
    codes = chooser.choices("123456789", k=chooser.randint(1, 9))
    tallest = chooser.randint(0, 7)
    heights = [chooser.randint(chooser.randint(0, tallest), tallest) for _ in range(7)]
    heights[chooser.randrange(7)] = min(tallest, 6)
    cells = (chooser.choice(codes) if 7 - at // 7 <= heights[at % 7] else "0" for at in range(49))
    return Position("".join(cells), chooser.randint(1, 7), chooser.randint(1, 5))


def searches(leaf, payoff, depth, samples, cache=40_000):
    """Without the kernel, with it, and with its portable code."""
    plain, quick, portable = (Search(leaf, payoff, depth, samples, 2, cache) for _ in range(3))
    assert quick.last_ply is not None
    plain.last_ply, portable.last_ply = None, LastPly(leaf, payoff, samples, portable=True)
    return plain, quick, portable


def assert_alike(searches, position, work=10**9):
    decisions = [search.decide(position, work, None) for search in searches]
    names = ("column", "values", "completed_depth", "work", "nodes", "cache_hits", "cache_entries")
    expected, *others = [[getattr(each, name) for name in names] for each in decisions]
    assert others == [expected, expected], position


@pytest.mark.parametrize(
    ("samples", "payoff", "rise_bonus"),
    [(1, MOVES, 17_000), (5, POINTS, 17_000), (7, POINTS, 7_000), (32, MOVES, 0)],
)
def test_any_weights_on_any_board(positions, samples, payoff, rise_bonus):
    chooser = random.Random(samples)
    leaf = Fair({name: chooser.uniform(-999, 999) for name in inspect.signature(fair).parameters})
    trio = searches(leaf, payoff, 2, samples)
    for search in trio:
        search.rise_bonus = rise_bonus
    for position in [*positions, *(wild_position(chooser) for _ in range(1500))]:
        assert_alike(trio, position)
    assert trio[1].last_ply.moves and trio[2].last_ply.moves


@pytest.mark.parametrize("cache", [7, 40_000])
def test_every_limit_on_work_stops_at_the_same_place(positions, cache):
    trio = searches(fair(), POINTS, 3, 2, cache)
    for position in (positions[4], positions[-2]):
        for work in range(trio[0].decide(position, 10**9, None).work + 2)[-400:]:
            assert_alike(trio, position, work)


def test_other_searches_go_without_it():
    assert Search(Zero(), POINTS, 2, 5, 5, 10).last_ply is None
    assert Search(fair(), POINTS, 2, 33, 5, 10).last_ply is None
    assert Search(fair(), Payoff(1.0, 0.0, 0.0, ceiling=5.0), 2, 5, 5, 10).last_ply is None
    with pytest.raises(ValueError, match="no room"):
        LastPly(fair(), POINTS, 33)
