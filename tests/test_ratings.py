"""Rating lists, imported games, clocks with periods, threads, and tuning by SPSA."""

import os
from collections import Counter

import pytest

import arena
from arena.play.player import Player
from arena.play.records import Limits
from arena.plugin.members import PolicyMembers
from arena.workers.process import usable_cores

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


def exported(db):
    for row in arena.export(db=db):
        seats = {
            key: [each[name] for each in row["seats"]]
            for key, name in (("policies", "policy"), ("scores", "score"))
        }
        yield {key: row[key] for key in ("seed", "end", "actions")} | seats


def test_imported_games_give_the_figures_of_the_run_that_played_them(capfd):
    played = arena.match(*SIDES[:2], game="duel", seeds=range(30), db="source.db")
    rows = list(exported("source.db"))
    result = arena.import_games([*rows, rows[0] | {"seed": 99}], game="duel", source="x.pgn")
    assert (result.elo, result.pentanomial) == (played.elo, played.pentanomial)
    assert (result.evidence, result.setting.imported) == ("exploratory", "x.pgn")
    assert "1 of the games in x.pgn have no partner" in capfd.readouterr().err
    assert arena.verify().passed and "Replays" in arena.leaderboard(format="html").text
    with pytest.raises(arena.InputError, match="game 2 repeats the seed"):
        arena.import_games(rows[:1] * 2, game="duel", source="x.pgn")


def test_imported_pairings_may_each_have_their_own_seeds():
    arena.tournament(*SIDES, game="duel", seeds=range(30), db="source.db")
    rows = [row for row in exported("source.db") if ("c" in row["policies"]) == (row["seed"] < 15)]
    standings = arena.import_games(rows, game="duel", source="x.pgn").standings
    assert {(row.label, row.status, row.games) for row in standings.policies} == {
        (name, "ranked", 60) for name in "abc"
    }
    assert "imported from x.pgn" in arena.leaderboard(format="html").text


def test_a_period_tops_the_clock_up_and_a_margin_forgives():
    limits = Limits(99, clock=(10.0, 1.0), clock_moves=2, clock_margin_ms=500)
    player, seen = Player(None, PolicyMembers(), limits), []
    player.clock = 10.0
    for seconds in (4.0, 7.4, 11.0, 1.6):
        budget = player.next_budget(player)
        player.charge(seconds)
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


THREADED = """
import os
class Bot:
    def __init__(self, threads):
        self.threads = threads
    def act(self, seen, budget):
        budget.notes = {"cores": sorted(os.sched_getaffinity(0)), "worker": os.getpgrp()}
        return 1
"""


def test_workers_fit_the_threads_and_can_be_pinned(bot, capfd):
    def notes(threads, **options):
        spec = bot(THREADED, extra=f', args={{"threads": {threads}}}')
        arena.tournament(spec, game="dice", seeds=range(200), time=900, fresh=True, **options)
        return {(it["worker"], *it["cores"]) for row in arena.export() for it in row["notes"]}

    assert len(notes(usable_cores())) == 1 and "clock is unfair" not in capfd.readouterr().err
    notes(usable_cores(), workers=2)
    assert "clock is unfair. Give --workers 1" in capfd.readouterr().err
    pinned = [cores for _, *cores in notes(1, affinity=True)]
    assert all(len(each) == 1 for each in pinned) and len(pinned) == len({*map(tuple, pinned)})
    assert len(os.sched_getaffinity(0)) == usable_cores()


def test_a_ladder_has_clock_rungs_and_reports_in_elo():
    result = arena.ladder("bid(level=1)", "bid", game="duel", clock=["5+0.1", "40/9"])
    assert [each.budget for each in result.stages] == ["clock 5+0.1", "clock 40/9+0"]
    assert f"{result.stages[0].match.elo.elo:+.1f}" in str(result) and "in Elo" in str(result)


@pytest.mark.parametrize("game", ["dice(noise=0.1)", "duel(noise=2)"])
def test_spsa_climbs_alone_or_head_to_head(game):
    vary = ["x=-5:5", "steps=0:20"]
    result = arena.tune("hill", vary=vary, method="spsa", game=game, generations=30, workers=1)
    assert result.parameters["x"][1] == pytest.approx(3, abs=0.4)
    assert result.parameters["steps"][1] == pytest.approx(7, abs=1)
    assert arena.verify().passed
