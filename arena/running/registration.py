"""What is fixed before the first game of a match or tournament, and the run that it opens."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from arena.play.records import Limits
from arena.running.gates import Gate
from arena.seeds.ledger import RESERVED, Evidence, Ledger, SeedRequest
from arena.seeds.ranges import Seeds, Span
from arena.specs.entries import Entry, GameEntry
from arena.specs.frozen_files import with_frozen_folder
from arena.specs.recipe import digest
from arena.stats.sequential import Sprt
from arena.store.runs import Lineup, RunRow
from arena.store.store import Store

RunKind = Literal["match", "tournament"]
PLAYED_KINDS = ("match", "tournament")
MAX_POLICIES = 1_000


class Registration(Struct, frozen=True, omit_defaults=True):
    """The document that is hashed. A field added later must default to the old behaviour."""

    kind: RunKind
    game: str
    policies: list[str]
    seeds: tuple[Span, ...]
    limits: Limits
    gates: list[str] = []
    objectives: list[str] = []
    sprt: Sprt | None = None
    gauntlet: bool = False
    trust_work: bool = False
    stage: tuple[str, str] | None = None  # a study's run, and the stage's name
    luck_model: str | None = None

    @property
    def candidates(self) -> list[str]:
        """A match lists its baseline last, and a stage's tournament first."""
        if self.kind == "match":
            return self.policies[:1]
        return self.policies[1:] if self.stage else self.policies


class Details(Struct, frozen=True):
    """What was known at registration, beyond the hashed document."""

    game: GameEntry
    policies: list[Entry]
    cohort: str
    seeds_asked: int
    evidence: Evidence
    candidates_tried: int  # on any of these seeds, this run's included
    earlier_confirmations: list[str]  # runs that tried to confirm against this baseline
    luck_model: Entry | None = None


@dataclass(frozen=True)
class Run:
    row: RunRow
    registration: Registration
    details: Details
    lineups: list[Lineup]

    @classmethod
    def load(cls, store: Store, row: RunRow) -> Run:
        registration = msgspec.json.decode(row.document, type=Registration)
        details = msgspec.json.decode(
            with_frozen_folder(row.details, store.frozen_folder), type=Details
        )
        return cls(row, registration, details, store.runs.lineups(row.id))

    @property
    def seeds(self) -> Seeds:
        return Seeds(self.registration.seeds)

    @property
    def metrics(self) -> list[str]:
        return self.details.game.all_metrics(self.details.luck_model)

    def games_stored(self, store: Store) -> int:
        lineups = {lineup.id for lineup in self.lineups}
        return sum(
            len(store.games.positions(self.row.id, each, len(self.seeds))) for each in lineups
        )

    def seeds_used(self, store: Store) -> Seeds:
        """Without those after a sequential stop."""
        verdict = store.runs.verdict(self.row.id)
        return self.seeds.head(verdict.seeds_used) if verdict and verdict.seeds_used else self.seeds


@dataclass(frozen=True)
class Proposal:
    """A run that has been checked but not yet registered."""

    kind: RunKind
    game: GameEntry
    policies: list[Entry]
    draw: SeedRequest
    limits: Limits
    gates: list[Gate] = field(default_factory=list)
    sprt: Sprt | None = None
    gauntlet: bool = False
    trust_work: bool = False
    stage: tuple[str, str] | None = None
    parent: int | None = None
    final_stage: bool = False
    luck_model: Entry | None = None

    def registration(self, seeds: Seeds) -> Registration:
        return Registration(
            self.kind,
            self.game.fingerprint,
            [policy.fingerprint for policy in self.policies],
            seeds.spans,
            self.limits,
            [gate.text for gate in self.gates],
            objectives_of(self.gates),
            self.sprt,
            self.gauntlet,
            self.trust_work,
            self.stage,
            self.luck_model.fingerprint if self.luck_model else None,
        )

    @property
    def learners(self) -> list[Entry]:
        """All that may have been trained on some seeds."""
        return [*self.policies, *filter(None, [self.luck_model])]

    @property
    def request(self) -> str:
        """Identifies the command, even where the ledger chooses its seeds."""
        return digest([msgspec.to_builtins(self.registration(Seeds())), self.draw.identity])

    def seatings(self) -> list[tuple[int, ...]]:
        indices = range(len(self.policies))
        if self.game.seats == 1:
            return [(index,) for index in indices]
        pairings = (p for p in itertools.combinations(indices, 2) if p[0] == 0 or not self.gauntlet)
        return [seating for pairing in pairings for seating in (pairing, pairing[::-1])]

    def key(self, seating: tuple[int, ...]) -> str:
        policies = [self.policies[index].fingerprint for index in seating]
        return lineup_key(self.game.fingerprint, policies, self.limits)

    def shares(self, seating: tuple[int, ...]) -> bool:
        """Whether these games would come out the same in any run."""
        policies = all(self.policies[index].traits.deterministic for index in seating)
        return policies and self.game.deterministic and not self.limits.timed


def objectives_of(gates: list[Gate]) -> list[str]:
    return [measure.recipe.fingerprint for gate in gates for measure in gate.measures]


def lineup_key(game: str, policies: list[str], limits: Limits) -> str:
    """With a seed, this identifies a deterministic game. Takes fingerprints."""
    return digest([game, policies, msgspec.to_builtins(limits)])


def register(store: Store, ledger: Ledger, proposal: Proposal, fresh: bool) -> Run:
    """The run to carry on, or else a new one. One transaction, so no two take the same seeds."""
    if not store.runs.latest(request=proposal.request):
        _admit(store, ledger, proposal)  # A refusal should not create the store.
    with store.writing():
        if earlier := store.runs.latest(request=proposal.request):
            seeds, evidence = Run.load(store, earlier).seeds, None
        else:
            seeds, evidence = _admit(store, ledger, proposal)
        document = msgspec.to_builtins(proposal.registration(seeds))
        earlier = store.runs.latest(hash=digest(document))
        if earlier and not fresh:
            return Run.load(store, earlier)
        if earlier:
            evidence = _second_look(Run.load(store, earlier))
        assert evidence
        others = [
            Run.load(store, row)
            for row in store.runs.of_family(proposal.game.family)
            if row.kind in PLAYED_KINDS
        ]
        details = _details(ledger, proposal, seeds, evidence, others)
        row = store.runs.add(
            proposal.kind,
            document,
            details,
            request=proposal.request,
            family=proposal.game.family,
            parent=proposal.parent,
        )
        store.runs.add_seeds(row.id, "play", seeds.spans)
        store.runs.add_seeds(row.id, "look", ledger.marks(seeds).spans)
        store.runs.add_seeds(row.id, "training", ledger.trained(proposal.learners).spans)
        _seat(store, row.id, proposal, None if fresh else _inheritable(proposal, seeds, others))
        return Run.load(store, row)


def _admit(store: Store, ledger: Ledger, proposal: Proposal) -> tuple[Seeds, Evidence | None]:
    """The seeds, with no evidence if the same run was registered under another spelling of them."""
    seeds = ledger.take(proposal.draw, proposal.learners)
    ledger.refuse_fitted(seeds, proposal.luck_model)
    if store.runs.latest(hash=digest(msgspec.to_builtins(proposal.registration(seeds)))):
        return seeds, None
    return seeds, ledger.admit(seeds, proposal.policies, final_stage=proposal.final_stage)


def _second_look(earlier: Run) -> Evidence:
    if earlier.details.evidence.label == "exploratory":
        return earlier.details.evidence
    return Evidence("exploratory", f"these seeds were already seen in run {earlier.row.name}")


def _details(
    ledger: Ledger, proposal: Proposal, seeds: Seeds, evidence: Evidence, others: list[Run]
) -> Details:
    tried = set(proposal.registration(seeds).candidates)
    confirmations = []
    reserved, marks, uses = ledger.with_role(*RESERVED), ledger.marks(seeds), ledger.uses()
    for other in others:
        if marks & uses.get((other.row.name, "look"), Seeds()):
            tried.update(other.registration.candidates)
        same_baseline = other.registration.policies[-1] == proposal.policies[-1].fingerprint
        if proposal.kind == other.row.kind == "match" and same_baseline and other.seeds & reserved:
            confirmations.append(other.row.name)
    return Details(
        proposal.game,
        proposal.policies,
        proposal.draw.label,
        proposal.draw.count,
        evidence,
        len(tried),
        confirmations,
        proposal.luck_model,
    )


def _inheritable(proposal: Proposal, seeds: Seeds, others: list[Run]) -> dict[str, int]:
    """The lineups of earlier tournaments that this one extends, by key."""
    mine = proposal.registration(seeds)
    return {
        lineup.key: lineup.id
        for other in others
        if mine.kind == other.row.kind == "tournament"
        and mine.seeds == other.registration.seeds
        and set(other.registration.policies) <= set(mine.policies)
        for lineup in other.lineups
    }


def _seat(store: Store, run: int, proposal: Proposal, inheritable: dict[str, int] | None) -> None:
    """Give each seating its lineup. With no `inheritable` at all, nothing is reused."""
    shared: dict[str, int] = {}
    for slot, seating in enumerate(proposal.seatings()):
        key, shares = proposal.key(seating), proposal.shares(seating)
        lineup = shared.get(key)
        if lineup is None and inheritable is not None:
            lineup = store.runs.shared_lineup(key) if shares else inheritable.get(key)
        if lineup is None:
            lineup = store.runs.add_lineup(run, key, shares)
        if shares:
            shared[key] = lineup
        store.runs.seat(run, slot, lineup, seating)
