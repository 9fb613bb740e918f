"""A comparison: a run of groups, or over a suite. Its games are in a tournament for each game."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from arena.running.runs import Run, RunKind
from arena.running.sides import Participants, Registered, Side
from arena.store.documents import from_json
from arena.store.runs import RunRow
from arena.store.store import Store

COMPARISON = "comparison"
About = Literal["policies", "methods", "mixed"]


class Part(Struct, frozen=True, kw_only=True):
    """One game. A score is normalised so that `low` is 0 and `high` is 1."""

    name: str
    low: float = 0.0
    high: float = 1.0
    request: str  # identifies its game, policies, seeds and limits


class Design(Registered, frozen=True, kw_only=True, omit_defaults=True):
    """The document that is hashed. Its own game and policies are those of the first part."""

    kind: Literal["comparison"]
    contest: RunKind
    suite: bool
    parts: list[Part]
    gates: list[str] = []
    objectives: list[str] = []


class ComparisonDetails(Participants, frozen=True, kw_only=True):
    title: str
    cohort: str


@dataclass(frozen=True)
class Comparison:
    row: RunRow
    design: Design
    details: ComparisonDetails
    runs: list[Run]  # one for each part that has been registered

    @classmethod
    def load(cls, store: Store, row: RunRow) -> Comparison:
        runs = [Run.load(store, each) for each in store.runs.children(row.id)]
        design = msgspec.json.decode(row.document, type=Design)
        return cls(row, design, from_json(row.details, ComparisonDetails), runs)

    @cached_property
    def sides(self) -> dict[str, list[Side]]:
        """Each side's members in the first game."""
        return members_by_side(self.details)

    @property
    def about(self) -> About:
        groups = {len(members) > 1 for members in self.sides.values()}
        return "mixed" if len(groups) > 1 else "methods" if any(groups) else "policies"

    @property
    def metrics(self) -> dict[str, list[str]]:
        """By game."""
        pairs = zip(self.design.parts, self.runs, strict=False)
        return {part.name: run.details.metrics for part, run in pairs}


def members_by_side(participants: Participants) -> dict[str, list[Side]]:
    """A side that is no group is its own one member."""
    sides: dict[str, list[Side]] = {}
    for each in participants.sides:
        sides.setdefault(each.group or each.title, []).append(each)
    return sides
