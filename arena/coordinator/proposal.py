"""A run that has been drafted, and is not registered yet."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from arena.design.model import Design
from arena.design.runs import Run
from arena.seeds.ranges import Seeds
from arena.specs.recipe import digest
from arena.store.runs import RunRow, VerdictRow

# A procedure yields each design that it wants played, and is sent the finished run.
Steps = Generator["Proposal", Run, VerdictRow]


@dataclass(frozen=True)
class Plan:
    """What a run has if its games are played by steps."""

    kind: str
    terms: Struct | None  # which are registered, unless they are already
    steps: Callable[[Run], Steps]
    title: str | None = None
    cohort: str | None = None  # if that is not its design's
    alias: str | None = None  # a further key to find it by
    # Called for a new run alone. It may refuse it, and returns any further details.
    prepare: Callable[[], dict[str, Any]] = dict


@dataclass(frozen=True)
class Proposal:
    design: Design
    plan: Plan | None = None
    step: str | None = None  # what its parent calls it
    may_open_final: bool = False
    practice_games: int = 0  # that drafting it took
    store_games: Callable[[Run], None] | None = None  # if they were played elsewhere
    own_kind: str | None = None  # if its design does not say
    registered: RunRow | None = None  # the run to carry on, if that is known

    @property
    def kind(self) -> str:
        if kind := self.plan.kind if self.plan else self.own_kind:
            return kind
        return (
            "comparison" if self.design.pooled else "match" if self.design.paired else "tournament"
        )

    @property
    def holds_games(self) -> bool:
        return not (self.plan or self.design.pooled)

    @property
    def parts(self) -> list[Proposal]:
        """The runs that will hold the games of a pooled design."""
        return [
            Proposal(self.design.of_part(part), step=part.key, may_open_final=self.may_open_final)
            for part in self.design.parts
            if self.design.pooled and not self.plan
        ]

    def registration(self, parent: RunRow | None, seeds: Seeds | None = None) -> dict[str, Any]:
        """The document that is hashed. Without `seeds` it identifies the request."""
        taken = seeds is not None and self.holds_games
        document: dict[str, Any] = msgspec.to_builtins(
            {
                "kind": self.kind,
                "design": self.design.terms(),
                "tables": digest([part.tables for part in self.design.parts]),
                "plan": self.plan.terms if self.plan else {},
                "step": parent and [parent.name, self.step],
                "seeds": seeds.spans if seeds else [],
                "asked": None if taken else [part.seeds.identity for part in self.design.parts],
            }
        )
        return document

    def is_met_by(self, run: Run) -> bool:
        """Whether it is this run of an older format, whose hash was made in another way."""
        if run.row.kind != self.kind:
            return False
        terms = self.plan.terms if self.plan else None
        stored = terms and msgspec.convert(run.plan, type(terms))
        design = msgspec.structs.replace(
            self.design, roster=run.design.roster, objectives=run.design.objectives
        )
        return _plain(terms) == _plain(stored) and design.is_met_by(run.design)


def _plain(terms: object) -> object:
    """Without what older formats recorded otherwise: objectives' fingerprints, and open pools."""
    value = msgspec.to_builtins(terms)
    if isinstance(value, dict):
        apart = "pool" if value.get("open") else "objectives"
        return {key: _plain(each) for key, each in value.items() if key != apart}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
