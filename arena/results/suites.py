"""What the standings of groups, or of a suite, hold beyond their rows. Fields are JSON keys."""

from __future__ import annotations

from msgspec import Struct

from arena.running.comparisons import About


class Estimate(Struct, frozen=True):
    """With a two-sided 95% interval, if there can be one."""

    value: float | None
    lower: float | None
    upper: float | None


class Improvement(Struct, frozen=True):
    """The chance that a member of one side does better than one of the other, in a random game."""

    id: str
    other_id: str
    probability: Estimate


class GameRow(Struct, frozen=True, kw_only=True):
    """Scores here are the game's own, and go by the ids of the sides."""

    name: str
    game: str
    run: str  # the tournament that holds its games
    low: float
    high: float
    seeds: int
    scores: dict[str, Estimate]
    members: dict[str, list[float]]  # each one's mean


class Suite(Struct, frozen=True, kw_only=True):
    about: About
    normalised: bool
    aggregates: dict[str, dict[str, Estimate]]  # by objective, and then by side
    improvements: list[Improvement]
    games: list[GameRow]
    thresholds: list[float]
    profiles: dict[str, list[float]]  # the share of members' means above each threshold
