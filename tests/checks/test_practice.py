"""Practice games have one budget, and are counted."""

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
LEAKY = "seen = []\ndef act(view):\n    seen.append(1)\n    return len(seen)"


def test_a_steady_policy_plays_its_allowance_and_the_report_says_so(write):
    write("steady.py", "def act(view): return 1")
    result = arena.match("steady.py", "random", game="dice", seeds=range(4))
    assert result.practice_games == 24 and "24 practice games" in str(result)
    assert (
        arena.match(
            "steady.py", "random", game="dice", cohort="validation:4", fresh=True
        ).practice_games
        == 96
    )


def test_practice_stops_as_soon_as_a_policy_is_seen_to_be_random(write, capfd):
    write("wild.py", "import secrets\ndef act(view): return secrets.randbits(40)")
    result = arena.match("wild.py", "random", game="dice", cohort="validation:4")
    assert result.practice_games == 7
    assert "wild does not play the same game twice" in capfd.readouterr().err


def test_the_steps_of_a_run_do_not_practise_again(write):
    write("steady.py", "def act(view, level): return level")
    spec = 'python(target="steady.py", args={"level": 1.0})'
    assert arena.tune(spec, game="dice", generations=3, population=4, games=2).practice_games == 24


@pytest.mark.slow
def test_a_roster_s_side_that_keeps_state_is_loaded_anew_in_a_match_too(write):
    write("bots/leaky.py", LEAKY)
    write("roster.toml", 'game = "dice(noise=0)"\nfolder = "bots"\nseeds = "0:6"')
    assert arena.match("leaky", "bid", roster="roster.toml").candidate.mean_score == 1
