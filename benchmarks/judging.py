"""The time to judge a million stored pairs and to rank 200 sides, beside another install of Arena.

Usage: python judging.py PYTHON
"""

import sys
import tempfile
from pathlib import Path

from harness import watched

MATCH = ("match", "random", "centre", "--seeds", "0:1000000")
SIDES = [f"expectimax(depth=1, samples=1, leaf=fair(roughness={-2 * n}))" for n in range(200)]


def figures(python: str) -> dict[str, float]:
    """Another gate makes another run, which reuses every game and so only judges."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, _, megabytes, _ = watched(folder, *MATCH, python=python)
        judging = watched(folder, *MATCH, "--gate", "lower(delta.score) > 1", python=python)[0]
        watched(folder, "tournament", *SIDES, "--db", "sides.db", python=python)
        ranking = watched(folder, "leaderboard", "--db", "sides.db", python=python)[0]
    return {
        "playing 2 million games, s": seconds,
        "their peak memory, MB": megabytes,
        "judging a million pairs, s": judging,
        "ranking 200 sides, s": ranking,
    }


def main(other: str) -> None:
    here, there = figures(sys.executable), figures(other)
    print(f"{'':28}{'here':>10}{'other':>10}{'ratio':>8}")
    for name in here:
        print(f"{name:28}{here[name]:10,.1f}{there[name]:10,.1f}{here[name] / there[name]:8.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
