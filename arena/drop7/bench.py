"""How fast the engine, a leaf and a search run here, in CPU time on one core."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import arena
from arena.drop7.game import drop7
from arena.drop7.lowlevel.leaf import as_leaf, leaf_values
from arena.drop7.lowlevel.workloads import random_games
from arena.drop7.position import Position

_FIRST_SEED = 0xA51D1000  # where drop7-bench's published baselines start
_REPEATS = 5


def _fastest(tasks: Sequence[Callable[[], object]]) -> float:
    """The sum of each task's best time over several rounds: a busy machine only ever adds time."""
    best = [math.inf] * len(tasks)
    for _ in range(_REPEATS):
        for index, task in enumerate(tasks):
            start = time.process_time()
            task()
            best[index] = min(best[index], time.process_time() - start)
    return sum(best)


def positions_met(policy: arena.Policy, games: int) -> list[Position]:
    """Every position of a policy's first games."""
    positions = []
    for seed in range(_FIRST_SEED, _FIRST_SEED + games):
        episode = drop7().start(seed)
        while episode.end is None:
            positions.append(episode.observe())
            episode.play(policy.act(positions[-1], arena.Budget()))
    return positions


def seconds_per_move(games: int = 20_000) -> float:
    moves, _ = random_games(games)
    return _fastest([partial(random_games, games)]) / moves


def seconds_per_leaf(evaluator: arena.Evaluator, positions: list[Position]) -> float:
    """Give it several times more positions than the 8,192 that a leaf's memo can hold."""
    return _fastest([partial(leaf_values, as_leaf(evaluator), positions)]) / len(positions)


def seconds_per_decision(policy: arena.Policy, games: int) -> float:
    """Over the policy's own games, in the order of play."""
    positions = positions_met(policy, games)
    return _fastest([partial(policy.act, at, arena.Budget()) for at in positions]) / len(positions)


def rates() -> dict[str, float]:
    """The rates of the engine and of the bundled fair leaf and searches."""
    positions = positions_met(arena.load("policy", "fair_d1"), 1000)
    return {
        "moves_per_second": 1 / seconds_per_move(),
        "leaves_per_second": 1 / seconds_per_leaf(arena.load("evaluator", "fair"), positions),
        "fair_d2_decisions_per_second": 1
        / seconds_per_decision(arena.load("policy", "fair_d2"), 16),
        "fair_d3_decisions_per_second": 1
        / seconds_per_decision(arena.load("policy", "fair_d3"), 2),
    }
