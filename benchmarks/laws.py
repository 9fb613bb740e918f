"""The scores that calibration draws from. Each law is finite, so its true values are known."""

from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np

import arena
from arena.stats.bounds import Sample
from arena.stats.rare import Range

_POINTS = 4_000
NORMAL = np.array([NormalDist().inv_cdf((at + 0.5) / _POINTS) for at in range(_POINTS)])


@dataclass(frozen=True)
class Law:
    """The two sides have equal means, and draw their scores independently."""

    name: str
    candidate: Sample
    baseline: Sample
    needs_range: bool = False  # whether no method could be right without the true range

    @property
    def range(self) -> Range:
        """The narrowest that is true, which is the hardest on a bound."""
        both = np.concatenate([self.candidate, self.baseline])
        return float(both.min()), float(both.max())

    def draw(self, generator: np.random.Generator, count: int) -> list[Sample]:
        return [
            it[generator.integers(len(it), size=count)] for it in (self.candidate, self.baseline)
        ]


def improvement(candidate: Sample, baseline: Sample) -> float:
    """The chance that a draw of the first beats one of the second, with ties as halves."""
    ordered = np.sort(baseline)
    beaten = np.searchsorted(ordered, candidate) + np.searchsorted(ordered, candidate, "right")
    return float(beaten.mean() / 2 / len(ordered))


def against_steady(name: str, candidate: Sample, needs_range: bool = False) -> Law:
    return Law(name, candidate, np.array([candidate.mean()]), needs_range)


def with_losses(usual: Sample, share: float, loss: float) -> Sample:
    return np.asarray(usual - loss * (np.arange(len(usual)) % round(1 / share) == 0))


def normal_law() -> Law:
    return Law("Normal", 100 + 25 * NORMAL, 100 + 25 * NORMAL)


def simulated_laws() -> list[Law]:
    lognormal = np.exp(1.5 * NORMAL)
    return [
        normal_law(),
        against_steady("1% catastrophes", with_losses(500 + 5 * NORMAL, 0.01, 400)),
        against_steady("3% catastrophes", with_losses(500 + 5 * NORMAL, 0.03, 400)),
        against_steady("Successes at 99%", with_losses(np.ones(100), 0.01, 1)),
        against_steady("Successes at 1%", with_losses(np.zeros(100), 0.01, -1)),
        against_steady("A hidden penalty", with_losses(5 * NORMAL, 0.01, 400), needs_range=True),
        Law("A hidden jackpot", np.array([lognormal.mean()]), lognormal, needs_range=True),
    ]


def drop7_law(folder: Path, games: int) -> Law:
    """The steadier `fair_d1`, moved to the mean of `fair_d2`."""
    db = folder / "arena.db"
    run = arena.tournament("fair_d2", "fair_d1", cohort=f"tune:{games}", db=db).run
    strong, weak = np.array([row["score"] for row in arena.export(run, db=db)], float).reshape(
        2, -1
    )
    return Law("Drop7", weak + strong.mean() - weak.mean(), strong)


def lander_law(folder: Path, games: int) -> Law:
    """Gymnasium's own heuristic, which now and then crashes. It needs `gymnasium[box2d]`."""
    file = folder / f"lander-{games}.npy"
    if not file.exists():
        np.save(file, [_landing(seed) for seed in range(games)])
    return against_steady("LunarLander", np.load(file))


def _landing(seed: int) -> float:
    import gymnasium
    from gymnasium.envs.box2d.lunar_lander import heuristic

    lander, score = gymnasium.make("LunarLander-v3"), 0.0
    state, _ = lander.reset(seed=seed)
    while True:
        action = heuristic(lander, state)  # type: ignore[no-untyped-call]
        state, reward, ended, truncated, _ = lander.step(action)
        score += float(reward)
        if ended or truncated:
            return score
