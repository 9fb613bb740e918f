"""Clocks with periods, and how they go with work."""

import pytest

import arena
from arena.play.player import Player
from arena.play.records import Limits
from arena.plugin.members import PolicyMembers

pytestmark = pytest.mark.usefixtures("toys")


def test_a_period_tops_the_clock_up_and_a_margin_forgives():
    limits = Limits(99, clock=(10.0, 1.0), clock_moves=2, clock_margin_ms=500)
    player, seen = Player(None, PolicyMembers(), limits), []
    player.clock = 10.0
    for seconds in (4.0, 7.4, 11.0, 1.6):
        budget = player.next_budget(player)
        player.count_turn(seconds)
        seen.append((budget.moves_to_go, budget.clock_ms, player.run_clock(seconds)))
    assert seen == [(2, 10_000, True), (1, 7_000, True), (2, 11_000, True), (1, 1_000, False)]


def test_a_clock_goes_with_work_and_with_odds(bot):
    spec = bot("""
        def Bot(seen, budget):
            budget.notes = {"given": [budget.work, budget.clock_ms, budget.moves_to_go]}
            return 1
        """)
    options = {"clock": "40/1:00+0.6", "work": 100, "odds": {"new": 0.5}, "seeds": [1]}
    result = arena.match(("new", spec), "bid", game="duel", **options)
    assert result.setting.budget == "clock 40/60+0.6 and 100 work a move"
    assert next(arena.export())["notes"][0]["given"] == [50, 30_000, 40]
