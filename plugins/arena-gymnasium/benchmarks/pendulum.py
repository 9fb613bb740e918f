"""Arena's cost on Pendulum beside the usual loops, in turns, with start-up apart.

Usage: python pendulum.py [ROUNDS]
It needs PyTorch and Stable-Baselines3. CPU is that of this process and of all its descendants.
"""

import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import psutil
import torch
from network import BATCH_SIZE, Network
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import arena

NAME, STEPS = "Pendulum-v1", 200
NETWORK = Path(__file__).with_name("network.py")
_FIRST_SEEDS = itertools.count(0, 2**16)  # new ones each time, so that no stored game is reused

Pair = tuple[float, float]  # Arena's cost, and that of the other way


def cpu_seconds() -> float:
    own, total = psutil.Process(), 0.0
    for process in (own, *own.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with that of its children that have ended
    return total


def cost(work: Callable[[], object], clock: Callable[[], float]) -> float:
    before = clock()
    work()
    return clock() - before


def in_arena(policy: object, episodes: int) -> None:
    first = next(_FIRST_SEEDS)
    seeds = range(first, first + episodes)
    result = arena.tournament(policy, game=f"gymnasium:{NAME}", seeds=seeds, workers=1)
    assert result.standings.policies[0].games == episodes


def plain_loop(episodes: int) -> None:
    env, network = gymnasium.make(NAME), Network()
    for seed in range(episodes):
        (observation, _), over, score = env.reset(seed=seed), False, 0.0
        while not over:
            observation, reward, terminated, truncated, _ = env.step(network.torque(observation))
            over, score = terminated or truncated, score + float(reward)


def vector_loop(episodes: int) -> None:
    envs, network = gymnasium.make_vec(NAME, BATCH_SIZE, "sync"), Network()
    for seed in range(0, episodes, BATCH_SIZE):
        (observations, _), scores = envs.reset(seed=seed), 0.0
        for _ in range(STEPS):
            observations, rewards, *_ = envs.step(network.torque(observations))
            scores += rewards


def a_step(policy: str, loop: Callable[[int], None], episodes: int) -> Pair:
    """Microseconds of CPU. A short run is taken from a long one, which cancels what is fixed."""

    def marginal(play: Callable[[int], None]) -> float:
        short = cost(lambda: play(BATCH_SIZE), cpu_seconds)
        long = cost(lambda: play(BATCH_SIZE + episodes), cpu_seconds)
        return (long - short) / (episodes * STEPS) * 1e6

    return marginal(lambda count: in_arena(f"{NETWORK}:{policy}", count)), marginal(loop)


def a_checkpoint(model: PPO, clock: Callable[[], float]) -> Pair:
    """Milliseconds for 8 episodes of a model that has just changed."""
    model.learn(64, reset_num_timesteps=False)
    env = Monitor(gymnasium.make(NAME))
    ours = cost(lambda: in_arena(model, 8), clock)
    return ours * 1e3, cost(lambda: evaluate_policy(model, env, 8), clock) * 1e3


def report(title: str, measure: Callable[[], Pair], rounds: int) -> None:
    with arena.warm_workers():
        measure()
        pairs = [measure() for _ in range(rounds)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratios = [one / other for one, other in pairs]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    print(
        f"{title:46}{ours:8.1f}{theirs:8.1f}{statistics.median(ratios):7.2f}  {spread}", flush=True
    )


def main(rounds: int) -> None:
    torch.set_num_threads(1)
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    model = PPO("MlpPolicy", NAME, n_steps=64, n_epochs=1, seed=0, device="cpu")
    measures: dict[str, Callable[[], Pair]] = {
        "Batched, SyncVectorEnv: CPU µs a step": lambda: a_step("Batched", vector_loop, 1024),
        "Unbatched, a plain loop: CPU µs a step": lambda: a_step("Single", plain_loop, 256),
        "8 episodes, evaluate_policy: CPU ms": lambda: a_checkpoint(model, cpu_seconds),
        "8 episodes, evaluate_policy: elapsed ms": lambda: a_checkpoint(model, time.perf_counter),
    }
    print(f"{f'median of {rounds}':46}{'Arena':>8}{'other':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARENA_DB"] = f"{folder}/arena.db"
        for title, measure in measures.items():
            report(title, measure, rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
