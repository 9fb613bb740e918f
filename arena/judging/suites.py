"""What the standings of groups, or of a suite, hold beyond their rows."""

from __future__ import annotations

import dataclasses
import itertools

import numpy as np

from arena.gates.expressions import Measure, finite
from arena.gates.syntax import parse_objective
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.rows import Estimate, GameRow, Improvement, Suite
from arena.specs.resolve import Resolver
from arena.stats.level import Level
from arena.stats.ranking import ALPHA

_PROFILE_POINTS = 101


def suite_of(outcomes: Outcomes, resolver: Resolver, level: Level) -> Suite:
    """From outcomes that are whole."""
    design, members = outcomes.design, ByMembers(outcomes, level=level)
    ids, is_suite = members.ids, design.first.name is not None

    def measure(text: str, game: str | None = None) -> Measure:
        return dataclasses.replace(parse_objective(text, resolver, design.metrics), game=game)

    def estimate(of: Measure, sides: list[int]) -> Estimate:
        figures = float(members.statistic(of, sides)(None)), *members.interval(of, sides, ALPHA / 2)
        return Estimate(*map(finite, figures))

    def estimates(of: Measure) -> dict[str, Estimate]:
        return {id: estimate(of, [side]) for side, id in enumerate(ids)}

    raw, better = members.scores("score", normalised=False), measure("improvement")
    tables = {id: members.scores("score").table(side) for side, id in enumerate(ids)}
    seen = [end for each in tables.values() for end in (each.min(), each.max())] + [0, 1] * is_suite
    thresholds = np.linspace(min(seen), max(seen), _PROFILE_POINTS)
    names = ["mean", "median", "iqm", *["optimality_gap"] * is_suite]
    return Suite(
        about=design.about,
        normalised=is_suite,
        aggregates={name: estimates(measure(name)) for name in names},
        improvements=[
            Improvement(ids[one], ids[other], estimate(better, [one, other]))
            for one, other in itertools.combinations(range(len(ids)), 2)
            if not design.in_order  # which has hundreds of pairs, and shows none
        ],
        games=[
            GameRow(
                name=part.key,
                game=part.game.label,
                run=run.row.name,
                low=part.low,
                high=part.high,
                seeds=raw.seeds[game],
                scores=estimates(measure("mean(score)", part.key)),
                members={id: raw.table(side)[game].tolist() for side, id in enumerate(ids)},
            )
            for game, (part, run) in enumerate(
                zip(design.parts, outcomes.runs[0].parts, strict=True)
            )
        ],
        thresholds=thresholds.tolist(),
        profiles={
            id: (table[..., None] > thresholds).mean(axis=(0, 1)).tolist()
            for id, table in tables.items()
        },
    )
