"""Users' own Python files: a long match beside OpenSpiel's loop, and round robins of entries.

Usage: python python_bots.py match [SEEDS]
       python python_bots.py round-robin ENTRIES [PYTHON]
PYTHON is the interpreter of another install, which needs arena-openspiel too.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import VERDICT_STATUSES

BOT = "import random\n\ndef act(view):\n    return random.choice(view.legal)\n# entry {}\n"
RULES = 'game = "openspiel:connect_four"\nfolder = "bots"\non_fault = "forfeit"\nsandbox = {}\n'
PLACES = {"false": "outside the sandbox", "true": "in the sandbox"}
LOOP = """
import sys
import numpy as np, pyspiel
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from open_spiel.python.bots.uniform_random import UniformRandomBot

game, random = pyspiel.load_game("connect_four"), np.random.RandomState(0)
bots = [UniformRandomBot(seat, random) for seat in (0, 1)]
for _ in range(int(sys.argv[1])):
    evaluate_bots(game.new_initial_state(), bots, random)
"""
ROUNDS = 3


def seconds_of(command: list[str], folder: str | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in VERDICT_STATUSES:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


def contest(python: str, entries: int, sandbox: str, *words: str) -> float:
    """The whole command, on a new store, once the entries have lain for a moment."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bots").mkdir()
        for number in range(entries):
            Path(folder, "bots", f"e{number}.py").write_text(BOT.format(number))
        Path(folder, "r.toml").write_text(RULES.format(sandbox))
        time.sleep(2)
        return seconds_of([python, "-Pm", "arena", *words, "--roster", "r.toml"], folder)


def match(seeds: str = "20000") -> None:
    words, games = ("match", "e0", "e1", "--seeds", f"0:{seeds}"), 2 * int(seeds)
    turns = [
        {"loop": seconds_of([sys.executable, "-c", LOOP, str(games)])}
        | {it: contest(sys.executable, 2, it, *words) for it in PLACES}
        for _ in range(ROUNDS)
    ]
    print(
        f"{games:,} games of evaluate_bots: {statistics.median(it['loop'] for it in turns):.1f} s"
    )
    for sandbox, place in PLACES.items():
        ratios = sorted(turn[sandbox] / turn["loop"] for turn in turns)
        print(f"Arena {place}: {', '.join(f'{each:.2f}' for each in ratios)} times that")


def round_robin(entries: str, other: str | None = None) -> None:
    count, words = int(entries), ("tournament", "--cohort", "probe:1")
    for sandbox, place in PLACES.items():
        here = contest(sys.executable, count, sandbox, *words)
        each = 1e3 * here / (count * (count - 1))
        text = f"{count} entries {place}: {here:.1f} s, {each:.1f} ms a game"
        if other:
            there = contest(other, count, sandbox, *words)
            text += f"; the other install {there:.1f} s; ratio {here / there:.3f}"
        print(text)


if __name__ == "__main__":
    if sys.argv[1] == "match":
        match(*sys.argv[2:])
    else:
        round_robin(*sys.argv[2:])
