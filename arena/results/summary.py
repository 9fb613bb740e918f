"""The shape of results. Field names are JSON keys, and so are part of the contract.

Verdicts are stored as these structs, so a field added later needs a default.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from arena.running.gates import GateResult
from arena.running.registration import Run
from arena.seeds.ranges import Seeds
from arena.specs.entries import Entry
from arena.stats.elo import Elo
from arena.store.store import Store

# A run with no gates is `complete`.
Verdict = Literal["pass", "fail", "inconclusive", "invalid", "complete"]


class Setting(Struct, frozen=True):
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

    @classmethod
    def of(cls, run: Run, seeds: Seeds) -> Setting:
        game, limits, luck = run.details.game, run.registration.limits, run.details.luck_model
        return cls(
            game.label,
            game.fingerprint,
            game.seats,
            run.details.cohort,
            str(seeds),
            limits.max_moves,
            limits.budget,
            limits.work,
            limits.time_ms,
            limits.clock,
            luck.label if luck else None,
            luck.fingerprint if luck else None,
        )


class Failure(Struct, frozen=True):
    policy: str | None  # None if the game itself failed
    seed: int | None
    move: int
    kind: str
    message: str
    detail: str
    command: str
    retried: bool


class Identity(Struct, frozen=True):
    spec: str
    fingerprint: str

    @classmethod
    def of(cls, entry: Entry) -> Identity:
        return cls(entry.label, entry.fingerprint)


class Side(Struct, frozen=True):
    """One policy's results. The figures are None in an invalid match."""

    spec: str
    fingerprint: str
    reads_hidden: bool
    metered: bool | None = None
    mean_score: float | None = None
    median_score: float | None = None
    sd_score: float | None = None
    mean_moves: float | None = None
    capped: int = 0
    time_losses: int = 0
    work_per_move: float | None = None
    ms_per_move: float | None = None
    mean_adjusted_score: float | None = None
    sd_adjusted_score: float | None = None
    luck_ms_per_move: float | None = None  # what measuring luck took


class Delta(Struct, frozen=True):
    """Candidate minus baseline, with one-sided 95% Student bounds."""

    mean: float | None = None
    lower: float | None = None
    upper: float | None = None
    sd: float | None = None
    wins: int = 0
    ties: int = 0
    losses: int = 0
    pairs_to_settle: int | None = None


class SprtResult(Struct, frozen=True):
    bounds: tuple[float, float]
    model: str
    alpha: float
    beta: float
    llr: float
    thresholds: tuple[float, float]
    accepted: Literal["H0", "H1"] | None


class MatchSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: Verdict
    evidence: str
    evidence_reason: str
    pairs: int
    gates: list[GateResult]
    candidate: Side
    baseline: Side
    delta: Delta
    adjusted_delta: Delta | None = None  # under a luck model
    sprt: SprtResult | None = None  # after which the bounds are nominal
    pentanomial: list[int] | None = None
    elo: Elo | None = None
    repeats: int = 0  # pairs that were left out for repeating an earlier one
    failures: list[Failure]
    warnings: list[str] = []
    setting: Setting
    registration: str
    registered: str
    trust_work: bool
    candidates_tried: int
    earlier_confirmations: list[str]


class TournamentSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: Verdict
    evidence: str
    evidence_reason: str
    games: int
    failures: list[Failure]
    setting: Setting
    registration: str
    registered: str


def failures_of(store: Store, run: Run) -> list[Failure]:
    policies = run.details.policies
    return [
        Failure(
            None if row.policy is None else policies[row.policy].label,
            row.seed,
            row.move,
            row.kind,
            row.message,
            row.detail,
            row.command,
            row.retried,
        )
        for row in store.runs.failures(run.row.id)
    ]
