"""Selection by successive halving."""

import pytest

import arena
from arena.stats.halving import halving_rounds


def test_the_schedule_halves_the_sides_and_doubles_the_seeds():
    assert halving_rounds(5, 64) == [(5, 16), (3, 32), (2, 64)]
    assert halving_rounds(2, 64) == [(2, 64)] and halving_rounds(1, 3) == [(1, 3)]


@pytest.mark.parametrize(
    ("options", "games"),
    [
        ({"game": "dice"}, 8 * 16 + 4 * 16 + 2 * 32),
        ({"game": "duel", "time": 900}, 56 * 16 + 12 * 16 + 2 * 32),
    ],
)
def test_a_tournament_drops_half_in_each_round(toys, sql, options, games):
    sides = [(f"s{level}", f"bid(level={level}, noise=0.3)") for level in range(8)]
    result = arena.tournament(*sides, halving=True, cohort="tune:64", **options)
    assert [row.label for row in result.standings.policies] == ["s7", "s6"]
    dropped = [(it.label, it.round, it.seeds) for it in result.standings.dropped]
    assert dropped == [("s5", 2, 32), ("s4", 2, 32), *((f"s{it}", 1, 16) for it in (3, 2, 1, 0))]
    assert result.games == sql("SELECT count(*) FROM games")[0][0] == games
    assert (
        "the last of 8" in " ".join(str(result).split())
        and arena.show() == result
        and arena.verify().passed
    )
    [table] = arena.leaderboard().tables
    assert table.dropped == result.standings.dropped


def test_halving_does_not_choose_on_reserved_seeds(toys):
    with pytest.raises(arena.InputError, match="not for choosing"):
        arena.tournament("bid", "hill", game="dice", halving=True, cohort="validation:8")


@pytest.mark.parametrize(
    ("game", "verdict"), [("dice", "pass"), ("duel", "pass"), ("dice(breaks_on=0)", "invalid")]
)
def test_a_study_selects_by_halving(toys, write, game, verdict):
    write(
        "study.toml",
        f"""
        hypothesis = "Higher is better."
        game = "{game}"
        baseline = "bid"
        candidates = {{ spec = "bid(level={{level}})", grid = {{ level = [-1, 3, 0.5, -2, 1] }} }}
        stages = [
            {{ seeds = "0:64", select = "median(score)", halving = true }},
            {{ cohort = "validation:32", gates = "lower(delta.score) > 0" }},
        ]
        """,
    )
    result = arena.run_study("study.toml")
    assert result.verdict == verdict and arena.verify().passed
    if verdict == "pass":
        assert result.winner.label == "level=3" and len(result.stages[0].standings.dropped) == 3


@pytest.mark.slow
def test_a_halving_drops_a_side_that_fails_and_a_roster_ranks_it(toys, write):
    write("bots/broken.py", "def act(view): raise ValueError('corrupt')")
    for level in range(4):
        write(f"bots/level{level}.py", f"def act(view): return {level}")
    write("roster.toml", 'game = "dice"\nfolder = "bots"\ncohort = "tune:32"\nhalving = true')
    result = arena.tournament(roster="roster.toml")
    assert (result.verdict, result.failures[0].policy) == ("invalid", "broken")
    [table] = arena.leaderboard(roster="roster.toml").tables
    assert [(it.label, it.games) for it in table.policies] == [("level3", 32), ("level2", 32)]
    assert [(it.label, it.value is None) for it in table.dropped][-1] == ("broken", True)
    whole = list(arena.export())
    assert len(whole) == result.games == 2 * 32 + 16 + 8
    assert list(arena.export(table.runs[0].run)) == whole
