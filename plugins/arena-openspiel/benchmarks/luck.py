"""What --luck does in OpenSpiel's games: to the variance, to false passes, and to a verdict's cost.

python plugins/arena-openspiel/benchmarks/luck.py [variance] [false] [verdict]
"""

import contextlib
import itertools
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyspiel

import arena

PLAYERS = """
import json

class Stating:
    def __init__(self, table):
        self.table = {state: dict(row) for state, row in json.load(open(table)).items()}

    def probabilities(self, view):
        return self.table[view.information_state_string]

class Silent:
    def __init__(self, table):
        self.table = json.load(open(table))

    def reset(self, seat):
        self.random = seat.random

    def act(self, view, budget):
        self.random.random()  # so that it does not draw as Arena does for the other
        return self.random.choices(*zip(*self.table[view.information_state_string]))[0]

def caller(view):
    return view.legal[-1] if len(view.information_state_string) % 2 else 1

def holds(view, at):
    return view.legal[-(int(view.observation_string.split()[5]) >= at)]

def first(view):
    return view.legal[0]
"""
TRIALS, PAIRS = 2_000, 128


def solved(game: str, iterations: int, kind: str = "Stating") -> str:
    """CFR+'s average policy, from a file, as a user would keep it."""
    if not (file := Path(f"{game}-{iterations}.json")).exists():
        solver = pyspiel.CFRPlusSolver(pyspiel.load_game(game))
        for _ in range(iterations):
            solver.evaluate_and_update_policy()
        file.write_text(json.dumps(solver.tabular_average_policy().policy_table()))
    return player(kind, table=str(file))


def player(name: str, **args: object) -> str:
    return f'python(target="players.py:{name}", args={json.dumps(args)})'


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # ours and our finished workers'


def timed_match(*sides: str, **options: Any) -> tuple[Any, float]:
    """In a store of its own."""
    with tempfile.TemporaryDirectory() as folder:
        started = cpu_seconds()
        result = arena.match(*sides, db=Path(folder, "arena.db"), **options)
        return result, cpu_seconds() - started


def variance() -> None:
    leduc, three = "leduc_poker", "kuhn_poker(players=3)"
    best, twenty = solved(leduc, 300), player("holds", at=20)
    cases: list[tuple[str, str, int, str, str]] = [
        ("CFR+ 300 and 30", leduc, 20_000, best, solved(leduc, 30)),
        ("CFR+ 300 and random", leduc, 20_000, best, "random"),
        ("CFR+ 300 and a silent caller", leduc, 20_000, best, player("caller")),
        ("The same, both silent", leduc, 20_000, solved(leduc, 300, "Silent"), player("caller")),
        ("CFR+ 100 and 10", three, 5_000, solved(three, 100), solved(three, 10)),
        ("CFR+ 100 and random", three, 5_000, solved(three, 100), "random"),
        ("Hold at 20 and 10", "pig(winscore=50)", 1000, twenty, player("holds", at=10)),
        ("Hold at 20 and random", "pig(winscore=50)", 1000, twenty, "random"),
        ("First move and random", "backgammon", 300, player("first"), "random"),
    ]
    for title, game, seeds, *sides in cases:
        options: dict[str, Any] = {"game": f"openspiel:{game}", "seeds": range(seeds)}
        result, _ = timed_match(*sides, luck=True, **options)
        left = (result.adjusted_delta.sd / result.delta.sd) ** 2
        print(
            f"{game}, {title}: {seeds:,} seeds, variance left {left:.2g}, difference"
            f" {result.delta.mean:+.3f} raw and {result.adjusted_delta.mean:+.3f} adjusted,"
            f" {result.candidate.luck_ms_per_move:.2g} ms a move",
            flush=True,
        )


def false() -> None:
    """Whole matches on seeds of their own. The sides play alike, but only one says how."""
    sides = solved("kuhn_poker", 20), solved("kuhn_poker", 20, "Silent")
    gates = [f"lower(delta.adjusted_score{it}) > 0" for it in ("", ", method=student")]
    passes = dict.fromkeys(gates, 0)
    with arena.warm_workers(1):
        for trial in range(TRIALS):
            seeds = range(trial * PAIRS, (trial + 1) * PAIRS)
            result = arena.match(
                *sides, game="openspiel:kuhn_poker", seeds=seeds, luck=True, gates=gates
            )
            for gate, each in zip(gates, result.gates, strict=True):
                passes[gate] += each.verdict == "pass"
    for gate, count in passes.items():
        print(f"{gate} passed {count / TRIALS:.1%} of {TRIALS:,} matches of {PAIRS} pairs")


def verdict() -> None:
    """Sequential tests of no gain against the true one, on five sets of seeds."""
    sides, game = [solved("leduc_poker", it) for it in (300, 30)], "openspiel:leduc_poker"
    exact = arena.match(*sides, game=game, luck=True).adjusted_delta
    assert exact and exact.mean
    print(f"The difference is {exact.mean:.4f}")
    totals = {False: [0.0, 0.0], True: [0.0, 0.0]}
    for start, luck in itertools.product(range(0, 500_000, 100_000), totals):
        options: dict[str, Any] = {"seeds": range(start, start + 100_000), "sprt": (0, exact.mean)}
        result, seconds = timed_match(*sides, game=game, luck=luck, **options)
        print(f"Luck {luck}: {result.verdict} in {result.pairs:,} pairs, {seconds:.1f} CPU seconds")
        totals[luck] = [totals[luck][0] + result.pairs, totals[luck][1] + seconds]
    games, time = (with_ / without for without, with_ in zip(*totals.values(), strict=True))
    print(f"With luck: {games:.3f} of the games, and {time:.2f} of the CPU time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ.pop("ARENA_DB", None)
        Path("players.py").write_text(PLAYERS)
        for part in (variance, false, verdict):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
