"""The time of a match that is nearly all start-up, here and in another install, in turns.

Usage: python startup.py PYTHON [ROUNDS]
PYTHON is the interpreter of the other install. Each plugin adds time, so give both the same.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def short_match(python: str) -> dict[str, float]:
    """In a new store. The CPU time includes the workers'."""
    command = [python, "-Pm", "arena", "match", "lowest", "centre"]
    with tempfile.TemporaryDirectory() as folder:
        started, cpu = time.perf_counter(), children_cpu()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return {"wall seconds": time.perf_counter() - started, "CPU seconds": children_cpu() - cpu}


def main(other: str, rounds: str = "15") -> None:
    pythons = (sys.executable, other)
    # The first turn only fills the caches.
    turns = [[short_match(it) for it in pythons] for _ in range(1 + int(rounds))][1:]
    print(f"{'median':14}{'here':>8}{'other':>8}{'ratio':>8}  ratios of single turns")
    for name in turns[0][0]:
        here, there = (statistics.median(turn[side][name] for turn in turns) for side in (0, 1))
        ratios = [ours[name] / theirs[name] for ours, theirs in turns]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{name:14}{here:8.3f}{there:8.3f}{here / there:8.3f}  {spread}")


if __name__ == "__main__":
    main(*sys.argv[1:])
