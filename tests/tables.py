"""A plugin of games of the full form, whose outcomes are easy to foresee."""

import random
from types import SimpleNamespace

import arena


class Bids:
    """All seats bid at once. Each scores its bid less the mean bid, plus noise that sums to 0."""

    def __init__(self, seed, game):
        self.game, self.end, self.bids = game, None, [0] * game.seats
        self.to_act, self.scores = range(game.seats), [0.0] * game.seats
        generator = random.Random(seed)
        self.noise = [game.noise * generator.gauss(0, 1) for _ in self.to_act]
        self.rate = 1 + game.swing * generator.uniform(-1, 1)  # which gives differences a spread

    def observe(self, seat):
        return SimpleNamespace(seat=seat, legal=None if self.game.free else [0, 1, 2])

    def play(self, actions):
        for seat, bid in actions.items():
            if not isinstance(bid, int | float):
                raise arena.IllegalAction("a bid is a number", seat=seat)
        self.bids = [actions[seat] for seat in self.to_act]
        worth = [self.rate * bid + noise for bid, noise in zip(self.bids, self.noise, strict=True)]
        if self.game.scoring == "outcome":
            self.scores = [float(each == max(worth) and each > -0.5) for each in worth]
        else:
            self.scores = [each - sum(worth) / len(worth) * (len(worth) > 1) for each in worth]
        self.end = "sold"

    def metrics(self):
        return {"bid": self.bids, "total": sum(self.bids)}


@arena.revision(1)
class Auction:
    metrics = ("bid", "total")

    def __init__(
        self,
        seats: int = 3,
        scoring: str = "points",
        noise: float = 1.0,
        free: bool = False,
        swing: float = 0.0,
    ):
        self.seats, self.scoring, self.noise, self.free = seats, scoring, noise, free
        self.score_range, self.swing = (-50, 50), swing

    def start(self, seed):
        return Bids(seed, self)


@arena.revision(1)
class Broken(Auction):
    """An auction in which one member of the game, or of its episodes, has another value."""

    def __init__(self, member: str, value: str, late: bool = False):
        super().__init__()
        self.member, self.value, self.late = member, eval(value), late
        if hasattr(self, member):
            setattr(self, member, self.value)

    def start(self, seed):
        episode = Bids(seed, self)
        play = episode.play

        def play_and_break(actions):
            play(actions)
            setattr(episode, self.member, self.value)

        if self.late:
            episode.play = play_and_break
        else:
            setattr(episode, self.member, self.value)
        return episode


@arena.revision(1)
class Steady:
    """Bids `level` rounded, and reports all the work that it is allowed."""

    def __init__(self, level: float = 1.0, crashes_in: int = -1, padding: str = ""):
        self.level, self.crashes_in = level, crashes_in

    def act(self, observation, budget):
        if observation.seat == self.crashes_in:
            raise RuntimeError("not this seat")
        if budget.work:
            budget.spend(budget.work)
        return self.level if observation.legal is None else round(self.level)


@arena.hookimpl
def arena_games():
    return {"auction": Auction, "broken": Broken}


@arena.hookimpl
def arena_policies():
    return {"steady": Steady}
