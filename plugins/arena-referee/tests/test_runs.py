"""Whole runs, through the command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

README = (Path(__file__).parents[1] / "README.md").read_text()
# A bot prints its score. One that prints nothing has an error.
HIGHEST = """
said = [subprocess.run(bot, stdout=subprocess.PIPE).stdout for bot in sys.argv[2:]]
print(json.dumps({"scores": [int(it or -1) for it in said], "errors": [not it for it in said]}))
"""
STAND_INS = dict.fromkeys(range(3), "bot")


def arena(*words):
    return subprocess.run([sys.executable, "-m", "arena", *words], capture_output=True, text=True)


def run(kind, game, *words):
    return arena(kind, *words, "--game", game, "--cohort", "probe:2", "--workers", "1")


def rows():
    return [json.loads(line) for line in arena("export").stdout.splitlines()]


@pytest.mark.slow
def test_the_readmes_match_passes():
    for name, text in re.findall(r'```python title="(.+?)"\n(.*?)```', README, re.S):
        Path(name).write_text(text)
    [script] = re.findall(r"```sh\n(.*?)```", README, re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    done = subprocess.run(script, shell=True, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Verdict: PASS" in done.stdout
    assert arena("verify").returncode == 0


@pytest.mark.slow
def test_three_seats_are_scored_by_place_and_no_path_is_stored(referee, tmp_path):
    game = referee(HIGHEST, parameters='seats=3, metrics=["scores"], deterministic=true')
    done = run("tournament", game, "a=bot:echo 3", "b=bot:echo 2", "c=bot:echo 1")
    assert done.returncode == 0, done.stderr
    found = {(row["policy"], row["score"], row["scores"]) for row in rows()}
    assert found == {("a", 1, 3), ("b", 0.5, 2), ("c", 0, 1)}
    assert {json.dumps(row["actions"]) for row in rows()} == {json.dumps([STAND_INS])}


def test_an_error_makes_a_match_invalid_and_names_the_bot(referee):
    done = run("match", referee(HIGHEST), "good=bot:echo 1", "mute=bot:true")
    assert done.returncode == 3
    assert re.search(r"mute.*the referee reports an error", " ".join(done.stdout.split()))


def test_a_crash_of_the_referee_is_the_games_fault(referee):
    done = run("match", referee("sys.exit('no referee.jar')"), "bot:echo 1", "bot:echo 2")
    assert done.returncode == 3
    assert "exited with status 1. It printed 'no referee.jar'" in " ".join(done.stdout.split())


@pytest.mark.parametrize("side", ["random", "mine.py"])
def test_a_python_policy_is_refused_with_the_fix(referee, side):
    Path("mine.py").write_text("def act(observation):\n    return 1\n")
    done = run("match", referee(HIGHEST), side, "bot:echo 2")
    assert done.returncode in (2, 3)
    assert "bot:" in done.stdout.replace("bot:echo", "") + done.stderr.replace("bot:echo", "")
