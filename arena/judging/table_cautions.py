"""What a reader should bear in mind about a leaderboard's table."""

from __future__ import annotations

import math
from collections.abc import Iterator

from arena.gates.expressions import Measure
from arena.judging.blocks import Blocks
from arena.judging.cautions import (
    unlisted_files,
    unused_work,
)
from arena.judging.meetings import can_be_fitted
from arena.judging.outcomes import Outcomes
from arena.judging.ranges import assumed_range, assumption_text
from arena.judging.rows import Standings


def table_cautions(
    table: Standings, outcomes: Outcomes, blocks: dict[str, Blocks], by: Measure | None
) -> Iterator[str]:
    run, part, rows = outcomes.runs[-1], outcomes.design.first, table.policies
    ranked = [row.id for row in rows if row.rank]
    holders = (holder for each in outcomes.runs for holder in each.parts)
    yield from dict.fromkeys(text for each in holders for text in unlisted_files(each))
    for row in rows:
        yield from unused_work(run, outcomes.sides[row.id][0], row.label, row.work_per_move)
    steps = {row.label: row.step for row in rows if row.label == row.series and not row.commit}
    if len(set(steps.values())) > 1:
        own = ", ".join(f"{label}@{step}" for label, step in steps.items())
        yield f"The last checkpoints are of unlike steps: {own}. For equal training, name a step."
    if apart := {id for each in outcomes.meetings if each.unpaired for id in each.places}:
        names = dict.fromkeys(row.series or row.label for row in rows if row.id in apart)
        yield f"{', '.join(names)}: compared unpaired, as the scores are not of this run's seeds."
    if by and not outcomes.design.pooled:
        assumed = assumed_range(part, by.metric, *(blocks[id][by.metric] for id in ranked))
        if assumed.source == "seen" and ranked:
            yield assumption_text(by.metric, assumed)
    if table.fitted:
        yield (
            "Not all the possible meetings were played, so each value is an estimate of what the"
            " side would score in them all. The column `scored` has what it did score."
        )
    if table.cycles:
        labels = {row.id: row.label for row in rows}
        first, *others = (labels[id] for id in table.cycles[0])
        more = f" Other sides form {len(table.cycles) - 1} more." if table.cycles[1:] else ""
        yield (
            f"The results contain a significant cycle: {first} beats "
            f"{', which beats '.join([*others, first])}.{more} Strength is not transitive here, so"
            " the ranking depends on who entered. See each side's worst result."
        )


def is_fitted(outcomes: Outcomes, ranked: list[str], by: Measure | None) -> bool:
    if not by or outcomes.design.pooled or not can_be_fitted(outcomes.design.first, by.metric):
        return False
    tables = [each.places for each in outcomes.among(ranked).meetings]
    return 0 < len(tables) < math.comb(len(ranked), max(map(len, tables), default=0))
