"""Who sits where, and whose seats count."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.design.formats import Field, HeadToHead, OneSeat, Tables
from arena.design.tables import balanced_tables


def counted(format, side):
    """The seatings and seats that count for a side."""
    return [
        (format.seatings[slot], seat)
        for meeting in format.meetings
        for slot, seat in meeting.seats.get(side, ())
    ]


def test_with_one_seat_each_side_plays_the_seed():
    assert OneSeat(3).seatings == [(0,), (1,), (2,)]


def test_head_to_head_with_two_seats_is_a_pair():
    format = HeadToHead(2, [(0, 1)])
    assert format.seatings == [(0, 1), (1, 0)]
    assert counted(format, 1) == [((1, 0), 0), ((0, 1), 1)]


def test_head_to_head_counts_only_the_games_in_which_a_side_sits_alone():
    format = HeadToHead(3, [(0, 1)])
    assert len(format.seatings) == 6
    assert counted(format, 0) == [((0, 1, 1), 0), ((1, 0, 1), 1), ((1, 1, 0), 2)]
    assert counted(format, 1) == [((1, 0, 0), 0), ((0, 1, 0), 1), ((0, 0, 1), 2)]


def test_a_field_of_copies_is_one_game_in_which_every_seat_counts():
    format = Field(2, 3, [None])
    assert format.seatings == [(0, 0, 0), (1, 1, 1)]
    assert counted(format, 1) == [((1, 1, 1), seat) for seat in range(3)]


@given(st.integers(2, 6), st.integers(1, 7))
def test_in_a_field_the_sides_take_every_seat_among_the_same_others(seats, members):
    format = Field(2, seats, range(2, 2 + members))
    first, second = counted(format, 0), counted(format, 1)
    assert second == [(tuple(it or 1 for it in seating), seat) for seating, seat in first]
    assert all(seating[seat] == 0 for seating, seat in first)
    for counts, size in (
        (Counter(seat for _, seat in first), seats),
        (Counter(it for seating, _ in first for it in seating if it), members),
    ):
        assert (len(counts), len(set(counts.values()))) == (size, 1)


def test_a_table_of_three_is_played_in_every_order():
    assert sorted(Tables([(0, 1, 2)]).seatings) == list(itertools.permutations(range(3)))


@given(st.integers(3, 6), st.integers(0, 30))
def test_tables_are_balanced(seats, spare):
    sides = seats + spare
    tables = balanced_tables(sides, seats)
    assert all(len(set(table)) == seats for table in tables)
    sittings = Counter(it for seating in Tables(tables).seatings for it in enumerate(seating))
    assert (len(sittings), len(set(sittings.values()))) == (sides * seats, 1)
    meetings = Counter(it for table in tables for it in itertools.combinations(sorted(table), 2))
    assert len(meetings) == sides * (sides - 1) // 2
    assert max(meetings.values()) <= 3 * min(meetings.values())
    assert len(tables) <= max(40, sides**2)


def test_too_many_tables_are_refused_at_once():
    with pytest.raises(arena.InputError, match="over the limit"):
        balanced_tables(1_000, 3)
