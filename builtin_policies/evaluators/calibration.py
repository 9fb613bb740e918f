"""An evaluator's scale, measured on the positions of random games."""

import statistics
from typing import NamedTuple

import arena
from arena.drop7 import Position
from arena.drop7.game import drop7
from arena.drop7.lowlevel.leaf import as_leaf, leaf_values
from builtin_policies.simple import Random

_FIRST_TRAINING_SEED = 0x1D70_0000
_MOST_MOVES = 80


class Scale(NamedTuple):
    mean: float
    spread: float  # the population's standard deviation


def training_seeds(games: int) -> range:
    return range(_FIRST_TRAINING_SEED, _FIRST_TRAINING_SEED + games)


def random_positions(seeds: range) -> list[Position]:
    positions, policy = [], Random()
    for number, seed in enumerate(seeds):
        episode = drop7().start(seed)
        policy.reset(arena.Seat(stream=number))
        for _ in range(_MOST_MOVES):
            positions.append(episode.observe())
            episode.play(policy.act(positions[-1], arena.Budget()))
            if episode.end:
                break
    return positions


def scale_of(evaluator: arena.Evaluator, name: str, positions: list[Position]) -> Scale:
    """In exact arithmetic, so that every machine finds the same bits."""
    values = list(leaf_values(as_leaf(evaluator), positions))
    if not all(abs(value) < 1e150 for value in values):
        raise ValueError(f"the values of {name} are too large to calibrate. Scale them down")
    if min(values) == max(values):
        raise ValueError(
            f"{name} gives {values[0]:g} for all {len(values):,} positions of the calibration "
            "games, so it has no scale. Use an evaluator that varies, or a sum without calibrate"
        )
    return Scale(statistics.mean(values), statistics.pstdev(values))
