"""What a reader should bear in mind about a run: before it is played, and with its verdict."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from arena.results.outcomes import columns_of
from arena.results.scoring import scoring_of
from arena.results.summary import MatchSummary, block_noun
from arena.running.adjustment import widening_warning
from arena.running.runs import Run
from arena.running.sides import Side
from arena.stats.bounds import Sample, spread
from arena.store.store import Store

TINY_COHORT = 16
_SEEDS_FOR_SUMS = 2_000  # enough to see whether the seats' scores add up to a constant


def cautions_before_play(policies: Sequence[Side]) -> Iterator[str]:
    firsts: dict[tuple[str, float], Side] = {}
    for policy in policies:
        first = firsts.setdefault(policy.player, policy)
        if first is policy:
            yield from (f"{policy.title}: {warning}" for warning in policy.traits.warnings)
        elif policy.role != "field":
            yield (
                f"{first.title} and {policy.title} have the same fingerprint: they are one policy."
            )


def match_cautions(
    store: Store, run: Run, summary: MatchSummary, differences: Sample
) -> Iterator[str]:
    details, noun = run.details, block_noun(summary.block_games)
    if summary.repeats:
        yield (
            f"{summary.repeats:,} {noun}s repeated an earlier {noun} move for move, and are not"
            " counted as evidence. Give the game more openings."
        )
    ran_out = summary.sprt is None or summary.sprt.accepted is None
    if len(run.seeds) < details.seeds_asked and ran_out:
        yield (
            f"The game ran out of openings: it had {len(run.seeds):,} for {details.seeds_asked:,}"
            " seeds."
        )
    if summary.pairs < TINY_COHORT:
        yield (
            f"With fewer than {TINY_COHORT} {noun}s, the bounds lean hard on normality. Treat this"
            " as a pilot."
        )
    elif differences[0] and np.ptp(differences) == 0 and summary.elo is None:
        yield (
            f"Every {noun} gave the same difference. If the seed does not change the game, this is"
            " one game repeated."
        )
    yield from scoring_of(details.game.scoring).cautions(differences)
    if run.format.sides_meet and _is_general_sum(store, run):
        yield (
            "This game looks general-sum: the seats' scores need not add up to a constant. Head to"
            " head then misleads, because it rewards harming the other side as much as scoring."
            " Compare both among the same others: --field SPEC, or --field self."
        )
    if details.adjuster and spread(differences) > (summary.delta.sd or math.inf):
        yield widening_warning(details.adjuster, "the difference")
    labels = ["the candidate", "the baseline", *(it.label for it in details.components[2:])]
    for each, label in zip(details.components, labels, strict=True):
        if details.evidence.label == "confirmatory" and not each.traits.training_known:
            yield (
                f"The training seeds of {label} are unknown, so the ledger cannot rule out"
                " an overlap."
            )


def _is_general_sum(store: Store, run: Run) -> bool:
    """Judged by the games that their own rules ended, and not the cap or a clock."""
    used, finished = min(len(run.seeds), _SEEDS_FOR_SUMS), []
    for slot in range(len(run.lineups)):
        games = columns_of(store, run, slot, used)
        cut_short = games.shared["capped"] + sum(seat["lost_on_time"] for seat in games.seats)
        finished.append(np.column_stack([seat["score"] for seat in games.seats])[cut_short == 0])
    scores = np.concatenate(finished)
    return len(scores) > 0 and scoring_of(run.details.game.scoring).is_general_sum(scores)
