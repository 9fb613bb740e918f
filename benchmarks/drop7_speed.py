"""Drop7's speed on one core, against the C++ and the Rust of keshavsaharia/drop7-bench.

    python benchmarks/drop7_speed.py [YARDSTICK]

YARDSTICK is a script that prints, as JSON, the milliseconds that the C++ would take on this CPU,
and under keys that begin with `rust_` the Rust. Without one there are times but no ratios.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from arena.drop7 import Batch, Position
from arena.drop7.bench import (
    positions_met,
    seconds_per_decision,
    seconds_per_leaf,
    seconds_per_move,
)
from builtin_policies.plugin import expectimax, fair

BESIDE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "yardstick.py"
WORKLOADS: dict[str, Callable[[], float]] = {
    "engine_move": seconds_per_move,
    "fair_d2": lambda: seconds_per_decision(expectimax(2, 5, fair()), games=32),
    "fair_d3": lambda: seconds_per_decision(expectimax(3, 5, fair()), games=8),
    "fair_d3_samples_7": lambda: seconds_per_decision(expectimax(3, 7, fair()), games=2),
}


class Single:
    """Does nothing, so that all of its time is overhead."""

    def value(self, position: Position) -> float:
        return 0.0


class Batched:
    def values(self, positions: Batch) -> Any:
        return np.zeros(len(positions))


def reference_ms(yardstick: Path | None) -> dict[str, float]:
    if yardstick is None:
        return {}
    return dict(json.loads(subprocess.check_output([sys.executable, yardstick])))


def compare(name: str, yardstick: Path | None) -> str:
    before = reference_ms(yardstick)
    ms = WORKLOADS[name]() * 1000
    after = reference_ms(yardstick)
    line = f"{name:20}{ms * 1000:12,.3f} µs"
    for peer, key in (("C++", name), ("Rust", f"rust_{name}")):
        if key in before:
            # The faster of two readings, so that a busy moment cannot flatter us.
            reference = min(before[key], after[key])
            line += f"   {peer} (estimated) {reference * 1000:12,.3f} µs {reference / ms:6.1f}×"
    return line


def main() -> None:
    yardstick = BESIDE_CHECKOUT if BESIDE_CHECKOUT.is_file() else None
    if sys.argv[1:]:
        yardstick = Path(sys.argv[1])
    for name in WORKLOADS:
        print(compare(name, yardstick), flush=True)
    positions = list(dict.fromkeys(positions_met(expectimax(1, 5, fair()), games=1000)))
    leaves: dict[str, Any] = {
        "fair leaf": fair(),
        "empty value": Single(),
        "empty values": Batched(),
    }
    for name, evaluator in leaves.items():
        print(f"{name:20}{seconds_per_leaf(evaluator, positions) * 1e6:12,.3f} µs a distinct leaf")


if __name__ == "__main__":
    main()
