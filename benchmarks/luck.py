"""What luck adjustment does to the spread of Drop7 scores, to their mean, and to a verdict's cost.

python benchmarks/luck.py [GAMES]
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

import arena

POLICIES = ("fair_d2", "afterstate(depth=1)")
MODELS = {"bundled": None, "bad": "scaled(leaf=fair, by=-3)"}  # it prefers the worst boards
FRESH = 0x4D80_0000  # probe seeds that nothing was trained or fitted on
PAIR, EFFECT, PILOT = ("fair_d2(samples=7)", "fair_d2"), "5%", 500


def scores_and_luck(policy: str, model: str | None, seeds: str, db: Path) -> NDArray[np.float64]:
    run = arena.tournament(
        policy, seeds=seeds, luck=True, luck_model=model, luck_fit=False, db=db
    ).run
    rows = arena.export(run, db=db)
    return np.array([[row["score"], row["score"] - row["adjusted_score"]] for row in rows]).T


def check(games: int, folder: Path) -> None:
    for index, policy in enumerate(POLICIES):
        for name, model in MODELS.items():
            db = folder / f"{index}.db"
            scores, luck = scores_and_luck(policy, model, f"{FRESH}:{games}", db)
            margin = stats.t.ppf(0.975, games - 1) * stats.sem(luck)
            adjusted = scores - luck
            print(
                f"{policy:20}{name:8} mean {scores.mean():8,.0f}  sd {scores.std():8,.0f} raw,"
                f"{adjusted.std():8,.0f} adjusted  variance × {adjusted.var() / scores.var():.3f}"
                f"  mean luck {luck.mean():+7,.0f} ± {margin:,.0f}",
                flush=True,
            )


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # ours and our finished workers'


def cost_of_a_verdict(folder: Path) -> None:
    """Each match is sized by `arena plan`, and is then played in a store of its own."""
    for luck in (False, True):
        pilot = arena.match(*PAIR, cohort=f"tune:{PILOT}", luck=luck, db=folder / "pilot.db")
        pairs = arena.plan(pilot.run, effect=EFFECT, db=folder / "pilot.db").pairs
        started = cpu_seconds()
        result = arena.match(*PAIR, cohort=f"probe:{pairs}", luck=luck, db=folder / f"{luck}.db")
        delta = result.adjusted_delta or result.delta
        print(
            f"{' against '.join(PAIR)}, luck {luck}: {pairs:,} pairs to see "
            f"{EFFECT}, {cpu_seconds() - started:.1f} CPU seconds, {result.verdict} "
            f"({delta.lower:+,.0f} to {delta.upper:+,.0f})",
            flush=True,
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        check(int(sys.argv[1]) if sys.argv[1:] else 10_000, Path(folder))
        cost_of_a_verdict(Path(folder))


if __name__ == "__main__":
    main()
