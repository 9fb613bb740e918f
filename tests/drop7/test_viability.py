"""The viability controller, on constructed positions."""

import pytest

import arena
from arena.drop7 import Position, Rules
from arena.drop7.position import unpack
from arena.testing import assert_conforms
from builtin_policies.plugin import viability
from builtin_policies.viability.inert import play_inert
from builtin_policies.viability.outlook import clog, stored


def position(rows, disc=7, rise=5):
    return Position(rows.replace(" ", "").rjust(49, "0"), disc, rise)


@pytest.mark.parametrize(
    ("mode", "at", "columns"),
    [
        # The 7 completes the tall column, and both 7s clear.
        ("emergency", position("7000000" + "8000000" * 4 + "8888888", 7, 3), [0]),
        ("repair", position("1000000 1000000 1000000 8888888", 6), range(1, 7)),
        # Four 4s clear as a row, and then the 2 that stood on them.
        ("release", position("2000000 4440000 8888888", 4), [3]),
        ("dig", position("8888898", 2), [5]),
        ("charge", position("8888888", 7), range(7)),
    ],
)
def test_modes_and_their_moves(mode, at, columns):
    assert viability().mode(at) == mode
    assert viability().act(at, arena.Budget()) in columns


def test_survival_comes_before_the_mode():
    # Only a drop beside the 2 clears it, and so lowers the full column before the rise.
    at = position("8000000 2000000 8800000 8800000 8800000 8800000 8888888", 5, 1)
    assert [column for column in at.legal if not Rules().play(at, column).end] == [1]
    assert viability().act(at, arena.Budget()) == 1


def test_clog_and_stored():
    assert clog(unpack(position("1000000 1000000 8000000 8888888"))[0]) == 8 + 5
    assert clog(unpack(position("2220000 8880000 8888888"))[0]) == 12 + 3 * 4
    # Each 5 lacks four across and two down, and the two wait as a pair.
    assert stored(unpack(position("5000000 5000000 8888888"))[0]) == 2 * 12 * (4 + 6) + 30


def test_an_inert_move_is_a_real_one_until_a_cover_opens(positions):
    opened = 0
    for at in positions:
        for column in at.legal:
            real = Rules().play(at, column)
            board, alive, waves, clears, reveals = play_inert(*unpack(at), column)
            assert bool(reveals) == bool(real.reveals)
            opened += bool(reveals)
            if not reveals:
                assert board == unpack(real.position)[0]
                assert (alive, waves, clears) == (real.end is None, real.waves, real.clears)
    assert opened > 20


def test_an_opened_cover_stays_inert():
    assert play_inert(*unpack(position("0009000", 2)), 3)[2:] == (1, 1, 1)


@pytest.mark.parametrize("work", [0, 399, 400, 1000])
def test_work_budgets(positions, work):
    budget = arena.Budget(work=work)
    assert viability().act(positions[9], budget) in positions[9].legal
    assert work - 400 < budget.spent <= work


def test_no_time_means_no_columns_are_tried(positions):
    budget = arena.Budget(time_ms=0)
    assert viability().act(positions[9], budget) == 3
    assert budget.spent == 49


def test_it_passes_the_contract_checks():
    assert_conforms("viability")
