import math
import re
import shlex
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.drop7 import Position
from arena.testing import assert_conforms


@pytest.mark.parametrize("spec", ["popper", "skyline", "solvency", "slots", "slots_risky"])
def test_components_keep_their_contracts(spec):
    assert_conforms(spec)


def test_popper_beats_the_lowest_column(tmp_path):
    assert arena.match("popper", "lowest", workers=1, db=tmp_path / "arena.db").verdict == "pass"


def test_skyline_counts_heights_and_hits():
    position = Position("0" * 35 + "3000000 8900000", next=1, rise=5)
    batch = arena.load("game", "drop7").batch([position])
    skyline = arena.load("evaluator", "skyline(height=1, cover=100)")
    assert skyline.values(batch).tolist() == [-(2**2 + 1**2) - 100 * (2 + 1)]


def exact_ruin_rate(safe_pulls):
    chances = {3 + 2 * safe_pulls: Fraction(1)}
    for _ in range(100 - safe_pulls):
        following = Counter({0: chances.pop(0, 0)})
        for coins, chance in chances.items():
            following[coins - 1] += chance / 2
            following[coins + 5] += chance / 2
        chances = following
    return float(chances[0])


def scores(spec, games):
    game, policy, budget = arena.load("game", "slots"), arena.load("policy", spec), arena.Budget()
    visits = [game.start(seed) for seed in range(games)]
    for visit in visits:
        for _ in range(game.max_moves):
            if visit.end is None:
                visit.play(policy.act(visit.observe(), budget))
    return np.array([visit.score for visit in visits], float)


@pytest.mark.parametrize(("after", "percent"), [(0, 13.2), (2, 0.9)])
def test_the_ruin_rate_is_the_exact_one(after, percent):
    games, exact = 5_000, exact_ruin_rate(after)
    assert round(100 * exact, 1) == percent  # as the README has it
    ruined = 1 - arena.load("objective", "solvency")(scores(f"slots_risky(after={after})", games))
    assert abs(ruined - exact) < 3 * math.sqrt(exact * (1 - exact) / games)


def test_the_careful_policies_have_one_mean_and_no_ruin():
    assert set(scores("slots_safe", 10)) == {203}
    prudent = scores("slots_prudent", 1_000)
    assert prudent.min() > 0
    assert 0 < abs(prudent.mean() - 203) < 3 * prudent.std() / math.sqrt(len(prudent))


@pytest.mark.parametrize("action", ["jackpot", 0, None, np.array(["safe", "safe"])])
def test_there_are_only_two_machines(action):
    with pytest.raises(arena.IllegalAction, match="machines"):
        arena.load("game", "slots").start(0).play(action)


@pytest.mark.slow
def test_the_readme_shows_real_output(tmp_path):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    sessions = re.findall(r"```console\n\$ (.*?)\n(.*?)```", readme, re.DOTALL)
    assert sessions
    for command, shown in sessions:
        words = [sys.executable, "-m", *shlex.split(command), "--db", "arena.db"]
        printed = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
        for line in shown.splitlines():
            assert " ".join(line.split()) in " ".join(printed.split())
