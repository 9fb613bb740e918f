"""NNUE training at the champion's size, in moves a second of wall time, beside another install.

    python benchmarks/drop7_nnue_training.py PYTHON [GAMES]

PYTHON is the interpreter of the other install. The trainers take turns,
each from nothing and with the same recipe. The times are their own, without starting and saving.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

RECIPE = ["--head", "deep", "--width", "256", "--rate", "0.002"]
ROUNDS = 3


def trained(python: str, games: str, *options: str) -> Any:
    words = [python, "-Pm", "arena", "drop7", "train", "nnue", "-o", "weights", "--json", *RECIPE]
    words += ["--games", games, "--anneal-games", games, *options]
    with tempfile.TemporaryDirectory() as folder:
        return json.loads(subprocess.check_output(words, cwd=folder))


def rate(run: Any, clock: str = "seconds") -> float:
    return float(run["moves"] / run[clock])


def main() -> None:
    if not sys.argv[1:]:
        raise SystemExit(__doc__)
    other = str(Path(sys.argv[1]).absolute())
    games = sys.argv[2] if sys.argv[2:] else "30000"
    trainers = {
        "the other": (other,),
        "one thread": (sys.executable, "--workers", "1"),
        "every core": (sys.executable,),
    }
    runs: dict[str, list[Any]] = {name: [] for name in trainers}
    for _ in range(ROUNDS):
        for name, (python, *options) in trainers.items():
            runs[name].append(trained(python, games, *options))
    best = {name: max(each, key=rate) for name, each in runs.items()}
    print(f"{'':12}{'moves a second':>16}{'ratio':>8}{'a CPU second':>14}{'last mean score':>17}")
    for name, run in best.items():
        print(
            f"{name:12}{rate(run):16,.0f}{rate(run) / rate(best['the other']):8.2f}"
            f"{rate(run, 'cpu_seconds'):14,.0f}{run['curve'][-1]['mean_score']:17,.0f}"
        )


if __name__ == "__main__":
    main()
