"""Whole runs, through the command line."""

import json
import os
import re
import shutil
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


def seat_scores():
    return {(seat["policy"], seat["score"]) for row in rows() for seat in row["seats"]}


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
    assert re.search(r"mute.*was at fault, by the referee", " ".join(done.stdout.split()))


def test_a_crash_of_the_referee_is_the_games_fault(referee):
    done = run("match", referee("sys.exit('no referee.jar')"), "bot:echo 1", "bot:echo 2")
    assert done.returncode == 3
    assert "Traceback" not in done.stdout + done.stderr
    assert "exited with status 1. It printed 'no referee.jar'" in " ".join(done.stdout.split())


@pytest.mark.parametrize("side", ["random", "mine.py"])
def test_a_python_policy_is_refused_with_the_fix(referee, side):
    Path("mine.py").write_text("def act(observation):\n    return 1\n")
    done = run("match", referee(HIGHEST), side, "bot:echo 2")
    assert done.returncode == 2
    assert "bot:'python3 bot.py'" in done.stderr


def test_under_forfeit_every_bot_with_an_error_loses(referee):
    bots = ("good=bot:echo 1", "mute=bot:true", "broken=bot:false")
    done = run("tournament", referee(HIGHEST), *bots, "--on-fault", "forfeit")
    assert done.returncode == 0, done.stdout + done.stderr
    assert seat_scores() == {("good", 1), ("mute", 0), ("broken", 0)}


@pytest.mark.slow
def test_a_bot_can_be_checked_and_frozen(referee):
    game = referee(HIGHEST)
    Path("mine.sh").write_text("echo 1")
    for words in (
        ("check", game),
        ("check", "bot:sh mine.sh", "--game", game),
        ("freeze", "old", "bot:sh mine.sh"),
    ):
        done = arena(*words)
        assert done.returncode == 0, done.stdout + done.stderr
    Path("mine.sh").write_text("echo 2")
    run("match", game, "new=bot:sh mine.sh", "old")
    assert seat_scores() == {("new", 1), ("old", 0)}


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [False, True])
def test_a_folder_of_bots_plays_and_only_a_changed_one_plays_again(referee, tmp_path, sandbox):
    if sandbox and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    game = referee(
        f"open('games', 'a').write('.')\n{HIGHEST}", parameters="points=true, score_range=[0, 9]"
    )
    Path("bots").mkdir()
    Path("secret").write_text("9")
    Path("bots/two.py").write_text("def act():\n    print(2)\n\nact()\n")
    Path("bots/crash.py").write_text("1 / 0\n")
    Path("bots/reader").write_text(f"#!/bin/sh\ncat {tmp_path}/secret || echo 1\n")
    Path("bots/reader").chmod(0o755)
    Path("contest.toml").write_text(
        f'game = {json.dumps(game)}\ncohort = "probe:2"\non_fault = "forfeit"\nfolder = "bots"\n'
        f"sandbox = {json.dumps(sandbox)}\n"
    )

    def games_played():
        Path("games").write_text("")
        done = arena("tournament", "--roster", "contest.toml", "--workers", "1")
        assert done.returncode == 0, done.stdout + done.stderr
        return len(Path("games").read_text())

    assert games_played() == 12
    assert seat_scores() == {("two", 2), ("crash", 0), ("reader", 1 if sandbox else 9)}
    Path("bots/crash.py").write_text("print(3)\n")
    assert games_played() == 8
    assert ("crash", 3) in seat_scores()


def test_bots_with_no_game_are_told_to_give_one():
    assert "play referee. Give it with --game" in arena("match", "bot:true", "bot:false").stderr
