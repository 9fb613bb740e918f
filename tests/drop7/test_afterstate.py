"""The search for afterstate values, against a plain one."""

import pytest

import arena
from arena.drop7 import Position, Rules
from arena.drop7.lowlevel.afterstates import as_appraiser
from arena.drop7.lowlevel.bits import canonical
from arena.drop7.position import unpack
from arena.testing import assert_conforms
from builtin_policies.searches.lookahead import Lookahead

UNPRUNED = 1e18
DEATH = -5e5


class Low:
    def value(self, position):
        return 1e5 - 500.0 * sum(height**2 for height in position.heights) + 70 * position.next


def plain_value(position, column, depth):
    """For a board with no covers, and so with no chance but the discs."""
    outcome = Rules().play(position, column, seed=0)
    if outcome.end:
        return outcome.points + DEATH
    following = [outcome.position.with_next(disc) for disc in range(1, 8)]
    if depth == 1:
        return outcome.points + sum(map(Low().value, following)) / 7
    bests = (max(plain_value(each, c, depth - 1) for c in each.legal) for each in following)
    return outcome.points + sum(bests) / 7


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_unpruned_it_is_exact_over_the_discs(depth):
    position = Position("0" * 21 + "0000006 0005007 0407605 0637714", 4, 5)
    assert canonical(unpack(position)[0]) == unpack(position)[0]
    search = Lookahead(as_appraiser(Low()), depth, 7, UNPRUNED, UNPRUNED, DEATH)
    column = search.decide(position, 10**9, None)
    expected = [plain_value(position, each, depth) for each in range(7)]
    assert list(search.values) == pytest.approx(expected)
    assert expected[column] == pytest.approx(max(expected))


def test_a_move_that_reveals_one_cover_is_valued_exactly():
    position = Position("0" * 42 + "0000009", 2, 5)
    search = Lookahead(as_appraiser(Low()), 1, 7, 0, 0, DEATH)
    search.decide(position, 10**9, None)
    outcomes = (Rules().play(position, 6, seed=seed) for seed in range(200))
    by_reveal = {(each.points, each.position.board) for each in outcomes}
    values = [points + Low().value(Position(board, 4, 4)) for points, board in by_reveal]
    assert len(values) == 7
    assert search.values[6] == pytest.approx(sum(values) / 7)


def work_and_columns(spec, positions, work=None):
    policy, budget = arena.load("policy", spec), arena.Budget(work=work)
    columns = [policy.act(position, budget) for position in positions]
    return budget.spent, columns


def test_pruning_saves_work_and_seldom_changes_the_move(positions):
    some = positions[::4]
    whole, best = work_and_columns(f"afterstate(depth=2, margin={UNPRUNED})", some)
    pruned, chosen = work_and_columns("afterstate(depth=2)", some)
    assert pruned < 0.9 * whole
    assert sum(a == b for a, b in zip(best, chosen, strict=True)) >= len(some) - 1


def test_a_position_gets_one_answer_whatever_came_before(positions):
    some = [each for each in positions[::5] if each != each.mirror()]
    work, columns = work_and_columns("afterstate", some, work=20_000)
    assert work_and_columns("afterstate", some[::-1], work=20_000) == (work, columns[::-1])
    mirrored = work_and_columns("afterstate", [each.mirror() for each in some], work=20_000)
    assert mirrored == (work, [6 - column for column in columns])


@pytest.mark.parametrize("work", [1, 48, 49, 400, 3000])
def test_it_keeps_to_a_work_budget(positions, work):
    for position in positions[::9]:
        spent, [column] = work_and_columns("afterstate(depth=9)", [position], work)
        assert spent <= work and column in position.legal


@pytest.mark.slow
def test_conformance():
    assert_conforms("afterstate(depth=2)")
    assert_conforms("afterstate(depth=1, leaf=fair, death=-1000000)")
    assert_conforms("afterstate(depth=2, leaf=ntuple)")


def test_a_leaf_that_prefers_death_is_warned_of():
    assert "try to lose" in arena.load("policy", "afterstate(leaf=fair)").warnings[0]
    for spec in ("afterstate", "afterstate(leaf=fair, death=-1000000)"):
        assert not arena.load("policy", spec).warnings
