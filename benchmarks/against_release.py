"""This checkout beside another install of Arena, in turns: speed, store size and chess CPU.

Usage: python against_release.py PYTHON [ENGINE [ROUNDS]]
PYTHON is the interpreter of the other install, which needs arena-chess too.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import watched

import arena

SEEDS = 200_000
CHESS_PAIRS = 1_000


def drop7(python: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-Pm", "arena", "match", "random", "centre", "--seeds", f"0:{SEEDS}"]
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        seconds = time.perf_counter() - started
        size = Path(folder, "arena.db").stat().st_size
    return {"Drop7 games a second": 2 * SEEDS / seconds, "bytes a stored game": size / (2 * SEEDS)}


def chess(python: str, engine: str) -> dict[str, float]:
    """Start-up is counted, and the engines are not."""
    sides = [f'uci(command="{engine}", options={{"Use NNUE": {it}}})' for it in ("true", "false")]
    words = ["match", *sides, "--work", "200", "--seeds", f"0:{CHESS_PAIRS}"]
    with tempfile.TemporaryDirectory() as folder:
        cpu = watched(Path(folder), *words, python=python, program=Path(engine).name)[3]
        moves = sum(row["moves"] for row in arena.export(db=Path(folder, "arena.db")))
    return {"chess CPU a move, µs": 1e6 * cpu / moves}


def main(other: str, engine: str = "stockfish", rounds: str = "3") -> None:
    pythons = (sys.executable, other)
    turns = [[drop7(it) | chess(it, engine) for it in pythons] for _ in range(int(rounds))]
    print(f"{'median':24}{'here':>10}{'other':>10}{'ratio':>8}")
    for name in turns[0][0]:
        here, there = (statistics.median(turn[side][name] for turn in turns) for side in (0, 1))
        print(f"{name:24}{here:10,.1f}{there:10,.1f}{here / there:8.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
