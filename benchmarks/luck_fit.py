"""The share of a policy's variance that is left by each coefficient of the bundled luck evaluator.

    python benchmarks/luck_fit.py POLICY GAMES COEFFICIENT...

It plays tune seeds, so that a coefficient is never fitted on the games that it will judge.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import arena


def main() -> None:
    policy, games, *coefficients = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "arena.db")
        for coefficient in coefficients:
            model = f"scaled(leaf=nnue, by={coefficient})"
            arena.tournament(policy, cohort=f"tune:{games}", luck_model=model, db=db)
            rows = [(row["score"], row["adjusted_score"]) for row in arena.export(db=db)]
            raw, adjusted = np.var(rows, axis=0)
            print(f"{policy}  {model:28} variance × {adjusted / raw:.3f}", flush=True)


if __name__ == "__main__":
    main()
