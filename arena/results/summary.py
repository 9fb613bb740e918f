"""The shape of results. Field names are JSON keys, and so are part of the contract.

Verdicts are stored as these structs, so a field added later needs a default.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from arena.errors import InputError
from arena.plugin.members import ScoringName
from arena.running.formats import FormatName, default_format
from arena.running.gates import Assumed, GateResult
from arena.running.runs import Run
from arena.running.sides import SELF, Side, labels_of, odds_text
from arena.seeds.ranges import Seeds
from arena.specs.entries import default_scoring
from arena.stats.elo import Elo
from arena.stats.sequential import TestMethod
from arena.store.store import Store

# A run with no gates is `complete`.
Verdict = Literal["pass", "fail", "inconclusive", "invalid", "complete"]
_DETAILED = 3


class Setting(Struct, frozen=True, kw_only=True):
    """What results must have in common to be compared."""

    game: str
    game_fingerprint: str
    seats: int
    cohort: str
    seeds: str
    max_moves: int
    budget: str  # in words, as `seeds` is
    work: int | None
    time_ms: float | None
    clock: tuple[float, float] | None
    luck_model: str | None = None
    luck_fingerprint: str | None = None
    scoring: ScoringName | None = None  # this and `format` are never None once loaded
    format: FormatName | None = None
    field: list[str] = []
    clock_moves: int | None = None
    on_fault: str = "invalid"
    retries: int = 0
    games_each: int | None = None
    luck_fit: bool = False
    has_moves: bool = True
    imported: str | None = None  # the file that its games came from

    def __post_init__(self) -> None:
        force_setattr(self, "scoring", self.scoring or default_scoring(self.seats))
        force_setattr(self, "format", self.format or default_format(self.seats))

    @classmethod
    def of(cls, run: Run, seeds: Seeds) -> Setting:
        details, limits = run.details, run.registration.limits
        return cls(
            game=details.game.label,
            game_fingerprint=details.game.fingerprint,
            seats=details.game.seats,
            cohort=details.cohort,
            seeds=str(seeds),
            max_moves=limits.max_moves,
            budget=limits.budget,
            work=limits.work,
            time_ms=limits.time_ms,
            clock=limits.clock,
            clock_moves=limits.clock_moves,
            on_fault="invalid" if limits.forfeit is None else "forfeit",
            retries=limits.retries,
            luck_fit=details.luck_fit,
            has_moves=details.game.has_moves,
            imported=run.registration.imported.source if run.registration.imported else None,
            games_each=run.registration.games_each,
            luck_model=details.adjuster.label if details.adjuster else None,
            luck_fingerprint=details.adjuster.fingerprint if details.adjuster else None,
            scoring=details.game.scoring,
            format=run.format.name,
            field=[
                SELF if each is None else each.title + odds_text(each)
                for each in details.field_members
            ],
        )


class Failure(Struct, frozen=True, kw_only=True):
    policy: str | None  # None if the game itself failed
    seed: int | None
    move: int
    kind: str
    message: str
    detail: str
    command: str = ""
    retried: bool = False
    forfeited: bool = False

    @property
    def stands(self) -> bool:
        return not (self.retried or self.forfeited)


class Identity(Struct, frozen=True, kw_only=True):
    spec: str
    fingerprint: str
    name: str | None = None
    label: str = ""  # its name, or else what tells it from the other sides
    odds: float = 1.0

    def __post_init__(self) -> None:
        force_setattr(self, "label", self.label or self.spec)


def identities_of(sides: Sequence[Side]) -> list[Identity]:
    return [
        Identity(spec=it.label, fingerprint=it.fingerprint, name=it.name, label=label, odds=it.odds)
        for it, label in zip(sides, labels_of(sides), strict=True)
    ]


class SideResult(Identity, frozen=True, kw_only=True):
    """The figures are None in an invalid match."""

    reads_hidden: bool
    metered: bool | None = None
    mean_score: float | None = None
    median_score: float | None = None
    sd_score: float | None = None
    mean_moves: float | None = None
    capped: int = 0
    time_losses: int = 0
    forfeits: int = 0
    retries: int = 0
    wins: int | None = None  # this, `draws` and `losses` count games, in a game of outcomes
    draws: int | None = None
    losses: int | None = None
    work_per_move: float | None = None
    ms_per_move: float | None = None
    mean_adjusted_score: float | None = None
    sd_adjusted_score: float | None = None
    luck_ms_per_move: float | None = None  # what adjusting the scores took


class Delta(Struct, frozen=True, kw_only=True):
    """Candidate minus baseline, with one-sided 95% bounds."""

    mean: float | None = None
    lower: float | None = None
    upper: float | None = None
    sd: float | None = None
    wins: int = 0
    ties: int = 0
    losses: int = 0
    pairs_to_settle: int | None = None
    method: Literal["student", "gaffke"] = "student"
    assumed: Assumed | None = None  # the range of a score, where most blocks tied


class SprtResult(Struct, frozen=True, kw_only=True):
    bounds: tuple[float, float]
    model: str
    alpha: float
    beta: float
    llr: float
    thresholds: tuple[float, float]
    accepted: Literal["H0", "H1"] | None
    method: TestMethod | None = None


class MatchSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: Verdict
    evidence: str
    evidence_reason: str
    pairs: int  # blocks, of whatever size
    block_games: int = 2
    gates: list[GateResult]
    candidate: SideResult
    baseline: SideResult
    delta: Delta
    adjusted_delta: Delta | None = None  # in a run that has adjusted scores
    sprt: SprtResult | None = None  # after which the bounds are nominal
    pentanomial: list[int] | None = None
    elo: Elo | None = None
    repeats: int = 0  # blocks that were left out for repeating an earlier one
    reused_games: int | None = None  # that earlier runs had played; None if it was not recorded
    failures: list[Failure]
    warnings: list[str] = []
    setting: Setting
    registration: str
    registered: str
    trust_work: bool
    candidates_tried: int
    earlier_confirmations: list[str]
    about: str = "policies"


class TournamentSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: Verdict
    evidence: str
    evidence_reason: str
    games: int
    reused_games: int | None = None
    failures: list[Failure]
    setting: Setting
    registration: str
    registered: str


def failures_of(store: Store, run: Run) -> list[Failure]:
    """A side may forfeit thousands of games, so only its first few keep their details here."""
    failures, forfeits = [], Counter[int | None]()
    for row in store.runs.failures(run.row.id):
        forfeits[row.policy] += row.forfeited
        failures.append(
            Failure(
                policy=None if row.policy is None else run.details.policies[row.policy].title,
                seed=row.seed,
                move=row.move,
                kind=row.kind,
                message=row.message,
                detail=row.detail if row.stands or forfeits[row.policy] <= _DETAILED else "",
                command=row.command,
                retried=row.retried,
                forfeited=row.forfeited,
            )
        )
    return failures


def block_noun(games: int) -> str:
    """A block of two games is called a pair."""
    return "pair" if games == 2 else "block"


def match_summary(store: Store, run: Run) -> MatchSummary:
    return msgspec.json.decode(_stored_verdict(store, run), type=MatchSummary)


def tournament_summary(store: Store, run: Run) -> TournamentSummary:
    return msgspec.json.decode(_stored_verdict(store, run), type=TournamentSummary)


def _stored_verdict(store: Store, run: Run) -> str:
    verdict = store.runs.verdict(run.row.id)
    if verdict is None:
        raise InputError(f"Run {run.row.name} is unfinished. Repeat its command to carry it on.")
    return verdict.document
