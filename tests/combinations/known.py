"""A game whose true values are known, and a policy that plays it wherever it is hosted.

Each seat names a level. Its points are that level times the game's scale, plus a luck of less
than one level. In a game of outcomes the most points win. So a higher level is always better.
The weakest policy fails on every fourth seed, if the game sets that trap.
"""

import json
import sys


def points(level, seed, seat, scale):
    return scale * (level + (seed * 7 + seat * 3) % 5 / 10 * level / 4)


class Round:
    def __init__(self, game, seed):
        self.game, self.seed, self.end = game, seed, None
        self.to_act, self.scores = tuple(range(game.seats)), [0.0] * game.seats
        self.opening = str(seed)

    def observe(self, seat):
        return {"trap": self.game.trap and self.seed % 4 == 0}

    def play(self, actions):
        own = [points(actions[at], self.seed, at, self.game.scale) for at in self.to_act]
        is_rated = self.game.scoring == "outcome"
        self.scores = [float(each == max(own)) / own.count(max(own)) for each in own]
        self.scores, self.end = self.scores if is_rated else own, "named"


class Game:
    revision = 1
    constant_sum = True  # Not in points; but no seat's action harms another, so sides may meet.

    def __init__(self, seats: int, scoring: str, trap: bool, scale: int):
        self.seats, self.scoring, self.trap, self.scale = seats, scoring, trap, scale
        self.score_range = (0, 1 if scoring == "outcome" else 10 * scale)

    def start(self, seed):
        return Round(self, seed)


class Level:
    revision = 1

    def __init__(self, level: float = 0.0):
        self.level = level

    def act(self, observation, budget=None):
        if observation["trap"] and self.level < 2:
            raise ValueError("trapped")
        return self.level


class Unshared(Level):
    deterministic = False


if __name__ == "__main__":
    print(json.dumps({"ready": True, "reuse": True}), flush=True)
    for message in map(json.loads, sys.stdin):
        if message["type"] == "act":
            action = Level(float(sys.argv[1])).act(message["observation"])
            print(json.dumps({"action": action}), flush=True)
