"""A run as it is read back from the store."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from arena.design.model import Design, Part
from arena.design.sides import Side
from arena.seeds.ledger import Evidence
from arena.seeds.ranges import Seeds
from arena.specs.moving import moved
from arena.stats.level import Level, share_of_attempt
from arena.stats.sequential import Sprt
from arena.store.games import Selection
from arena.store.runs import FailureRow, Lineup, RunRow, VerdictRow
from arena.store.store import Store


class Details(Struct, frozen=True, kw_only=True):
    """What was known at registration, beyond the document that was hashed."""

    design: Design
    home: str  # the store's folder, so that paths can be followed after a move
    evidence: Evidence | None = None  # of a run that has seeds of its own
    candidates_tried: int = 0  # on any of these seeds, this run's included
    earlier_confirmations: list[str] = []  # runs that tried to confirm against this baseline
    attempt: int = 1  # to confirm these sides, in this game and at this budget
    chosen_from: int = 1  # the sides that had played these seeds, if the candidate was among them
    practice_games: int | None = None
    predecessor: str | None = None  # the study of the same name before it
    warnings: list[str] = []


@dataclass(frozen=True, eq=False)
class Run:
    """A run holds the games of one part; or else it has parts, or steps, which do."""

    store: Store
    row: RunRow
    details: Details
    seeds: Seeds  # none, unless it holds games
    plan: dict[str, Any]  # the terms of its procedure

    @classmethod
    def load(cls, store: Store, row: RunRow) -> Run:
        registration, details = store.runs.documents(row)
        seeds = Seeds(tuple(map(tuple, registration["seeds"])))
        return cls(store, row, msgspec.convert(details, Details), seeds, registration["plan"])

    @property
    def design(self) -> Design:
        return self.details.design

    @property
    def part(self) -> Part:
        return self.design.first

    @cached_property
    def parts(self) -> list[Run]:
        """The runs that hold its own games: itself, or one for each game of a pooled design."""
        if self.plan:
            return []
        return self.children() if self.design.pooled else [self]

    @cached_property
    def lineups(self) -> list[Lineup]:
        """In the order of the format's seatings."""
        return self.store.runs.lineups(self.row.id)

    @property
    def evidence(self) -> Evidence:
        """The weakest of its parts'."""
        own = (each.details.evidence for each in self.parts if each.details.evidence)
        unplayed = Evidence("exploratory", "it has no seeds of its own")
        return max(own, key=lambda it: it.label == "exploratory", default=unplayed)

    @property
    def chosen_from(self) -> int:
        return max(self.details.chosen_from, self.design.chosen_from)

    @property
    def level(self) -> Level:
        share = share_of_attempt(self.details.attempt) / self.chosen_from
        return Level(share, max(len(it.seeds) for it in self.parts) if self.design.sprt else 0)

    @property
    def sprt(self) -> Sprt | None:
        """As it is run: with its rate of false passes at the run's level."""
        sprt = self.design.sprt
        return sprt and msgspec.structs.replace(sprt, alpha=sprt.alpha * self.level.share)

    @property
    def is_testing(self) -> bool:
        """Whether it holds the games of a sequential test that has not stopped."""
        return bool(self.design.sprt) and not (self.design.pooled or self.plan or self.verdict())

    def barred(self) -> set[int]:
        """The places of the policies that a check, and not a game, has found at fault."""
        own = (each for each in self.failures() if each.stands and each.lineup is None)
        return {each.policy for each in own if each.policy is not None}

    def children(self) -> list[Run]:
        return [Run.load(self.store, row) for row in self.store.runs.children(self.row.id)]

    def steps(self) -> dict[str, Run]:
        """By name. After a retry has led to other steps, the newest of each name."""
        return {each.row.step or "": each for each in self.children()}

    def holders(self) -> list[Run]:
        """The runs that hold its games, and those of its steps."""
        return [it for step in self.children() for it in step.parts] if self.plan else self.parts

    def practice_games(self) -> int:
        """With those of its steps."""
        return sum(each.details.practice_games or 0 for each in (self, *self.children()))

    def spent(self) -> dict[str, float]:
        return self.store.spending.of(self.row.id)

    def verdict(self) -> VerdictRow | None:
        return self.store.runs.verdict(self.row.id)

    def failures(self) -> list[FailureRow]:
        return self.store.runs.failures(self.row.id)

    def located(self) -> Design:
        """Its design, with every file where it lies now that the store may have moved."""
        home, path = self.details.home, self.store.path
        return self.design.with_parts(lambda it: it.with_recipes(lambda r: moved(r, home, path)))

    def seated(self, lineup: Lineup) -> list[Side]:
        return [self.part.policies[index] for index in lineup.policies]

    def selection(self, lineup: Lineup, used: int | None = None) -> Selection:
        """A lineup's games in this run: on all its seeds, or on the first `used`."""
        model = self.part.luck_model
        return Selection(
            run=self.row.id,
            lineup=lineup,
            used=len(self.seeds) if used is None else used,
            model=model.fingerprint if model else None,
        )

    def seeds_used(self) -> Seeds:
        """Without those after a sequential stop."""
        verdict = self.verdict()
        return self.seeds.head(verdict.seeds_used) if verdict and verdict.seeds_used else self.seeds

    def count_games(
        self, used: int | None = None, *, reused: bool = False, new: bool = False
    ) -> int:
        """Those stored. `reused` are played by other runs, and `new` are in no earlier step."""
        total = 0
        for part in self.parts:
            for lineup in {each.id: each for each in part.lineups}.values():
                if not (reused and lineup.first_run == part.row.id):
                    positions = self.store.games.positions(part.selection(lineup, used), reused)
                    total += int((positions >= lineup.repeated * new).sum())
        return total


def last_tournament(store: Store, roster: str | None) -> Run | None:
    """The one that was last asked of that roster."""
    row = store.runs.last_asked_for(roster) if roster else None
    return Run.load(store, row) if row else None
