"""A plugin of small games whose outcomes are easy to foresee."""

import math
import random
import time
from types import SimpleNamespace

import arena


class Throw:
    def __init__(self, seed, game):
        self.random, self.game = random.Random(seed), game
        self.seed, self.end, self.score, self.moves, self.spent = seed, None, 0.0, 0, 0.0

    def observe(self):
        return SimpleNamespace(legal=(0, 1, 2))

    def play(self, action):
        if not isinstance(action, int | float):
            raise arena.IllegalAction("a bid is a number")
        if self.seed == self.game.breaks_on:
            raise RuntimeError("the table broke")
        self.score += action + self.game.noise * self.random.gauss(0, 1)
        self.spent, self.moves = abs(action), self.moves + 1
        if self.seed == self.game.nan_on:
            self.score = math.nan
        if self.moves == self.game.length:
            self.end = "done"

    def metrics(self):
        return {"spent": self.spent}

    def hidden(self):
        return self.seed


@arena.revision(1)
class Dice:
    """One seat. The score is the sum of the actions, plus noise that the seed fixes."""

    metrics = ("spent",)

    def __init__(self, noise: float = 1.0, length: int = 1, breaks_on: int = -1, nan_on: int = -1):
        self.noise, self.length, self.breaks_on, self.nan_on = noise, length, breaks_on, nan_on

    def start(self, seed):
        return Throw(seed, self)


class Bout:
    def __init__(self, seed, game):
        self.opening = str(seed % game.starts) if game.starts else None
        self.luck = random.Random(self.opening or seed).gauss(0, game.noise)
        self.bids, self.end, self.score = [], None, 0.5

    @property
    def seat(self):
        return len(self.bids) % 2

    def observe(self):
        return SimpleNamespace(legal=(0, 1, 2))

    def play(self, action):
        self.bids.append(action)
        if len(self.bids) == 2:
            margin = self.bids[0] - self.bids[1] + self.luck
            self.end, self.score = "done", 1.0 if margin > 0.3 else 0.0 if margin < -0.3 else 0.5


@arena.revision(1)
class Duel:
    """Two seats. The higher bid wins, give or take the opening's luck."""

    seats = 2

    def __init__(self, noise: float = 1.0, starts: int = 0, declared: bool = True):
        self.noise, self.starts = noise, starts
        self.openings = starts if starts and declared else None

    def start(self, seed):
        return Bout(seed, self)


@arena.revision(1)
class Bid:
    """Bids `level`, with noise of its own."""

    def __init__(
        self,
        level: float = 0.0,
        noise: float = 1.0,
        pause: float = 0.0,
        trained: int = -1,
        exact: bool = True,
        peeks: bool = False,
    ):
        self.level, self.noise, self.pause = level, noise, pause
        self.deterministic, self.reads_hidden = exact, peeks
        self.trained_on = [range(trained, trained + 100)] if trained >= 0 else []

    def reset(self, seat):
        self.random = random.Random(f"{seat.stream} {self.level}")
        assert (seat.hidden is not None) == self.reads_hidden

    def act(self, observation, budget):
        draw = self.random.gauss(0, 1)
        if self.pause:
            time.sleep(self.pause * abs(draw))
        return self.level + self.noise * draw


@arena.revision(1)
class Hill:
    """Bids highest at x = 3 and steps = 7."""

    def __init__(self, x: float = 0.0, steps: int = 1):
        if x < -50:
            raise ValueError("x is too low")
        self.bid = 20 - (x - 3) ** 2 - (steps - 7) ** 2 / 4

    def act(self, observation, budget):
        return self.bid


@arena.hookimpl
def arena_games():
    return {"dice": Dice, "duel": Duel}


@arena.hookimpl
def arena_policies():
    return {"bid": Bid, "hill": Hill}
