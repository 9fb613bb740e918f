"""Tables of outcomes from simulated scores, for Arena's own judge and ranker to read."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.design.formats import Meeting, Seating
from arena.design.model import Design, Part
from arena.design.runs import Details, Run
from arena.design.sides import Side
from arena.gates.gate import Gate
from arena.gates.syntax import parse_gate
from arena.judging.blocks import Blocks
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.play.records import NO_CAP, Limits
from arena.plugin.members import ScoringName
from arena.plugin.registry import Registry
from arena.seeds.ledger import SeedRequest
from arena.seeds.ranges import Seeds
from arena.specs.entries import GameEntry, Traits
from arena.specs.recipe import digest
from arena.specs.resolve import Resolver
from arena.stats.bounds import Sample
from arena.stats.rare import Range

Scores = Callable[[int, Meeting], Sequence[Sample]]  # from a game and a meeting: for each side

_NO_STORE: Any = None  # Estimators read the table alone.
_TRAITS = Traits(
    games=[],
    deterministic=True,
    metered=None,
    reads_hidden=False,
    trained_on=[],
    training_known=True,
    warnings=[],
    needs_budget=False,
)


@functools.cache
def resolver() -> Resolver:
    return Resolver(Registry(), Path.cwd())


def gate_of(text: str, design: Design) -> Gate:
    return parse_gate(text, resolver(), design.metrics)


def design_of(
    sides: int = 2,
    *,
    members: int = 1,
    games: int = 1,
    seats: int = 1,
    scoring: ScoringName = "points",
    score_range: Range | None = None,
    tables: Sequence[Seating] = (),
    gauntlet: bool = False,
) -> Design:
    """The members of a group are trained anew for each game."""
    recipe = resolver().resolve("policy", "random")

    def part(game: int) -> Part:
        named: dict[str, Any] = {"label": f"game{game}", "spec": "", "recipe": recipe}
        entry = GameEntry(
            **named,
            fingerprint=digest(game),
            seats=seats,
            metrics=[],
            max_moves=NO_CAP,
            deterministic=True,
            openings=None,
            seed_bits=32,
            family="synthetic",
            scoring=scoring,
            score_range=score_range,
        )
        policies = [
            Side(
                **named,
                name=f"{side}/{member}",
                fingerprint=digest([game, side, member]),
                traits=_TRAITS,
                group=f"side{side}" if members > 1 else None,
            )
            for side in range(sides)
            for member in range(members)
        ]
        return Part(
            game=entry,
            policies=policies,
            seeds=SeedRequest("", Seeds(), 0, False),
            limits=Limits(NO_CAP),
            tables=list(tables),
            gauntlet=gauntlet,
        )

    return Design(parts=list(map(part, range(games))), pooled=members * games > 1)


def outcomes_of(design: Design, scores: Scores) -> Outcomes:
    """A side's id is its number, in four digits."""
    run = Run(_NO_STORE, _NO_STORE, Details(design=design, home=""), Seeds(), {})
    first, meetings = design.first, []
    ids = {place: f"{side:04}" for side, own in enumerate(first.members) for place in own}
    for game, part in enumerate(design.parts):
        for meeting in part.format.meetings:
            places, samples = {ids[it]: it for it in meeting.sides}, scores(game, meeting)
            blocks = {id: Blocks({"score": it}, {}) for id, it in zip(places, samples, strict=True)}
            every = np.ones(len(samples[0]), bool)
            meetings.append(
                MeetingOutcomes(
                    game=game,
                    run=run,
                    meeting=meeting,
                    places=places,
                    blocks=blocks,
                    played=every,
                    counted=every,
                )
            )
    sides = {ids[own[0]]: [first.sides[it] for it in own] for own in first.members}
    return Outcomes(runs=[run], seeds=Seeds(), sides=sides, meetings=meetings)


def apart(design: Design, samples: Sequence[Sample]) -> Outcomes:
    """Of sides that each played the seeds of one game alone."""
    return outcomes_of(design, lambda _, meeting: [samples[meeting.sides[0]]])
