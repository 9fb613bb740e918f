"""How often two equal methods pass a gate, with few training runs. Usage: groups.py [TRIALS]"""

import sys
from collections.abc import Callable

import numpy as np

from arena.stats import groups
from arena.stats.resampling import Array, margin

SEEDS = 32
Draw = Callable[[np.random.Generator, int], Array]
# How a method's runs vary: each has a standard deviation of about 1, as an episode does.
RUNS: dict[str, Draw] = {
    "normal": lambda generator, size: generator.normal(size=size),
    "skewed": lambda generator, size: -generator.exponential(size=size),
    "a fifth fail": lambda generator, size: (
        -2.4 * (generator.random(size) < 0.2) + generator.normal(0, 0.3, size)
    ),
}


def trial(generator: np.random.Generator, draw: Draw, runs: int, games: int) -> groups.GroupScores:
    """Members share their seeds, and a seed may suit one method more than the other."""
    results = []
    for game in range(games):
        shared, scale = generator.normal(size=SEEDS), 1 + game / 2
        sides = [
            draw(generator, runs)[:, None, None]
            + generator.normal(0, 0.5, SEEDS)
            + generator.normal(size=(runs, 1, SEEDS))
            for _ in range(2)
        ]
        results.append([game + scale * (shared + each) for each in sides])
    return groups.GroupScores(results)


def passes(scores: groups.GroupScores, aggregate: Callable[[Array], Array]) -> bool:
    def difference(change: groups.Change) -> Array:
        return aggregate(scores.table(0, change)) - aggregate(scores.table(1, change))

    shares = groups.shares_of(difference, scores.draws())
    return bool(difference(None) + margin(list(shares.values()), 0.05) > 0)


def main(trials: str = "2000") -> None:
    generator = np.random.default_rng(0)
    print(f"False passes in {int(trials):,} trials a cell, by the mean / by the interquartile mean")
    for name, draw in RUNS.items():
        for games in (1, 3):
            cells = []
            for runs in (3, 5, 10):
                samples = (trial(generator, draw, runs, games) for _ in range(int(trials)))
                rates = np.mean(
                    [[passes(it, by) for by in (groups.mean, groups.iqm)] for it in samples], axis=0
                )
                cells.append(f"{runs} runs {rates[0]:.1%} / {rates[1]:.1%}")
            print(f"{name}, {games} games: {';  '.join(cells)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
