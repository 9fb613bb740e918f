"""Each option is declared once, and games may be files."""

import inspect
from pathlib import Path

import pytest

import arena
from arena.cli.main import arena as root_command

GAME = """
class Round:
    end, scores, to_act = None, (0, 0), (0, 1)
    def observe(self, seat): return seat
    def play(self, actions): self.scores, self.end = list(actions.values()), "done"
class Bidding:
    seats, scoring = 2, "points"
    def start(self, seed): return Round()
"""


@pytest.mark.parametrize("name", ["match", "tournament", "ladder", "tune"])
def test_a_function_has_the_options_of_its_command(name):
    flags = {each.name for each in root_command.get_command(None, name).params} - {"as_json"}
    assert flags == set(inspect.signature(getattr(arena, name)).parameters)


def test_an_option_of_another_command_is_named_with_the_nearest(cli):
    error = cli("match", "a", "b", "--halving", status=2).stderr
    assert "--halving means nothing for match" in error and "nearest that does is --sprt" in error
    assert "Did you mean '--cohort'" in cli("ladder", "a", "b", "--cohrt", "x", status=2).stderr
    with pytest.raises(arena.InputError, match=r"gates means nothing for tune.* is constraints"):
        arena.tune("fair_d1", gates="mean > 1")
    assert not Path("arena.db").exists()


@pytest.mark.parametrize("game", ["game.py", "game.py:Bidding"])
def test_a_game_is_one_file_and_two_functions_of_a_file_are_two_sides(write, game):
    write("game.py", GAME)
    write("b.py", "def new(view): return 2\ndef old(view): return 1")
    result = arena.match("b.py:new", "b.py:old", game=game, seeds=range(4))
    assert (result.candidate.label, result.baseline.label, result.delta.mean) == (
        "b:new",
        "b:old",
        1,
    )
    write("game.py", GAME.replace("list(actions.values())", "[-it for it in actions.values()]"))
    assert arena.match("b.py:new", "b.py:old", game=game, seeds=range(4)).delta.mean == -1


def test_a_file_with_no_game_is_refused_before_anything_is_written(write, cli):
    write("game.py", "def act(view): return 1")
    assert "start" in cli("match", "random", "random", "--game", "game.py", status=2).stderr
    assert not Path("arena.db").exists()


def test_a_clock_takes_the_user_s_range_and_a_gate_can_name_its_losses(write):
    write("game.py", GAME)
    write(
        "b.py",
        "import time\ndef slow(view):\n    time.sleep(0.2)\n    return 9\ndef old(view): return 1",
    )
    result = arena.match(
        "b.py:slow",
        "b.py:old",
        game="game.py",
        clock="0.1",
        score_range=(-5, 9),
        seeds=[1],
        gates=["mean(candidate.time_losses) < 0.5", "mean(delta.forfeits) <= 0"],
    )
    assert result.candidate.mean_score == -5
    assert [(each.left, each.verdict) for each in result.gates] == [(1, "fail"), (0, "pass")]
