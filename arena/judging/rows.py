"""The shape of a leaderboard's table. Field names are JSON keys, and so part of the contract."""

from __future__ import annotations

from msgspec import Struct

from arena.design.model import About, Dropped
from arena.design.sides import Absent
from arena.gates.gate import GateResult
from arena.judging.opponents import CrossResult
from arena.judging.summary import Setting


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


class Standing(Struct, frozen=True, kw_only=True):
    """`status` is `ranked`, or else says why not."""

    rank: int | None = None
    best_rank: int | None = None
    worst_rank: int | None = None
    policy: str  # its name, or else its whole spec
    fingerprint: str
    status: str
    value: float | None = None  # of the table's objective, with a two-sided 95% interval
    lower: float | None = None
    upper: float | None = None
    mean_score: float | None = None
    mean_moves: float | None = None
    games: int = 0
    missing: int = 0
    failure_count: int = 0
    capped: int = 0
    metered: bool = False
    work_per_move: float | None = None
    ms_per_move: float | None = None
    reads_hidden: bool
    evidence: str
    verdicts: list[str]  # of matches in which it was the candidate
    id: str  # unique in its table: the fingerprint, unless an earlier side has that too
    label: str  # its name, or else what tells it from the other rows
    spec: str
    odds: float
    identical_to: list[str]  # the labels of the other rows that play the same games
    worst_score: float | None = None  # its lowest mean score against one ranked opponent
    worst_opponent: str | None = None  # that opponent's label
    forfeits: int = 0
    retries: int = 0
    time_losses: int = 0
    wins: int | None = None  # this, `draws` and `losses` count games, in a game of outcomes
    draws: int | None = None
    losses: int | None = None
    members: int = 1
    entry: str | None = None  # in a roster's folder: its author's number, or its file's stem
    earlier_version: bool = False  # whether it plays in place of a newer one that is broken
    series: str | None = None  # the side of which it is a version
    step: int | None = None  # a training step; or for a commit, how many lead to it
    commit: str | None = None
    subject: str | None = None
    imported: str | None = None  # the file that its scores came from
    charges: dict[str, float] = {}  # each a mean a game


class HeadToHead(Struct, frozen=True, kw_only=True, gc=False):
    """One row minus another. The intervals of a table hold all together."""

    fingerprint: str
    other_fingerprint: str
    difference: float
    lower: float | None
    upper: float | None
    significant: bool
    id: str
    other_id: str


class RunNote(Struct, frozen=True, kw_only=True):
    run: str
    kind: str
    registered: str
    policies: list[str]
    verdict: str
    evidence: str
    trust_work: bool
    gates: list[GateResult]
    labels: list[str]
    llr: float | None = None  # this and `thresholds` are of a sequential test that has not stopped
    thresholds: tuple[float, float] | None = None


class Standings(Struct, frozen=True, kw_only=True):
    setting: Setting
    by: str
    policies: list[Standing]
    head_to_head: list[HeadToHead]
    runs: list[RunNote]
    warnings: list[str]
    cycles: list[list[str]] = []  # of ids: each beats the next, and the last beats the first
    absent: list[Absent] = []  # the sides of a roster that could not be built or loaded
    dropped: list[Dropped] = []  # in the earlier rounds of a halving
    provisional: bool = False  # ranked on the games so far, while others are still to be played
    games_left: int = 0
    fitted: bool = False  # whether the values allow for meetings that were not played
    cross_table: list[CrossResult] = []  # each pair of sides that met alone, once
    suite: Suite | None = None  # where the sides are groups, or there are several games
    anchor: tuple[str, float] | None = None  # the side whose rating was given, and that rating
    history: list[Standing] = []  # in a history, the rows again: by series, and then in order

    @property
    def ranked(self) -> list[Standing]:
        return [row for row in self.policies if row.rank]
