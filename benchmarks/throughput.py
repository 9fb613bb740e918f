"""Whole commands: start-up, games stored a second, memory, and scaling with games and workers."""

import subprocess
import tempfile
import timeit
from pathlib import Path

from harness import ARENA, measure


def main(folder: Path) -> None:
    def show_help() -> None:
        subprocess.run([*ARENA, "--help"], stdout=subprocess.DEVNULL, check=True)

    print(f"arena --help: {min(timeit.repeat(show_help, number=1, repeat=5)):.2f} s")
    sizes = {
        seeds: measure(
            "match", "random", "centre", "--seeds", f"0:{seeds}", "--db", folder / f"{seeds}.db"
        )
        for seeds in (100_000, 1_000_000)
    }
    for seeds, run in sizes.items():
        on_disk = (folder / f"{seeds}.db").stat().st_size / (2 * seeds)
        print(
            f"{2 * seeds:,} games: {run.seconds:.1f} s, {2 * seeds / run.seconds:,.0f} a second, "
            f"{run.peak_mb:.0f} MB at the peak, {on_disk:.0f} bytes a game"
        )
    print(
        f"ten times the games: {sizes[1_000_000].seconds / sizes[100_000].seconds:.1f} times as"
        " long"
    )
    one, two = (
        measure(
            "match",
            "fair_d3",
            "fair_d2",
            "--seeds",
            "0:160",
            "--workers",
            n,
            "--db",
            folder / f"{n}.db",
        ).seconds
        for n in (1, 2)
    )
    print(f"fair_d3: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
