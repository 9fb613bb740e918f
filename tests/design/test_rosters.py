"""Roster files, and samples of pairings."""

import itertools
import math
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import arena
from arena.design.pairings import sampled_meetings, seeds_and_meetings

pytestmark = pytest.mark.usefixtures("toys")
SIDES = '[sides]\nhigh = "bid(level=1)"\nlow = "bid"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('on_falt = "forfeit"\n' + SIDES, r"r.toml: on_falt: Unknown key. Did you mean 'on_fault'"),
        ('[sides.a]\npolcy = "bid"', r"r.toml: sides.a.polcy: Unknown key. Did you mean 'policy'"),
        ('[sides.a]\npolicy = "bid"\ntime = 5', "sides.a.time: Unknown key. Move it above"),
        ("[sides.a]\npolicy = 3", "sides.a.policy: Expected `str`, got `int`"),
        ('time = "fast"\n' + SIDES, "r.toml: time: Expected `float`"),
        ('game = "dcie"\n' + SIDES, "r.toml: game: Unknown game 'dcie'. Did you mean 'dice'"),
        ('game = "dice"\ncohort = "prob"\n' + SIDES, "r.toml: cohort: Unknown cohort"),
        ('game = "dice"\non_fault = "forfiet"\n' + SIDES, "Did you mean 'forfeit'"),
        ('folder = "bost"', "r.toml: folder: No such file: .*Did you mean 'bots'"),
        ('folder = "bots"', "too few sides"),
        ('game = "dice"', "names no sides"),
        ('[sides.a]\nbuild = "make"', "sides.a: Say what plays"),
        ('folder = "bots\\week"', "Write paths with /"),
        ('on_fault = "forfeit"\non-fault = "invalid"\n' + SIDES, "given twice"),
    ],
)
def test_a_bad_roster_is_refused_by_file_and_key(write, text, message):
    Path("bots").mkdir()
    with pytest.raises(arena.InputError, match=message):
        arena.tournament(roster=write("r.toml", text))
    assert not Path("arena.db").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_saved_on_windows_reads_like_a_clean_one(write, encoding):
    write("week/1/seeds.txt", "4\n5\n")
    Path("week/1/bots").mkdir()
    text = "game = 'dice'\nseeds = 'week/1/seeds.txt'\nfolder = 'week\\1\\bots'\n"
    text += "[sides]\n'Zoë' = 'bid'\n"
    Path("r.toml").write_text(text, encoding, newline="\r\n")
    [row] = arena.tournament(roster="r.toml").standings.policies
    assert (row.policy, row.games) == ("Zoë", 2)


def test_flags_override_the_file_and_paths_start_where_they_were_written(write):
    write("contest/seeds.txt", "1\n2\n3\n")
    write("contest/bot.py", "def act(observation):\n    return 2\n")
    write("bot.py", "def act(observation):\n    return 1\n")
    options = 'game = "dice(noise=0)"\nseeds = "seeds.txt"\nwork = 5\nwork_slack = 9\n'
    options += 'gate = "mean(delta.score) > 5"\n'
    write("contest/r.toml", options + '[sides]\ntheirs = "bot.py"')
    result = arena.match("theirs", "bot.py", roster="contest/r.toml")
    assert (result.pairs + result.repeats, result.delta.mean, result.verdict) == (3, 1, "fail")
    gate = "mean(delta.score) > 0"
    result = arena.match(
        "theirs", "bot.py", roster="contest/r.toml", cohort="probe:5", time=900, gates=gate
    )
    assert (result.repeats, result.setting.budget, result.verdict) == (4, "900 ms a move", "pass")
    with pytest.raises(arena.InputError, match=r"no such side\. Did you mean 'theirs'"):
        arena.match("thiers", "bot.py", roster="contest/r.toml")


def test_a_side_that_cannot_load_is_absent_from_a_tournament_and_stops_a_match(write):
    write(
        "r.toml",
        f'game = "duel"\ncohort = "probe:4"\n{SIDES}"=1+1" = "hill(x=-99)"\nother = "lowest"',
    )
    result = arena.tournament(roster="r.toml", output="board.md")
    assert [row.policy for row in result.standings.policies] == ["high", "low"]
    assert [each.name for each in result.standings.absent] == ["=1+1", "other"]
    assert "x is too low" in Path("board.md").read_text() and "plays drop7" in str(result)
    with pytest.raises(arena.InputError, match="other cannot play"):
        arena.match("high", "other", roster="r.toml")


def test_a_gauntlet_and_a_field_may_name_sides(write):
    write("r.toml", f'game = "duel"\ncohort = "probe:2"\n{SIDES}third = "bid(level=2)"')
    games = {
        it.policy: it.games
        for it in arena.tournament("low", roster="r.toml", gauntlet=True).standings.policies
    }
    assert games == {"low": 8, "high": 4, "third": 4}
    standings = arena.tournament(roster="r.toml", field="low").standings
    assert ({it.policy for it in standings.policies}, standings.setting.field) == (
        {"high", "third"},
        ["low"],
    )


def is_connected(sides, tables):
    pairs = [pair for each in tables for pair in itertools.combinations(each, 2)]
    graph = coo_array(([1] * len(pairs), tuple(zip(*pairs, strict=True))), (sides, sides))
    return connected_components(graph, directed=False)[0] == 1


@given(st.integers(2, 5), st.integers(2, 40), st.integers(2, 12), st.data())
def test_a_sample_is_balanced_and_connected_as_sides_come_and_go(seats, spare, each, data):
    sides = seats + spare
    each = min(each, sides - 2 if seats == 2 else math.comb(sides - 1, seats - 1) // 2)
    tables = sampled_meetings(sides, seats, each)
    assert len(tables) <= math.ceil(sides * each / seats) + 1
    assert sampled_meetings(sides, seats, each, tables) == tables
    grown = sampled_meetings(sides + 1, seats, each, tables)
    assert len(set(grown) - set(tables)) <= each + 1
    gone = data.draw(st.integers(0, sides))
    left = [tuple(it - (it > gone) for it in table) for table in grown if gone not in table]
    shrunk = sampled_meetings(sides, seats, each, left)
    for count, own in ((sides, tables), (sides + 1, grown), (sides, shrunk)):
        met = Counter(itertools.chain(*own))
        assert len(met) == count and each <= min(met.values()) <= max(met.values()) < each + seats
        assert len(set(map(frozenset, own))) == len(own) and is_connected(count, own)


def test_games_are_shared_between_seeds_and_opponents():
    assert seeds_and_meetings(25, 64, range(2, 200)) == (5, 5)
    assert seeds_and_meetings(25, 1, range(2, 200)) == (1, 25)
    assert seeds_and_meetings(25, 64, range(2, 4)) == (8, 3)
    assert seeds_and_meetings(4, 64, range(2, 200)) == (2, 2)


@pytest.mark.parametrize("game", ["duel", "dice", "auction"])
def test_games_each_gives_so_many_games_on_several_seeds(tables, game):
    sides = [
        f"steady(level={it / 10}, padding=x)" if game == "auction" else f"bid(level={it})"
        for it in range(12)
    ]
    standings = arena.tournament(*sides, game=game, games_each=18).standings
    assert {(row.status, row.games) for row in standings.policies} == {("ranked", 18)}
    assert standings.setting.games_each == 18
    assert all(row.lower is not None for row in standings.policies)
    assert arena.verify().passed
