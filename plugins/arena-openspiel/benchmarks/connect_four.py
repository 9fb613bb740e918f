"""Connect Four on one core, beside OpenSpiel's own loops and searches, in CPU time.

Usage: python connect_four.py [ROUNDS]
The contenders take turns in each round, and each ratio is the median over the rounds.
"""

import contextlib
import functools
import os
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import evaluate_bots, mcts
from open_spiel.python.bots import uniform_random

import arena

GAME = pyspiel.load_game("connect_four")
SEEDS = 100_000
SIMULATIONS = 1_000
OPENINGS = 8


def rate(count: Callable[[], int]) -> float:
    """Of whatever `count` does, a second of this process's CPU time."""
    started = time.process_time()
    return count() / (time.process_time() - started)


def arena_games() -> float:
    """The whole command, with start-up, the worker, the store and the verdict."""
    # The file gives one side another fingerprint, so that both games of each pair are played.
    sides = ["random", 'random(files=["other.txt"])']
    options = ["--game", "openspiel:connect_four", "--seeds", f"0:{SEEDS}", "--workers", "1"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "other.txt").touch()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-Pm", "arena", "match", *sides, *options, "--db", "arena.db"]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        with contextlib.closing(sqlite3.connect(f"{folder}/arena.db")) as store:
            [(stored,)] = store.execute("SELECT count(*) FROM games")
    if stored != 2 * SEEDS:
        raise SystemExit(f"Arena stored {stored:,} games, and not {2 * SEEDS:,}")
    return 2 * SEEDS / seconds


def python_games(games: int = 10_000) -> int:
    random = np.random.RandomState(0)
    bots = [uniform_random.UniformRandomBot(seat, random) for seat in (0, 1)]
    for _ in range(games):
        evaluate_bots.evaluate_bots(GAME.new_initial_state(), bots, random)
    return games


def native_games(games: int = 50_000) -> int:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    for seed in range(games):
        pyspiel.evaluate_bots(GAME.new_initial_state(), bots, seed)
    return games


def arena_search(policy: Any, views: list[Any]) -> int:
    budget = arena.Budget()
    policy.reset(arena.Seat(scoring="outcome"))
    for view in views:
        policy.act(view, budget)
    return budget.spent or 0


def peer_search(bot: Any, views: list[Any]) -> int:
    return sum(bot.mcts_search(view.state).explore_count for view in views)


def searches() -> dict[str, Callable[[], float]]:
    """From the same openings, with one rollout a simulation and with solving on."""
    game = arena.load("game", 'openspiel(game="connect_four", plies=4)')
    views = [game.start(seed).observe(0) for seed in range(OPENINGS)]
    random = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(1, random)
    python = mcts.MCTSBot(GAME, 2, SIMULATIONS, rollouts, random_state=random)
    rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
    native = pyspiel.MCTSBot(GAME, rollouts, 2, SIMULATIONS, 1000, True, 0, False)
    own = arena.load("policy", f"mcts(simulations={SIMULATIONS})")
    counts = {
        "Arena": functools.partial(arena_search, own, views * 8),
        "OpenSpiel's Python": functools.partial(peer_search, python, views),
        "OpenSpiel's C++": functools.partial(peer_search, native, views * 8),
    }
    return {name: functools.partial(rate, count) for name, count in counts.items()}


def compare(title: str, contenders: dict[str, Callable[[], float]], rounds: int) -> None:
    turns = [{name: measure() for name, measure in contenders.items()} for _ in range(rounds)]
    print(f"{title:28}{'a second':>10}{'Arena / it':>12}")
    for name in contenders:
        speed = statistics.median(turn[name] for turn in turns)
        ratio = statistics.median(turn["Arena"] / turn[name] for turn in turns)
        print(f"  {name:26}{speed:10,.0f}{ratio:12.2f}")


def main(rounds: str = "3") -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    games: dict[str, Callable[[], float]] = {
        "Arena": arena_games,
        "Python evaluate_bots": lambda: rate(python_games),
        "C++ evaluate_bots": lambda: rate(native_games),
    }
    compare("Random games", games, int(rounds))
    compare("MCTS simulations", searches(), int(rounds))


if __name__ == "__main__":
    main(*sys.argv[1:])
