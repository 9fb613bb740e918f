"""Work that is overrun, or does not grow."""

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")


def test_an_overrun_offers_a_slack_which_is_registered(bot):
    spec = bot("def Bot(seen, budget):\n    budget.spend(budget.work * 1.05)\n    return 1")
    options = {"game": "dice", "work": 200_000, "trust_work": True, "seeds": [1]}
    assert "--work-slack 10 allows that" in arena.tournament(spec, **options).failures[0].message
    result = arena.tournament(spec, work_slack=10, **options)
    assert (result.verdict, result.setting.budget) == (
        "complete",
        "200,000 work a move with 10% slack",
    )


def test_work_that_does_not_grow_is_named(bot, capfd):
    spec = bot("""
        class Bot:
            needs_budget = True
            def act(self, seen, budget):
                budget.spend(6)
                return 1
        """)
    result = arena.tournament(("idle", spec), game="dice", work=20_000, seeds=[1])
    assert "idle reported 6 work" in capfd.readouterr().err
    assert any("idle used 6 of its 20,000 work" in each for each in result.standings.warnings)
