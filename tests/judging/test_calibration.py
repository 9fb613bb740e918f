"""The benchmark of error rates, seeded and smaller. It drives Arena's own judge and ranker."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks/calibration.py"


@pytest.mark.slow
@pytest.mark.parametrize("table", ["matches", "groups", "price", "power", "rankings"])
def test_no_rate_is_past_its_limit(table):
    command = [sys.executable, SCRIPT, "--trials", "200", "--games", "0", "--tables", table]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\n|") >= 3


@pytest.mark.slow
def test_bisect_names_the_right_commit_in_few_games_and_seldom_a_wrong_one():
    command = [sys.executable, SCRIPT.with_name("bisection.py")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" Elo |") == 5
