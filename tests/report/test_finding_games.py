"""Any game can be found by its side's name, and read."""

import itertools
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import arena
from arena.api.opening import open_store
from arena.design.runs import Run
from arena.report.game_index import GameFilter, GameIndex

FLAKY = """
    def act(view, budget):
        budget.notes = {"why": f"I hold {view.card}"}
        if view.card == 3 and view.history:
            raise ValueError("an ace!")
        return "bet"
"""


@pytest.fixture
def poker(write):
    """Three seats, and one side that forfeits now and then."""
    write("flaky.py", FLAKY)
    sides = ("a=random", "b=kuhn_bettor", "flaky.py")
    return arena.tournament(*sides, game="kuhn", seeds=range(12), on_fault="forfeit")


def test_pages_of_games_hold_each_game_of_a_filter_once_and_in_order(poker):
    def seats_of(row, name):
        return [seat for seat in row["seats"] if seat["policy"] == name]

    def result_of(row):
        own = max(seat["score"] for seat in seats_of(row, "flaky"))
        rival = max(seat["score"] for seat in row["seats"] if seat["policy"] != "flaky")
        return "won" if own > rival else "lost" if own < rival else "drawn"

    rows = [row for row in arena.export() if seats_of(row, "flaky")]
    with open_store(None) as store:
        index = GameIndex(poker.run, Run.load(store, store.runs.find(None)).holders())
        sides = {side.label: side for side in index.sides.values()}
        for opponent, result, fault, order in itertools.product(
            (None, "b"), (None, "lost"), (None, "own", "none"), ("cohort", "worst")
        ):
            wanted = {"opponent": opponent and sides[opponent].id, "result": result, "fault": fault}
            found, after = [], None
            while after or not found:
                games, after = index.page(
                    sides["flaky"], GameFilter(**wanted, order=order, after=after), 7
                )
                found += games
            expected = [
                (np.mean([seat["score"] for seat in seats_of(row, "flaky")]), row["seed"])
                for row in rows
                if (not opponent or seats_of(row, opponent))
                and result in (None, result_of(row))
                and fault in (None, "own" if row["end"] == "forfeit" else "none")
            ]
            listed = [(game.score, game.outline.seed) for game in found]
            assert sorted(listed) == sorted(expected)
            keys = [each[order == "cohort"] for each in listed]
            assert keys == sorted(keys)


@pytest.mark.slow
def test_replay_picks_by_one_name_in_any_seat_and_gives_the_cause_and_the_notes(poker, cli):
    rows = list(arena.export())
    for name in ("a", "flaky"):
        means = [[it["score"] for it in row["seats"] if it["policy"] == name] for row in rows]
        means = [np.mean(each) for each in means if each]
        for flag, expected in {"--worst": min(means), "--best": max(means)}.items():
            game = cli.json("replay", "--policy", name, flag)
            own = [
                it for it, who in zip(game["scores"], game["policies"], strict=True) if who == name
            ]
            assert np.mean(own) == expected
    text = cli("replay", "--forfeited").stdout
    assert re.search(
        r"\(flaky\) forfeited at move \d \(crash\): it raised ValueError: an ace!", text
    )
    assert "saw: Your card is" in text and "Key: # is a chip in the pot" in text
    assert "why: I hold" in cli("replay", "--policy", "flaky", "--lost").stdout
    assert "forfeited no game" in cli("replay", "--policy", "a", "--forfeited", status=2).stderr
    cli("replay", "--policy", "flaky", "--forfeited", "-o", "game.html")
    assert "an ace!" in Path("game.html").read_text()


def test_a_page_s_worst_game_is_the_worst_in_any_seat_and_says_how_many_it_holds(toys):
    arena.tournament("a=bid(noise=0)", "b=bid(noise=0, level=0.5)", game="duel", seeds=range(20))
    board = arena.leaderboard(format="html")
    for row in board.tables[0].policies:
        scores = [
            it["score"]
            for game in arena.export()
            for it in game["seats"]
            if it["policy"] == row.label
        ]
        own = [each for each in board.exhibits[0].highlights if each.id == row.id]
        tagged = {tag: each.score for each in own for tag in each.tags}
        assert (tagged["worst"], tagged["best"]) == (min(scores), max(scores))
        assert all(each.seats[each.seat] == row.label for each in own)
        assert f"holds {len(own)} of the 40 games of {row.label}" in board.text


def test_a_game_that_draws_nothing_shows_what_each_seat_saw(toys, cli):
    arena.match("hill", "bid", game="duel", seeds=range(2))
    assert "Seat 0 saw: legal: [0, 1, 2]" in cli("replay").stdout


@pytest.mark.parametrize(
    ("observation", "words"),
    [
        (np.array([0.5, 1 / 3], np.float32), "[0.5, 0.333333]"),
        ({"grid": np.eye(2, dtype=int), "turn": 3}, "grid:\n[1, 0]\n[0, 1]\nturn: 3"),
        (SimpleNamespace(hand=("K", "Q"), _seed=4), "hand: [K, Q]"),
        (np.zeros((84, 84)), "an array of shape (84, 84)"),
        (SimpleNamespace(describe=lambda: "my own"), "my own"),
        (object(), "object"),
    ],
)
def test_a_plain_observation_is_put_in_words(observation, words):
    assert arena.describe(observation) == words


def test_a_sequential_test_in_play_is_ranked_with_its_llr_and_lacks_no_game(toys, cli, until):
    sides = ("bid(pause=0.001)", "bid(level=0.001)")
    process = cli.start("match", *sides, "--game", "duel", "--sprt", "-0.01,0.01")
    until(lambda: Path("arena.db").exists() and arena.runs().runs and arena.show().games > 40)
    process.terminate()
    process.communicate()
    text, [table] = (
        cli("leaderboard").stdout,
        json.loads(cli("leaderboard", "--json").stdout)["tables"],
    )
    assert table["runs"][0]["llr"] == arena.show().interim.llr and "LLR" in text
    assert all(row["rank"] for row in table["policies"]) and "missing" not in text
