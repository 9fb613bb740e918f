"""The cells of calibration.py in which most pairs tie, or nearly every game succeeds or fails."""

import numpy as np

from arena.stats.bounds import Sample, mean_bound, student_bound
from arena.stats.ranking import estimate_means
from arena.stats.rare import difference_range, stand_in_range
from arena.stats.sequential import SequentialTest, Sprt

TOP = 500.0  # the baseline's score in every game; a fall loses 300 to 490 of it
MEAN_FALL = 395.0
MOST_PAIRS = 3_000


def candidate_scores(generator: np.random.Generator, rate: float, pairs: int) -> Sample:
    falls = generator.random(pairs) < rate
    return np.asarray(TOP - falls * generator.integers(300, 491, pairs), float)


def sequential_passes(scores: Sample, truth: float) -> bool:
    """H0 is the truth, and H1 is that the change does nothing. No range is declared."""
    test = SequentialTest(Sprt((truth, 0), "points", 0.05, 0.05))
    for score in scores.tolist():
        test.add(score, TOP)
        if test.decision is not None:
            break
    return bool(test.decision)


def fixed_size(scores: Sample, truth: float) -> tuple[bool, bool, bool]:
    """Whether Student's bound passes, whether Arena's does, and whether its interval covers."""
    differences, limits = scores - TOP, difference_range(stand_in_range(np.array([TOP])))
    lower, gate, upper = (mean_bound(differences, end, limits) for end in (0.025, 0.05, 0.975))
    return student_bound(differences, 0.05) > truth, gate > truth, lower <= truth <= upper


def rare_losses(generator: np.random.Generator, rate: float, trials: int) -> None:
    truth = -rate * MEAN_FALL
    for pairs in (64, 256):
        samples = [candidate_scores(generator, rate, pairs) for _ in range(trials)]
        student, passed, covered = np.mean([fixed_size(each, truth) for each in samples], axis=0)
        stopped = np.mean([sequential_passes(each, truth) for each in samples])
        print(
            f"{rate:.0%} of {pairs} pairs lose: the gate passes {passed:.1%} (Student alone"
            f" {student:.1%}), the sequential test {stopped:.1%}; intervals cover {covered:.1%}"
        )
    samples = [candidate_scores(generator, rate, MOST_PAIRS) for _ in range(trials)]
    stopped = np.mean([sequential_passes(each, truth) for each in samples])
    print(
        f"{rate:.0%} of up to {MOST_PAIRS:,} pairs lose: the sequential test passes {stopped:.1%}"
    )


def successes(generator: np.random.Generator, rate: float, games: int, trials: int) -> None:
    samples = (generator.random((trials, games)) < rate).astype(float)
    passed = np.mean([mean_bound(each, 0.05, (0, 1)) > rate for each in samples])
    ends = np.array([estimate_means(each[None], (0, 1)).intervals() for each in samples])[..., 0]
    covered = np.mean((ends[:, 0] <= rate) & (rate <= ends[:, 1]))
    print(
        f"{rate:.0%} of {games} games succeed: passes {passed:.1%}; intervals cover {covered:.1%}"
    )


def rare_differences(trials: int) -> None:
    generator = np.random.default_rng(0)
    print(f"{trials:,} trials a cell, with the truth at H0")
    for rate in (0.01, 0.03, 0.1, 0.3):
        rare_losses(generator, rate, trials)
    for rate in (0.01, 0.05, 0.95, 0.99):
        for games in (64, 256):
            successes(generator, rate, games, trials)
