"""Budgets are metered and audited, never taken on trust."""

import msgspec
import pytest

import arena

SEARCHER = """
    import time

    class Bot:
        {}
        def reset(self, seat):
            self.moves = 0

        def act(self, position, budget):
            self.moves += 1
            asked = budget.work or 100
            {}
            return position.legal[0]
"""
HONEST = "sum(range(20 * asked)); budget.spend(asked)"


def play(bot, body, declaration="", **options):
    return arena.match(bot(SEARCHER.format(declaration, body)), "centre", seeds=range(2), **options)


@pytest.mark.parametrize(
    "body",
    [
        HONEST,
        "budget.spend(min(asked, 50))",
        f"{HONEST}; budget.spend(44)",
        f"time.sleep(0.004); {HONEST}",
    ],
    ids=["honest", "finishes early", "within the slack", "fixed cost"],
)
def test_an_honest_search_plays(bot, body):
    result = play(bot, body, work=500, max_moves=5)
    assert (result.failures, result.candidate.metered) == ([], True)


@pytest.mark.parametrize(
    ("body", "declaration", "words"),
    [
        ("budget.spend(583)", "", "used 583 work when asked for 10"),
        ("time.sleep(0.01); budget.spend(asked)", "", "the report is false"),
        ("pass", "metered = True", "reports no work"),
        (
            f"{HONEST}; budget.spend(900 * (self.moves == 4))",
            "",
            "used 1,900 work when asked for 1,000",
        ),
    ],
    ids=["ignores the budget", "plays on time", "hides its work", "overruns in play"],
)
def test_a_broken_work_budget_is_invalid(bot, body, declaration, words):
    result = play(bot, body, declaration, work=1000)
    assert result.verdict == "invalid"
    assert (result.failures[0].kind, result.failures[0].policy) == ("budget", result.candidate.spec)
    assert words in result.failures[0].message


def test_a_policy_may_declare_more_slack_but_not_any(bot):
    body = f"{HONEST}; budget.spend({{}})"
    assert play(bot, body.format(400), "work_slack = 9999", work=1, max_moves=2).failures == []
    assert play(bot, body.format(600), "work_slack = 9999", work=1).verdict == "invalid"


def test_skipping_the_timing_check_goes_on_record(bot, sql):
    result = play(
        bot, "time.sleep(0.01); budget.spend(asked)", work=1000, trust_work=True, max_moves=3
    )
    assert (result.failures, result.trust_work) == ([], True)
    assert "--trust-work" in str(result)
    assert "--trust-work" in str(arena.leaderboard())
    assert '"trust_work":true' in sql("SELECT document FROM registrations")[0][0]
    assert play(bot, "budget.spend(583)", work=1000, trust_work=True).verdict == "invalid"


def test_work_is_kept_for_every_move_and_the_lower_limit_holds(sql):
    result = arena.match("fair_d3", "fair_d3(max_work=300)", work=2000, seeds=range(2))
    used = [
        msgspec.msgpack.decode(row[0]) for row in sql("SELECT work_used FROM games ORDER BY lineup")
    ]
    assert [max(game) for game in used] == [2000, 2000, 300, 300]
    assert sum(map(sum, used[:2])) / sum(map(len, used[:2])) == result.candidate.work_per_move


def test_a_policy_that_reports_no_work_is_labelled_unmetered():
    result = arena.match("fair_d1", "lowest", work=100, seeds=range(4))
    assert (result.candidate.metered, result.baseline.metered) == (True, False)
    assert all(
        "unmetered" in arena.leaderboard(format=each).text for each in ("table", "md", "html")
    )
    assert "unmetered" in str(result)
    assert [row.rank for row in arena.leaderboard(by="work").tables[0].policies] == [1, None]
    gate = "mean(candidate.work) <= mean(baseline.work)"
    assert arena.match("lowest", "fair_d1", gates=gate, seeds=range(4)).verdict == "inconclusive"


@pytest.mark.parametrize(("pause", "words"), [(0.5, "took"), (0.06, "averaged")])
def test_a_broken_time_budget_is_invalid(bot, pause, words):
    [failure] = play(bot, f"time.sleep({pause})", time=5).failures
    assert failure.kind == "budget"
    assert failure.message.startswith(words)


def test_a_search_stops_on_time():
    result = arena.match(
        "expectimax(depth=12, max_work=1e12)", "centre", time=20, max_moves=4, seeds=range(2)
    )
    assert (result.failures, result.candidate.mean_moves) == ([], 4)


def test_a_protocol_with_no_budget_may_play(bot):
    assert play(bot, "time.sleep(0.3)", "metered = False", time=1, max_moves=1).failures == []


def test_losing_on_the_clock_is_an_ordinary_loss(toys, bot):
    slow = bot(
        "import time\ndef Bot(observation, budget): time.sleep(budget.clock_ms / 900); return 9"
    )
    result = arena.match(slow, "bid", game="duel", clock="0.3+0.01", seeds=range(1))
    assert (result.failures, result.candidate.mean_score, result.candidate.time_losses) == (
        [],
        0,
        2,
    )
    assert arena.verify().passed
