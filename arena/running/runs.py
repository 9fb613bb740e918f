"""A match or tournament: as it is proposed, and as it is read back from the store."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
from msgspec.structs import asdict

from arena.play.adjustment import Adjust
from arena.play.playing import Play
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.running.formats import Format, Seating, choose_tables, format_of
from arena.running.gates import Gate, objectives_of
from arena.running.sides import Absent, Participants, Registered, Side
from arena.seeds.ledger import Evidence, SeedRequest
from arena.seeds.ranges import Seeds, Span
from arena.specs.frozen_files import with_frozen_folder
from arena.specs.recipe import digest
from arena.stats.sequential import Sprt
from arena.store.documents import from_json
from arena.store.games import Selection
from arena.store.runs import Lineup, RunRow
from arena.store.store import Store

RunKind = Literal["match", "tournament"]
PLAYED_KINDS = ("match", "tournament")


class Edition(msgspec.Struct, frozen=True):
    """Which roster a tournament is of, and which of its tournaments it is."""

    roster: str
    number: int
    absent: list[str]


class Imported(msgspec.Struct, frozen=True):
    """Where games that were played elsewhere came from."""

    source: str
    content: str  # their hash


class Round(msgspec.Struct, frozen=True):
    """Which round of a halving a tournament is."""

    number: int
    of: int


class Dropped(msgspec.Struct, frozen=True):
    """A side that left a halving, with the round that it reached and its value there."""

    label: str
    fingerprint: str
    round: int
    seeds: int
    value: float | None


class Registration(Registered, frozen=True, kw_only=True, omit_defaults=True):
    """The document that is hashed. A field added later must default to the old behaviour."""

    kind: RunKind
    seeds: tuple[Span, ...]
    limits: Limits
    gates: list[str] = []
    objectives: list[str] = []
    sprt: Sprt | None = None
    gauntlet: bool = False
    tables: list[Seating] = []
    trust_work: bool = False
    stage: tuple[str, str] | None = None  # a study's run, and the stage's name
    of_comparison: bool = False  # if so, its sides may be members, and none need be a baseline
    edition: Edition | None = None
    imported: Imported | None = None
    round: Round | None = None
    games_each: int | None = None


class Details(Participants, frozen=True, kw_only=True):
    """What was known at registration, beyond the hashed document."""

    cohort: str
    seeds_asked: int
    evidence: Evidence
    candidates_tried: int  # on any of these seeds, this run's included
    earlier_confirmations: list[str]  # runs that tried to confirm against this baseline
    absent: list[Absent] = []
    dropped: list[Dropped] = []  # in the earlier rounds of a halving, the latest first


@dataclass(frozen=True)
class Run:
    row: RunRow
    registration: Registration
    details: Details
    lineups: list[Lineup]  # in the order of the format's seatings

    @classmethod
    def load(cls, store: Store, row: RunRow) -> Run:
        registration = msgspec.json.decode(row.document, type=Registration)
        text = with_frozen_folder(row.details, store.frozen_folder)
        details = from_json(text, Details)
        newer = registration.of_comparison or registration.round  # than runs without roles
        if registration.kind == "match" or (registration.stage and not newer):
            details = details.with_roles(baseline=1 if registration.kind == "match" else 0)
        return cls(row, registration, details, store.runs.lineups(row.id))

    @cached_property
    def format(self) -> Format:
        return format_of(self.details, self.registration.gauntlet, self.registration.tables)

    @cached_property
    def seeds(self) -> Seeds:
        return Seeds(self.registration.seeds)

    def seated(self, lineup: Lineup) -> list[Side]:
        return [self.details.policies[index] for index in lineup.policies]

    def selection(self, lineup: Lineup, used: int | None = None) -> Selection:
        """A lineup's games in this run: on all its seeds, or on the first `used`."""
        return Selection(
            run=self.row.id,
            lineup=lineup.id,
            used=len(self.seeds) if used is None else used,
            model=self.details.adjuster.fingerprint if self.details.adjuster else None,
        )

    def games_stored(self, store: Store) -> int:
        lineups = {lineup.id: lineup for lineup in self.lineups}.values()
        return sum(len(store.games.positions(self.selection(each))) for each in lineups)

    def games_reused(self, store: Store, used: int | None = None) -> int:
        """How many of its games other runs played."""
        borrowed = {each.id: each for each in self.lineups if each.first_run != self.row.id}
        return sum(store.games.count_reused(self.selection(it, used)) for it in borrowed.values())

    def seeds_used(self, store: Store) -> Seeds:
        """Without those after a sequential stop."""
        verdict = store.runs.verdict(self.row.id)
        return self.seeds.head(verdict.seeds_used) if verdict and verdict.seeds_used else self.seeds


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A run that has been checked but not yet registered."""

    kind: RunKind
    participants: Participants
    seeds: SeedRequest
    limits: Limits
    gates: list[Gate] = dataclasses.field(default_factory=list)
    sprt: Sprt | None = None
    gauntlet: bool = False
    trust_work: bool = False
    stage: tuple[str, str] | None = None
    parent: int | None = None
    final_stage: bool = False
    of_comparison: bool = False
    rehearsed: bool = False
    games_each: int | None = None
    sample: list[Seating] = dataclasses.field(default_factory=list)  # in place of all its meetings
    edition: Edition | None = None
    imported: Imported | None = None
    round: Round | None = None
    absent: list[Absent] = dataclasses.field(default_factory=list)
    dropped: list[Dropped] = dataclasses.field(default_factory=list)
    follows: Run | None = None  # the roster's last edition

    @cached_property
    def tables(self) -> list[Seating]:
        if self.of_comparison:  # Its sides meet in pairs, so that each result is of two members.
            return []
        return self.sample or choose_tables(self.participants, self.gauntlet)

    @cached_property
    def format(self) -> Format:
        return format_of(self.participants, self.gauntlet, self.tables)

    def registration(self, seeds: Seeds) -> Registration:
        return Registration(
            **asdict(self.participants.registered()),
            kind=self.kind,
            seeds=seeds.spans,
            limits=self.limits,
            gates=[gate.text for gate in self.gates],
            objectives=objectives_of(self.gates),
            sprt=self.sprt,
            gauntlet=self.gauntlet,
            tables=self.tables,
            trust_work=self.trust_work,
            stage=self.stage,
            of_comparison=self.of_comparison,
            edition=self.edition,
            imported=self.imported,
            round=self.round,
            games_each=self.games_each,
        )

    @cached_property
    def request(self) -> str:
        """Identifies the command, even where the ledger chooses its seeds."""
        return digest([msgspec.to_builtins(self.registration(Seeds())), self.seeds.identity])

    def key(self, seating: Seating) -> str:
        policies = [self.participants.policies[index] for index in seating]
        return lineup_key(self.participants.game.fingerprint, policies, self.limits)

    def shares(self, seating: Seating) -> bool:
        """Whether these games would come out the same in any run."""
        seated = (self.participants.policies[index] for index in seating)
        deterministic = all(each.traits.deterministic for each in seated)
        return deterministic and self.participants.game.deterministic and not self.limits.timed


def lineup_key(game: str, seated: list[Side], limits: Limits) -> str:
    """With a seed, this identifies a deterministic game."""
    budgets = [msgspec.to_builtins(limits.with_odds(each.odds)) for each in seated]
    alike = all(each == budgets[0] for each in budgets)
    return digest([game, [each.fingerprint for each in seated], budgets[0] if alike else budgets])


def play_task(
    participants: Participants, seating: Seating, limits: Limits, seeds: list[int]
) -> Play:
    """The task of playing games that are not to be stored, or adjusted."""
    policies = (participants.policies[index] for index in seating)
    seated = tuple(Seated(it.recipe, limits.with_odds(it.odds), it.anew) for it in policies)
    return Play(game=participants.game, seated=seated, seeds=seeds)


def adjust_task(participants: Participants, limits: Limits) -> Adjust | None:
    model = participants.adjuster
    if model is None:
        return None
    return Adjust(game=participants.game, model=model.recipe, max_moves=limits.max_moves)


def longest_budget(participants: Participants, limits: Limits) -> Limits:
    return limits.with_odds(max(each.odds for each in participants.policies))
