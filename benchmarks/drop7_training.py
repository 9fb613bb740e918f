"""N-tuple training speed on one core, in moves a second of CPU time.

    python benchmarks/drop7_training.py [GAMES]

Each layout trains from nothing by its default recipe, with all its tables in use from the start.
"""

import resource
import sys
import time

from builtin_policies.learned.ntuple import Recipe, Trainee
from builtin_policies.learned.training import FIRST_SEED

UPSTREAM = 61_000  # keshavsaharia/drop7-bench: the line layout, for each of its threads
TARGETS = {
    Recipe("original", "monte-carlo", "moves", 0.005, 0, 0): 150_000,
    Recipe("lines", "td", "score", 1.0, 0, 0): 100_000,
}


def moves_per_second(recipe: Recipe, games: int) -> float:
    trainee = Trainee(recipe)
    started = time.process_time()
    moves = sum(trainee.play(number, FIRST_SEED + number)[0] for number in range(games))
    return moves / (time.process_time() - started)


def main() -> None:
    games = int(sys.argv[1]) if sys.argv[1:] else 20_000
    for recipe, target in TARGETS.items():
        rate = moves_per_second(recipe, games)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{recipe.layout:10}{rate:10,.0f} moves a second{rate / target:7.2f} × target"
            f"{rate / UPSTREAM:7.2f} × upstream{peak:8,.0f} MB so far",
            flush=True,
        )


if __name__ == "__main__":
    main()
