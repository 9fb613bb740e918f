"""A game's positions as simulators that see everything, which is what luck is measured on."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from arena.hosts.faults import RuleBroken
from arena.hosts.stated import drawn
from arena.play.episode import LiveEpisode, LiveGame
from arena.specs.entries import LuckSource

Branch = tuple[float, Any]  # a probability, and a simulator
_MOVES_TO_FIND_CHANCE = 60


class Ended(NamedTuple):
    scores: tuple[float, ...]
    end: str = "ended"


def simulator_of(episode: LiveEpisode) -> Any:
    """None if it has none. An observation's serves where the game hides nothing."""
    if episode.over():
        return Ended(tuple(episode.scores()))
    if callable(own := getattr(episode.episode, "simulator", None)):
        return own()
    shown = getattr(episode.observe(episode.to_act()[0]), "simulator", None)
    return shown() if callable(shown) else None


def root_of(game: LiveGame) -> Any:
    """The position before the first deal, if the game gives it."""
    return game.members.root_simulator() if game.members.root_simulator else None


def luck_source(episode: LiveEpisode) -> LuckSource:
    """Of a game that has just begun. Its chance is looked for in one short random game."""
    with contextlib.suppress(Exception):
        if (position := simulator_of(episode)) is None:
            return ""
        position, random = root_of(episode.game) or position, Random(0)
        for _ in range(_MOVES_TO_FIND_CHANCE):
            if position.end is not None:
                break
            if position.seat is None:
                return "chance"
            position = position.after(random.choice(position.legal))
        return "choices"
    return ""


def is_chance(position: Any) -> bool:
    return position.end is None and position.seat is None


def outcomes_of(position: Any) -> list[tuple[Any, float]]:
    """Those that chance may choose, with their probabilities."""
    legal, chances = position.legal, getattr(position, "chances", ())
    if isinstance(chances, Mapping) or len(chances) != len(legal) or abs(sum(chances) - 1) > 1e-4:
        raise RuleBroken(
            "illegal",
            f"has a simulator whose `chances` are {chances!r:.80}. Where chance moves, give a list"
            " with a probability for each outcome in `legal`, adding up to 1",
        )
    return [(it, float(chance)) for it, chance in zip(legal, chances, strict=True) if chance]


def is_comparable(position: Any) -> bool:
    """Whether what is known of it can be kept for an equal one."""
    with contextlib.suppress(TypeError):
        return hash(position) != object.__hash__(position)
    return False


def settled(branches: Sequence[Branch], most: int) -> list[Branch] | None:
    """Wherever chance can take them. None if that is more than `most` places."""
    done, waiting = list[Branch](), list(branches)
    while waiting:
        weight, position = waiting.pop()
        if not is_chance(position):
            done.append((weight, position))
            continue
        outcomes = outcomes_of(position)
        if len(done) + len(waiting) + len(outcomes) > most:
            return None
        waiting += [(weight * chance, position.after(it)) for it, chance in outcomes]
    return done if len(done) <= most else None


def sampled(position: Any, count: int, random: Random) -> list[Branch]:
    """Some of the places that chance can take it."""

    def one(position: Any) -> Any:
        while is_chance(position):
            position = position.after(drawn(outcomes_of(position), random.random()))
        return position

    return [(1 / count, one(position)) for _ in range(count)]
