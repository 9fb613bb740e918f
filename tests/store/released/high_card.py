"""A game for two with hidden cards, that lists its chance. Each seat may raise the stake by one."""

import random
from typing import NamedTuple

CARDS = (0, 1, 2, 3)


class Seen(NamedTuple):
    card: int
    legal: tuple = (0, 1)


class Table(NamedTuple):
    cards: tuple = ()
    raises: tuple = ()
    chances = (0.25, 0.25, 0.25, 0.25)

    @property
    def end(self):
        return "shown" if len(self.raises) == 2 else None

    @property
    def seat(self):
        return len(self.raises) if len(self.cards) == 2 else None

    @property
    def legal(self):
        return CARDS if self.seat is None else (0, 1)

    @property
    def scores(self):
        if not self.end:
            return 0, 0
        won = (1 + sum(self.raises)) * max(-1, min(self.cards[0] - self.cards[1], 1))
        return won, -won

    def after(self, action):
        if self.seat is None:
            return Table((*self.cards, action))
        return Table(self.cards, (*self.raises, action))

    def observe(self):
        return Seen(self.cards[self.seat])


class Hand:
    def __init__(self, seed):
        self.table = Table(tuple(random.Random(seed).choices(CARDS, k=2)))

    end = property(lambda self: self.table.end)
    scores = property(lambda self: self.table.scores)
    to_act = property(lambda self: [self.table.seat])

    def observe(self, seat):
        return self.table.observe()

    def play(self, actions):
        self.table = self.table.after(*actions.values())

    def simulator(self):
        return self.table


class HighCard:
    seats, scoring, score_range, constant_sum = 2, "points", (-3, 3), True

    def start(self, seed):
        return Hand(seed)

    def root_simulator(self):
        return Table()
