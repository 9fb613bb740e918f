"""The shape of results. Field names are JSON keys, and so are part of the contract.

Verdicts are stored as these structs. A field has a default if some stored verdicts lack it.
"""

from __future__ import annotations

from collections import Counter
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from arena.design.formats import FormatName
from arena.design.model import About, Design
from arena.design.runs import Run
from arena.design.sides import SELF, labels_of, odds_text
from arena.errors import InputError
from arena.gates.gate import Assumed, GateResult
from arena.plugin.members import ScoringName
from arena.seeds.ranges import Seeds
from arena.specs.entries import default_scoring
from arena.specs.recipe import digest
from arena.stats.elo import Elo
from arena.stats.sequential import TestMethod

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
        force_setattr(self, "format", self.format or ("head to head", "one seat")[self.seats == 1])

    @classmethod
    def of(cls, design: Design, seeds: Seeds) -> Setting:
        part, limits, model = design.first, design.first.limits, design.first.luck_model
        game, fingerprint = part.game.label, part.game.fingerprint
        if part.name:
            game = f"suite of {', '.join(each.key for each in design.parts)}"
            fingerprint = digest([each.game.fingerprint for each in design.parts])
        return cls(
            game=game,
            game_fingerprint=fingerprint,
            seats=part.game.seats,
            cohort=part.seeds.label,
            seeds=str(seeds),
            max_moves=max(each.limits.max_moves for each in design.parts),
            budget=limits.budget,
            work=limits.work,
            time_ms=limits.time_ms,
            clock=limits.clock,
            clock_moves=limits.clock_moves,
            on_fault=limits.on_fault,
            retries=limits.retries,
            luck_fit=part.luck_fit,
            has_moves=part.game.has_moves,
            imported=design.imported.source if design.imported else None,
            games_each=design.games_each and _games_each(design, len(seeds)),
            luck_model=model.label if model else None,
            luck_fingerprint=model.fingerprint if model else None,
            scoring=part.game.scoring,
            format=part.format.name,
            field=[SELF if it is None else it.title + odds_text(it) for it in part.field_members],
        )


def _games_each(design: Design, seeds: int) -> int:
    """As many as were asked for, unless the field or the cohort is too small or too coarse."""
    meetings = design.first.format.meetings
    sittings = sum(len(each.slots) * len(each.seats) for each in meetings)
    return round(seeds * sittings / len(design.first.sides))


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
    commit: str | None = None  # this and `subject` are of a side from git
    subject: str | None = None

    def __post_init__(self) -> None:
        force_setattr(self, "label", self.label or self.spec)


def identities_of(design: Design) -> list[Identity]:
    """One for each side. A group goes by its name."""
    part = design.first
    firsts = [part.sides[places[0]] for places in part.members]
    return [
        Identity(
            spec=it.group or it.label,
            fingerprint=design.fingerprint_of(side),
            name=it.group or it.name,
            label=it.group or label,
            odds=it.odds,
            commit=it.commit.id if it.commit else None,
            subject=it.commit.subject if it.commit else None,
        )
        for side, (it, label) in enumerate(zip(firsts, labels_of(firsts), strict=True))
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
    charges: dict[str, float] = {}  # each a mean a game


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
    assumed: Assumed | None = None  # the range of a score, if the bounds rest on it


class SprtResult(Struct, frozen=True, kw_only=True):
    bounds: tuple[float, float]
    model: str
    alpha: float
    beta: float
    llr: float
    thresholds: tuple[float, float]
    accepted: Literal["H0", "H1"] | None
    method: TestMethod | None = None


class Summary(Struct, frozen=True, kw_only=True):
    """What the verdict of any design has."""

    run: str
    verdict: Verdict
    evidence: str
    evidence_reason: str
    failures: list[Failure]
    registration: str
    registered: str
    reused_games: int | None = None  # that earlier runs had played; None if it was not recorded
    practice_games: int | None = None  # that were played before it, and not stored
    spent: dict[str, float] = {}  # all its own charges, those of unfinished and practice games too
    # Each of these above 1 makes its bounds and its test stricter.
    attempt: int = 1  # to confirm these sides, in this game and at this budget
    chosen_from: int = 1  # the sides from which the candidate was chosen on these seeds


class MatchSummary(Summary, frozen=True, kw_only=True):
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
    luck_may_help: bool = False  # whether --luck would narrow its bounds
    repeats: int = 0  # blocks that were left out for repeating an earlier one
    warnings: list[str] = []
    setting: Setting
    trust_work: bool
    candidates_tried: int
    earlier_confirmations: list[str]
    about: About = "policies"


class TournamentSummary(Summary, frozen=True, kw_only=True):
    games: int
    setting: Setting


class ComparisonSummary(Summary, frozen=True, kw_only=True):
    """Of groups, or over a suite."""

    games: int
    about: About
    sides: list[str]  # in a match, the candidate and then the baseline
    gates: list[GateResult]
    stopped_at: int | None = None  # the seeds of each game that a sequential test took


AnySummary = MatchSummary | TournamentSummary | ComparisonSummary


def failures_of(run: Run) -> list[Failure]:
    """A side may forfeit thousands of games, so only its first few keep their details here."""
    failures = []
    for holder in run.parts:
        forfeits = Counter[int | None]()
        for row in holder.failures():
            forfeits[row.policy] += row.forfeited
            failures.append(
                Failure(
                    policy=None if row.policy is None else holder.part.policies[row.policy].title,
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


def summary_of(run: Run) -> AnySummary:
    """Its stored verdict, whose shape follows from its design's."""
    if (verdict := run.verdict()) is None:
        raise InputError(f"Run {run.row.name} is unfinished. Repeat its command to carry it on.")
    plain: type[AnySummary] = MatchSummary if run.design.paired else TournamentSummary
    summary: AnySummary = msgspec.json.decode(
        verdict.document, type=ComparisonSummary if run.design.pooled else plain
    )
    return summary
