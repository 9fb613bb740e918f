"""The HTML export of 20 policies, at 10,000 games each and at ten times that."""

import argparse
import tempfile
from pathlib import Path

from harness import measure

# Real policies, chosen to be quick to play.
POLICIES = ["random", "centre", "lowest"] + [
    f"expectimax(depth=1, samples=1, leaf=fair(roughness={-20 * n}))" for n in range(17)
]


def main(folder: Path) -> None:
    seconds = []
    for games in (10_000, 100_000):
        store, page = folder / f"{games}.db", folder / f"{games}.html"
        measure("tournament", *POLICIES, "--seeds", f"0:{games}", "--db", store)
        run = measure("leaderboard", "-o", page, "--db", store)
        seconds.append(run.seconds)
        size = page.stat().st_size / 1e6
        print(
            f"20 × {games:,} games: {run.seconds:.1f} s, {run.peak_mb:.0f} MB of memory, a page of"
            f" {size:.2f} MB"
        )
    print(f"ten times the games: {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().keep or Path(scratch))
