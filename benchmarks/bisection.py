"""How often `arena bisect` is right, on simulated histories of 64 commits, and what it costs.

It drives Arena's own search, and its default gate for the confirmation. Games are pairs of wins,
draws and losses. It exits with 1 if any figure is past its limit.
"""

import argparse
import math
import sys
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from synthetic import apart, design_of, gate_of

from arena.gates.gate import default_gate
from arena.judging.estimators import estimator_of
from arena.stats.bisection import Bisection
from arena.stats.bounds import Sample
from arena.stats.level import Level

COMMITS, MOST_SEEDS = 64, 4_096
_DRAWS, _BROKEN = 0.4, 0.1
_DESIGN = design_of(score_range=(0, 1))


class Found(NamedTuple):
    suspects: range  # empty if it names none
    seeds: int


def _pairs(generator: np.random.Generator, elo: float, count: int) -> Sample:
    """The score in each pair of a side that is so much stronger."""
    wins = 1 / (1 + 10 ** (-elo / 400)) - _DRAWS / 2
    games = generator.choice([1, 0.5, 0], (count, 2), p=[wins, _DRAWS, 1 - wins - _DRAWS])
    return np.asarray(games.mean(axis=1))


def bisect(generator: np.random.Generator, elos: Sample, broken: set[int]) -> Found:
    search, seeds = Bisection(len(elos), MOST_SEEDS), 0
    while test := search.ask():
        if test.version in broken:
            search.skipped.add(test.version)
            continue
        gaps = 2 * _pairs(generator, elos[test.version] - elos[0], test.seeds) - 1
        search.tell(test, float(gaps.mean()), float(gaps.std(ddof=1)), test.seeds)
        seeds += test.seeds
    if not search.has_loss:
        return Found(range(0), seeds)
    while unplayable := broken.intersection(search.step()):
        search.skipped |= unplayable
    before, after = search.step()
    scores = _pairs(generator, elos[before] - elos[after], search.seeds_to_confirm(2))
    judge = estimator_of(apart(_DESIGN, [scores, 1 - scores]), level=Level())
    passed = judge.judge(gate_of(default_gate("score"), _DESIGN)).passed
    return Found(range(before + 1, after + 1) if passed else range(0), seeds + len(scores))


def seeds_for_every_commit(loss: float) -> float:
    """Each against its parent, at a level of 5% and a power of 90%, with no allowance for many."""
    scores, normal = _pairs(np.random.default_rng(0), loss, 10**5), NormalDist()
    errors = normal.inv_cdf(0.95) + normal.inv_cdf(0.9)
    return (COMMITS - 1) * math.ceil(float(errors * scores.std() / (scores.mean() - 0.5)) ** 2)


def row(loss: float, share_broken: float, trials: int) -> bool:
    generator, right, wrong, seeds = np.random.default_rng(0), 0, 0, 0
    for _ in range(trials):
        culprit = int(generator.integers(1, COMMITS))
        broken = {it for it in range(1, COMMITS - 1) if generator.random() < share_broken}
        found = bisect(generator, np.where(np.arange(COMMITS) >= culprit, -loss, 0.0), broken)
        is_right = loss > 0 and culprit in found.suspects
        right, wrong = right + is_right, wrong + (bool(found.suspects) and not is_right)
        seeds += found.seeds
    cost = seeds / trials / seeds_for_every_commit(loss) if loss else 0
    print(
        f"| {loss:g} Elo | {share_broken:.0%} | {right / trials:.1%} | {wrong / trials:.1%} |"
        f" {2 * seeds / trials:,.0f} | {f'{cost:.2f}' if loss else ''} |"
    )
    return wrong <= 0.05 * trials and (not loss or (right >= 0.9 * trials and cost < 1 / 3))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials = parser.parse_args().trials
    print("| Loss | Broken commits | Right | Wrong | Games | Of testing every commit |")
    print("| --- |" + " ---: |" * 5)
    cases = [(100, 0), (40, 0), (20, 0), (40, _BROKEN), (0, 0)]
    holds = [row(loss, share, trials) for loss, share in cases]
    sys.exit(not all(holds))
