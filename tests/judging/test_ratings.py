"""Rating lists and anchors."""

from collections import Counter

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
SIDES = [("a", "bid(level=1)"), ("b", "bid(level=0.5)"), ("c", "bid")]


def test_a_rating_list_counts_games_and_takes_an_anchor():
    plain = arena.tournament(*SIDES, game="duel").standings
    counts = Counter(
        (one["policy"], other["policy"], one["score"])
        for row in arena.export()
        for one, other in (row["seats"], row["seats"][::-1])
    )
    names = {row.id: row.label for row in plain.policies}
    for each in plain.cross_table:
        pair = names[each.id], names[each.other_id]
        assert [each.wins, each.draws, each.losses] == [counts[*pair, it] for it in (1, 0.5, 0)]
    for row in plain.policies:
        assert row.wins == sum(counts[row.label, other, 1] for other in "abc")
        assert row.wins + row.draws + row.losses == row.games == 256
    board = arena.leaderboard(anchor="B=2800", format="html")
    shift = 2800 - plain.policies[1].value
    assert [(it.value, it.lower) for it in board.tables[0].policies] == [
        pytest.approx((it.value + shift, it.lower + shift)) for it in plain.policies
    ]
    cell = f"+{counts['c', 'a', 1]} ={counts['c', 'a', 0.5]} -{counts['c', 'a', 0]}"
    assert cell in str(board) and cell in board.text


@pytest.mark.parametrize(
    ("game", "anchor", "message"),
    [("duel", "d=1", "no side here"), ("duel", "a", "Malformed"), ("dice", "a=1", "in points")],
)
def test_a_bad_anchor_is_refused_before_play(game, anchor, message):
    with pytest.raises(arena.InputError, match=message):
        arena.tournament(*SIDES, game=game, anchor=anchor)
    assert not arena.runs().runs
