"""Error rates of the gates, the sequential test and the planner: on rare losses, and on Drop7."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rare_differences import rare_differences

import arena
from arena.stats.bounds import Sample, bootstrap_bound, skewed_left, student_bound
from arena.stats.sequential import SequentialTest, Sprt

POLICIES = ("fair_d2", "fair_d1", "fair_d1(samples=4)")
Draw = Callable[[int], Sample]


def real_scores(store: Path, games: int) -> list[Sample]:
    run = arena.tournament(*POLICIES, cohort=f"tune:{games}", db=store).run
    return list(
        np.array([row["score"] for row in arena.export(run, db=store)], float).reshape(3, -1)
    )


def sequential(draw: Draw, effect: float) -> tuple[bool, int]:
    test, pairs = SequentialTest(Sprt((0, effect), "points", 0.05, 0.05)), 0
    while True:
        for difference in draw(256).tolist():
            test.add(difference, 0.0)
            pairs += 1
            if test.decision is not None:
                return test.decision, pairs


def main(store: Path, games: int, trials: int) -> None:
    generator = np.random.default_rng(0)
    strong, weak, twin = real_scores(store, games)

    def independent(candidate: Sample, baseline: Sample, gain: float = 0.0) -> Draw:
        shift = baseline.mean() - candidate.mean() + gain
        return lambda n: generator.choice(candidate, n) + shift - generator.choice(baseline, n)

    def flipped(n: int) -> Sample:
        """Real pairs of two close policies, each given to either side by the toss of a coin."""
        return np.asarray(generator.choice(weak - twin, n) * generator.choice([-1, 1], n))

    def rate(event: Callable[[], bool], count: int = trials) -> str:
        return f"{np.mean([event() for _ in range(count)]):.1%}"

    print(
        f"{games:,} games a policy; sd {strong.std():,.0f} for fair_d2 and {weak.std():,.0f} for"
        " fair_d1"
    )
    print(
        f"{trials:,} trials a cell, so a rate of 5% has a standard error of"
        f" {(0.0475 / trials) ** 0.5:.2%}"
    )
    nulls = {
        "identical": independent(strong, strong),
        "identical, paired": flipped,
        "steadier candidate": independent(weak, strong),
        "wilder candidate": independent(strong, weak),
    }
    for name, draw in nulls.items():
        for n in (16, 64, 256):
            samples = [draw(n) for _ in range(trials)]
            passed = np.array([student_bound(each, 0.05) > 0 for each in samples])
            warned = np.array([skewed_left(each) for each in samples])

            print(
                f"{name}, {n} pairs: t passes {passed.mean():.1%}; the skew"
                f" warning fires in {warned.mean():.1%}, and in {warned[passed].mean():.1%} of"
                " passes"
            )
        booted = rate(lambda: bootstrap_bound(draw(64), 0.05) > 0, trials // 5)  # noqa: B023
        print(f"{name}, 64 pairs: the bootstrap passes {booted}, in a fifth of the trials")
        for effect in (25_000, 75_000):
            results = np.array([sequential(draw, effect) for _ in range(trials)]).mean(axis=0)
            print(
                f"{name}, --sprt 0,{effect}: passes {results[0]:.1%} after {results[1]:.0f} pairs"
                " on average"
            )
    for share in (0.05, 0.1, 0.3):
        gain = share * float(strong.mean())
        for name, candidate in {"scaled": strong * (1 + share), "steadier": weak}.items():
            draw, spread = (
                independent(candidate, strong, gain),
                float(np.hypot(candidate.std(), strong.std())),
            )
            for power in (0.5, 0.8, 0.95):
                pairs = arena.plan(spread=spread, effect=gain, power=power).pairs or 0
                stated = arena.plan(spread=spread, effect=gain, pairs=pairs).cohort_power
                seen = rate(lambda: student_bound(draw(pairs), 0.05) > 0)  # noqa: B023
                print(
                    f"a gain of {share:.0%} ({name}): {pairs} pairs with a stated power of"
                    f" {stated:.1%} give {seen}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4_000)
    parser.add_argument("--trials", type=int, default=10_000, help="0 skips the Drop7 cells")
    parser.add_argument("--rare-trials", type=int, default=2_000)
    parser.add_argument("--db", type=Path, help="a store in which to keep and reuse the games")
    arguments = parser.parse_args()
    rare_differences(arguments.rare_trials)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.trials:
            main(arguments.db or Path(scratch, "arena.db"), arguments.games, arguments.trials)
