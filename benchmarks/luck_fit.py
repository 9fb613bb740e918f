"""What `--luck` leaves of a policy's variance, unfitted and fitted; and whether it is unbiased.

python benchmarks/luck_fit.py [GAMES [POLICY...]]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import arena
from arena.stats.bounds import Sample, spread, student_bound
from arena.stats.luck_fit import fitted

POLICIES = ("lowest", "fair_d1", "fair_d2", "afterstate(depth=1)")
FIRST_SEED = 0x6D700000  # which nothing was trained or fitted on
TRIALS, PAIRS = 4_000, 64


def scores(policy: str, games: int, db: Path, fit: bool) -> Sample:
    """A row of raw scores, and a row of adjusted ones."""
    arena.tournament(policy, seeds=f"{FIRST_SEED}:{games}", luck=True, luck_fit=fit, db=db)
    return np.array([(row["score"], row["adjusted_score"]) for row in arena.export(db=db)]).T


def false_passes(raw: Sample, luck: Sample) -> float:
    """Both sides are drawn from the same games, whose luck is centred as it is in the long run."""
    generator, centred = np.random.default_rng(0), luck - luck.mean()
    draws = generator.integers(len(raw), size=(TRIALS, 2, PAIRS))
    sides = ([fitted(raw[each], centred[each]) for each in pair] for pair in draws)
    return float(np.mean([student_bound(one - other, 0.05) > 0 for one, other in sides]))


def main(games: str = "2000", *policies: str) -> None:
    for policy in policies or POLICIES:
        with tempfile.TemporaryDirectory() as folder:
            (raw, plain), (_, fit) = (
                scores(policy, int(games), Path(folder, "a.db"), it) for it in (False, True)
            )
        taken = raw - fit
        print(
            f"{policy}: variance × {plain.var() / raw.var():.3f} unfitted, and ×"
            f" {fit.var() / raw.var():.3f} fitted, which takes out {taken.mean():+,.0f} ±"
            f" {1.96 * spread(taken) / len(taken) ** 0.5:,.0f}; against itself on {PAIRS} pairs it"
            f" passes {false_passes(raw, raw - plain):.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
