"""What a reader should bear in mind about a leaderboard's table."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from arena.gates.expressions import Measure
from arena.judging.blocks import Blocks
from arena.judging.cautions import (
    fit_would_help,
    unlisted_files,
    unused_work,
    widening_warning,
    with_fitted_luck,
)
from arena.judging.outcomes import Outcomes
from arena.judging.ranges import assumed_range, assumption_text
from arena.judging.rows import Standings
from arena.play.games import ADJUSTED
from arena.stats.bounds import spread
from arena.stats.rare import is_mostly_tied

_FEW_MEMBERS = 5


def table_cautions(
    table: Standings, outcomes: Outcomes, blocks: dict[str, Blocks], by: Measure | None
) -> Iterator[str]:
    run, part, rows = outcomes.runs[-1], outcomes.design.first, table.policies
    ranked = [row.id for row in rows if row.rank]
    if table.dropped:
        yield (
            f"These are the last of {len(table.dropped) + len(rows):,} sides. Being chosen"
            " flatters their scores, and the winner's most: confirm it on validation seeds."
        )
    if few := [row.label for row in rows if 1 < row.members < _FEW_MEMBERS]:
        yield (
            f"With fewer than {_FEW_MEMBERS} members in {' and '.join(few)}, the bounds lean hard"
            " on normality: a training run that fails now and then may not have turned up."
        )
    if by and part.sides_meet:
        meetings = (sorted(each.places) for each in outcomes.among(ranked).meetings)
        met = {pair for ids in meetings for pair in itertools.combinations(ids, 2)}
        if len(met) < math.comb(len(ranked), 2):
            yield (
                "Not every pair of sides met, so their scores were made against different"
                " opponents. Compare only sides that had the same ones."
            )
    holders = (holder for each in outcomes.runs for holder in each.parts)
    yield from dict.fromkeys(text for each in holders for text in unlisted_files(each))
    for row in rows:
        yield from unused_work(run, outcomes.sides[row.id][0], row.label, row.work_per_move)
    if by and by.recipe.name == "mean" and not outcomes.design.pooled:
        samples = [blocks[id][by.metric] for id in ranked]
        if any(map(is_mostly_tied, samples)):
            yield assumption_text(by.metric, assumed_range(part, by.metric, *samples))
    if part.luck_model and not part.luck_fit:
        own = {row.label: blocks[row.id] for row in rows}
        if wider := [key for key, it in own.items() if spread(it[ADJUSTED]) > spread(it["score"])]:
            yield widening_warning(part.luck_model, ", ".join(wider))
        plain = [blocks[id][ADJUSTED] for id in ranked]
        yield from fit_would_help(plain, [with_fitted_luck(blocks[id]) for id in ranked])
    if table.cycles:
        labels = {row.id: row.label for row in rows}
        first, *others = (labels[id] for id in table.cycles[0])
        more = f" Other sides form {len(table.cycles) - 1} more." if table.cycles[1:] else ""
        yield (
            f"The results contain a significant cycle: {first} beats "
            f"{', which beats '.join([*others, first])}.{more} Strength is not transitive here, so"
            " the ranking depends on who entered. See each side's worst result."
        )
