"""An evaluator's scale, measured on the positions of random games."""

import statistics
from typing import Any, NamedTuple

import arena
from arena.drop7 import Position
from arena.drop7.game import drop7
from arena.drop7.lowlevel.leaf import as_leaf, leaf_values
from builtin_policies.evaluators.composite import batch_of, values_of
from builtin_policies.simple import Random

_FIRST_TRAINING_SEED = 0x1D70_0000
_MOST_MOVES = 80


class Scale(NamedTuple):
    mean: float
    spread: float  # the population's standard deviation


def training_seeds(games: int) -> range:
    return range(_FIRST_TRAINING_SEED, _FIRST_TRAINING_SEED + games)


def random_positions(seeds: range, game: Any = None) -> list[Any]:
    """What the seats see in random games, by default of Drop7."""
    game, policy = game or drop7(), Random()
    positions: list[Any] = []
    for number, seed in enumerate(seeds):
        episode = game.start(seed)
        policy.reset(arena.Seat(stream=number, rules=getattr(episode, "rules", None)))
        for _ in range(_MOST_MOVES):
            positions += _play_a_move(episode, policy)
            if episode.end:
                break
        if hasattr(episode, "close"):
            episode.close()
    return positions


def _play_a_move(episode: Any, policy: Random) -> list[Any]:
    """Returns the observations that it was chosen from."""
    if not hasattr(episode, "to_act"):
        observation = episode.observe()
        episode.play(policy.act(observation, arena.Budget()))
        return [observation]
    seen = {seat: episode.observe(seat) for seat in episode.to_act}
    episode.play({seat: policy.act(each, arena.Budget()) for seat, each in seen.items()})
    return list(seen.values())


class Calibration:
    def __init__(self, game: Any, seeds: range) -> None:
        self._game = game
        self._positions = random_positions(seeds, game)

    def scale_of(self, evaluator: arena.Evaluator, name: str) -> Scale:
        """In exact arithmetic, so that every machine finds the same bits."""
        values = self._values(evaluator, name)
        if not all(abs(value) < 1e150 for value in values):
            raise ValueError(f"the values of {name} are too large to calibrate. Scale them down")
        if min(values) == max(values):
            raise ValueError(
                f"{name} gives {values[0]:g} for all {len(values):,} positions of the calibration "
                "games, so it has no scale. Use an evaluator that varies, or a sum without "
                "calibrate"
            )
        return Scale(statistics.mean(values), statistics.pstdev(values))

    def _values(self, evaluator: arena.Evaluator, name: str) -> list[float]:
        if self._game and not isinstance(self._positions[0], Position):
            return values_of(evaluator, self._positions, batch_of(self._game))
        try:
            return list(leaf_values(as_leaf(evaluator), self._positions))
        except (AttributeError, TypeError, LookupError) as error:
            raise ValueError(
                f"{name} cannot value the Drop7 positions that its scale is measured on "
                f"({type(error).__name__}: {error}). For another game, add game=... to the blend"
            ) from None
