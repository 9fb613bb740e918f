"""A plugin written for the first release: a two-seat game, and a policy that reports its work.

It also has members whose names later releases gave a meaning. Never edit it.
"""

import time
from types import SimpleNamespace

import arena


class Pile:
    def __init__(self, seed):
        self.left, self.seat, self.end, self.score = 9 + seed % 23, 0, None, 0.5
        self.opening = str(seed)
        self.scores = []  # after each move

    def observe(self):
        return SimpleNamespace(left=self.left, legal=range(1, min(3, self.left) + 1))

    def play(self, action):
        if action not in self.observe().legal:
            raise arena.IllegalAction("take one to three sticks")
        self.left -= action
        if not self.left:
            self.end, self.score = "last", 1.0 - self.seat
        self.seat = 1 - self.seat
        self.scores.append(self.score)

    def metrics(self):
        return {"seats": self.left}

    def draw(self):
        return arena.Drawing(["|" * self.left])


@arena.revision(1)
class Sticks:
    """Whoever takes the last stick wins."""

    seats, metrics, scoring = 2, ("seats",), "last stick"

    def start(self, seed):
        return Pile(seed)


@arena.revision(1)
class Counter:
    """Plays perfectly once it can count the pile within its budget."""

    game = "sticks"

    def __init__(self, reach: int = 4, pause: float = 0.0):
        self.reach, self.pause = reach, pause

    def reset(self, seat):
        self.random = seat.random

    def act(self, observation, budget):
        time.sleep(self.pause)
        reach = min(self.reach, budget.work or self.reach)
        budget.spend(reach)
        if observation.left <= reach and observation.left % 4:
            return observation.left % 4
        return self.random.choice(observation.legal)


@arena.hookimpl
def arena_games():
    return {"sticks": Sticks}


@arena.hookimpl
def arena_policies():
    return {"counter": Counter}
