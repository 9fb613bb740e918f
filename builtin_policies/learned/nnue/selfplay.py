"""The games of a batch. They are all played with the same weights, and so can be played at once."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.native.neural import Nnue, Recorder
from builtin_policies.learned.nnue.inference import COMPILED, Route, bound, logits_from
from builtin_policies.learned.nnue.threads import Task, Threads
from builtin_policies.learned.training import seed_after

if COMPILED:
    from builtin_policies.learned.nnue import kernel

# A row for each afterstate, as a `Recorder` notes it: four planes and then these two words.
Examples = NDArray[np.uint64]
TARGET, GOES_ON, WORDS = 4, 5, 6


class Rewards(NamedTuple):
    """A move pays `per_move` + `per_point` × its points. No board is worth over `ceiling`."""

    per_move: float
    per_point: float
    discount: float
    ceiling: float
    max_moves: int


class Game(NamedTuple):
    moves: int
    score: int
    examples: Examples


Player = Callable[[int], Game]


def player_of(play: Tensors, rewards: Rewards, route: Route) -> Player:
    """Plays a seed greedily, with the tensors as they are at the time."""
    if route == "reference":
        recorded = partial(_recorded, play, rewards)
    else:
        recorded = partial(kernel.self_play, bound(play, route), rewards)

    def player(seed: int) -> Game:
        moves, score, rows = recorded(seed)
        return Game(moves, score, np.frombuffer(rows, np.uint64).reshape(-1, WORDS))

    return player


def _recorded(play: Tensors, rewards: Rewards, seed: int) -> tuple[int, int, bytes]:
    leaf = Nnue(rewards.ceiling, ())
    leaf.logits = logits_from(play, leaf.boards(), "reference")
    recorder = Recorder(leaf, rewards.per_move, rewards.per_point, rewards.max_moves)
    recorder.discount = rewards.discount
    return *recorder.play(seed), recorder.take()


def games_from(seed: int, examples: int, player: Player, threads: Threads) -> dict[int, Game]:
    """By seed, consecutive games with at least so many examples. Threads may add a few more."""
    games: dict[int, Game] = {}
    lengths: list[int] = []

    def play(seed: int) -> None:
        games[seed] = player(seed)
        lengths.append(len(games[seed].examples))

    def tasks() -> Iterator[Task]:
        for ahead in count():
            if sum(lengths) >= examples:
                return
            yield partial(play, seed_after(seed, ahead))

    threads.run(tasks())
    return games
