"""False passes of gates and sequential tests, and the games that their safety costs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from laws import NORMAL, Law, improvement, with_losses
from synthetic import apart, design_of, gate_of, outcomes_of

from arena.design.formats import Meeting
from arena.gates.gate import default_gate
from arena.judging.estimators import estimator_of
from arena.stats import objectives
from arena.stats.bounds import Sample
from arena.stats.level import Level
from arena.stats.sequential import SequentialTest, Sprt

LONGEST = 2_048  # pairs, of a sequential test
SEEDS = 64  # that each member of a group plays
OBJECTIVES = ("quantile", "cvar", "survival", "improvement")

_LOOKS = [round(2 ** (step / 2)) for step in range(8, 23)]


def false_gate(law: Law, objective: str) -> str:
    """Its threshold is the true value, so every pass is false."""
    own = law.candidate
    term, truth = {
        "mean": ("delta.score", 0.0),
        "quantile": ("quantile(candidate.score, q=0.1)", np.sort(own)[len(own) // 10]),
        "cvar": ("cvar(candidate.score)", objectives.cvar()(own)),
        "survival": (
            f"survival(candidate.score, horizon={own.mean()})",
            np.mean(own >= own.mean()),
        ),
        "improvement": ("improvement(delta.score)", improvement(own, law.baseline)),
    }[objective]
    return f"lower({term}) > {truth + 1e-9:.12f}"


def passes(law: Law, text: str, pairs: int, known: bool, trials: int, gain: float = 0) -> float:
    generator, design = (
        np.random.default_rng(0),
        design_of(score_range=law.range if known else None),
    )
    gate, passed = gate_of(text, design), 0
    for _ in range(trials):
        candidate, baseline = law.draw(generator, pairs)
        outcomes = apart(design, [candidate + gain, baseline])
        passed += estimator_of(outcomes, level=Level()).judge(gate).passed
    return passed / trials


def fixed(law: Law, objective: str, pairs: int, known: bool, trials: int) -> float:
    return passes(law, false_gate(law, objective), pairs, known, trials)


def watched(law: Law, known: bool, trials: int) -> float:
    """The default gate of a sequential run, were it stopped at any of 15 looks where it passed."""
    generator, design = (
        np.random.default_rng(0),
        design_of(score_range=law.range if known else None),
    )
    gate, level = gate_of(default_gate("score"), design), Level(watched=LONGEST)

    def ever_passes(samples: list[Sample]) -> bool:
        gaps = samples[0] - samples[1]
        # To save time: no such bound passes a mean that leads by under one standard error.
        ahead = gaps.cumsum() > np.sqrt((gaps**2).cumsum())
        looks = (apart(design, [it[:n] for it in samples]) for n in _LOOKS if ahead[n - 1])
        return any(estimator_of(each, level=level).judge(gate).passed for each in looks)

    return sum(ever_passes(law.draw(generator, LONGEST)) for _ in range(trials)) / trials


def sequential(law: Law, known: bool, trials: int) -> float:
    """H1 is a gain of a quarter of the standard deviation of a difference."""
    generator, effect = np.random.default_rng(0), _spread(law) / 4

    def decision() -> bool:
        sprt = Sprt((0, effect), "points", 0.05, 0.05)
        test = SequentialTest(sprt, score_range=law.range if known else None)
        for pair in zip(*(it.tolist() for it in law.draw(generator, LONGEST)), strict=True):
            test.add(*pair)
            if test.decision is not None:
                break
        return bool(test.decision)

    return sum(decision() for _ in range(trials)) / trials


def price(law: Law, pairs: int, trials: int) -> float:
    """The games that the default gate needs for 80% power, as a multiple of Student's `pairs`."""
    normal = NormalDist()
    gain = (normal.inv_cdf(0.95) + normal.inv_cdf(0.8)) * _spread(law) / math.sqrt(pairs)

    def needed(text: str) -> float:
        """The probit of the power is close to linear in the root of the number of games."""
        counts = [round(pairs * it) for it in (0.8, 1.1, 1.4, 1.8)]
        probits = [normal.inv_cdf(passes(law, text, it, False, trials, gain)) for it in counts]
        return float(np.polyval(np.polyfit(probits, np.sqrt(counts), 1), normal.inv_cdf(0.8)) ** 2)

    return needed(default_gate("score")) / needed("lower(delta.score, method=student) > 0")


def _spread(law: Law) -> float:
    return float(np.hypot(law.candidate.std(), law.baseline.std()))


@dataclass(frozen=True)
class Shape:
    runs: int
    games: int

    def __str__(self) -> str:
        return f"{self.runs} runs × {self.games}"


def training_laws() -> list[Law]:
    """Of the true means of training runs."""
    good, failing = 100 + 10 * NORMAL, with_losses(110 + NORMAL, 0.2, 50)
    return [
        Law("Equal methods", good, good),
        Law("A fifth of runs fail", failing, 100 + NORMAL),
        Law("Half fail, and the rest win", with_losses(130 + NORMAL, 0.5, 60), 100 + NORMAL),
    ]


def groups(
    law: Law, objective: str, shape: Shape, known: bool, trials: int, gain: float = 0
) -> float:
    """A seed may suit one method more than the other. With a `gain`, the gate is the default."""
    generator, (low, high) = np.random.default_rng(0), law.range
    limits = (low - 20, high + 20) if known else None
    design = design_of(members=shape.runs, games=shape.games, score_range=limits)
    gate = gate_of(default_gate("score", True) if gain else false_gate(law, objective), design)

    def trial() -> Callable[[int, Meeting], list[Sample]]:
        suits = generator.uniform(-5, 5, (shape.games, 2, SEEDS))

        def scores(game: int, meeting: Meeting) -> list[Sample]:
            side = meeting.sides[0] // shape.runs
            mean = law.draw(generator, 1)[side] + gain * (side == 0)
            return [mean + suits[game, side] + generator.uniform(-15, 15, SEEDS)]

        return scores

    judged = (estimator_of(outcomes_of(design, trial()), level=Level()) for _ in range(trials))
    return sum(each.judge(gate).passed for each in judged) / trials
