"""How well halving picks among 64 candidates, beside even shares of three times the games.

Real scores are resampled: each candidate is `fair_d2` with its mean moved, by 0.15 standard
deviations on average. The shortfall is the best true mean less that of the one that is picked.
"""

import tempfile
from pathlib import Path

import numpy as np

import arena
from arena.stats.bounds import Sample, spread
from arena.stats.halving import halving_rounds

CANDIDATES, EVEN_SEEDS, TRIALS, REAL_GAMES = 64, 256, 2_000, 2_000


def games_of(rounds: list[tuple[int, int]]) -> int:
    before = [0, *(seeds for _, seeds in rounds)]
    return sum(sides * (seeds - done) for (sides, seeds), done in zip(rounds, before, strict=False))


def halved(scores: Sample, rounds: list[tuple[int, int]]) -> int:
    order = np.arange(len(scores))
    for sides, seeds in rounds:
        left = order[:sides]
        order = left[np.argsort(-scores[left, :seeds].mean(axis=1))]
    return int(order[0])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "a.db")
        arena.tournament("fair_d2", cohort=f"tune:{REAL_GAMES}", db=db)
        real = np.array([row["score"] for row in arena.export(db=db)], float)
    real, even = real / real.std(), CANDIDATES * EVEN_SEEDS
    schedules = (halving_rounds(CANDIDATES, seeds) for seeds in range(EVEN_SEEDS, even))
    rounds = [each for each in schedules if 3 * games_of(each) <= even][-1]
    generator, shortfalls = np.random.default_rng(0), []
    for _ in range(TRIALS):
        means = generator.normal(0, 0.15, CANDIDATES)
        scores = means[:, None] + generator.choice(real, (CANDIDATES, rounds[-1][1]))
        picks = [int(scores[:, :EVEN_SEEDS].mean(axis=1).argmax()), halved(scores, rounds)]
        shortfalls.append(means.max() - means[picks])
    ways = {"even shares": even, "halving": games_of(rounds)}
    for (name, games), sample in zip(ways.items(), np.array(shortfalls).T, strict=True):
        error = 1.96 * spread(sample) / TRIALS**0.5
        print(
            f"{name}, {games:,} games: a shortfall of {sample.mean():.4f} ± {error:.4f} deviations"
        )


if __name__ == "__main__":
    main()
