"""What an NNUE leaf costs, its incremental update included, in CPU time on one core.

    python benchmarks/nnue_speed.py

The leaves are those that searches meet, in their order: all of an `afterstate(depth=2)` game's in
batches, and an `expectimax(depth=2)` game's one at a time. Weights do not affect the time.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.drop7.bench import positions_met
from arena.drop7.lowlevel.workloads import Boards
from builtin_policies.learned.bundled import BUNDLED_NNUE
from builtin_policies.learned.native.neural import Nnue
from builtin_policies.learned.nnue.inference import Route, aligned, logits_from, routes
from builtin_policies.learned.nnue.network import load
from builtin_policies.learned.nnue.tensors import Head, forms_of
from builtin_policies.plugin import afterstate, expectimax

TARGET_NS = 250  # for the linear head
NETWORKS: list[tuple[Head, int]] = [("linear", 64), ("linear", 128), ("deep", 128), ("deep", 256)]
GAMES, ROUNDS = 6, 7


def leaves_met(search: Callable[..., Any]) -> Boards:
    leaf = load(BUNDLED_NNUE, "points")
    logits, boards = leaf.logits, np.frombuffer(leaf.boards(), np.uint64).reshape(-1, 4)
    met = []

    def noting(count: int) -> bytes:
        met.append(boards[:count].copy())
        return logits(count)

    leaf.logits = noting
    positions_met(search(depth=2, leaf=leaf), GAMES)
    return Boards(np.concatenate(met).ravel())


def leaf_of(head: Head, width: int, route: Route) -> Nnue:
    random = np.random.default_rng(0)
    forms = forms_of(head, width)
    play = {
        name: form.quantised(random.normal(0, 0.05, form.shape)) for name, form in forms.items()
    }
    leaf = Nnue(1.0, ())
    leaf.logits = logits_from(play | {"table": aligned(play["table"])}, leaf.boards(), route)
    return leaf


def nanoseconds(workload: Callable[[Nnue], float], leaf: Nnue, count: int) -> float:
    """The best of several rounds: a busy machine only ever adds time."""
    times = []
    for _ in range(ROUNDS):
        started = time.process_time()
        workload(leaf)
        times.append(time.process_time() - started)
    return 1e9 * min(times) / count


def main() -> None:
    batched, single = leaves_met(afterstate), leaves_met(expectimax)
    print(f"{batched.count:,} leaves in batches, and {single.count:,} singly")
    for route in routes()[:-1]:
        for head, width in NETWORKS:
            leaf = leaf_of(head, width, route)
            times = (
                nanoseconds(batched.value_in_batches, leaf, batched.count),
                nanoseconds(single.value_singly, leaf, single.count),
            )
            cells = [f"{ns:7,.0f} ns{ns / TARGET_NS:6.2f} × target" for ns in times]
            print(f"{route:9}{head:7}{width:4}  batches{cells[0]}  singly{cells[1]}", flush=True)


if __name__ == "__main__":
    main()
