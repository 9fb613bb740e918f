"""The leaderboard of 1,000 matches against one baseline. To play them takes some minutes."""

import argparse
import tempfile
from pathlib import Path

from harness import measure

import arena

RUNS, SEEDS = 1_000, range(32)


def play_matches(store: Path) -> None:
    with arena.warm_workers(1):
        for number in range(len(arena.runs(db=store).runs), RUNS):
            candidate = f"expectimax(depth=1, samples=1, leaf=fair(roughness={-number}))"
            arena.match(candidate, "lowest", seeds=SEEDS, db=store)


def main(folder: Path) -> None:
    store, page = folder / "runs.db", folder / "runs.html"
    play_matches(store)
    text = measure("leaderboard", "--db", store)
    html = measure("leaderboard", "-o", page, "--db", store)
    size = page.stat().st_size / 1e6
    print(f"{RUNS:,} runs: text {text.seconds:.1f} s; HTML {html.seconds:.1f} s, {size:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the store")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().keep or Path(scratch))
