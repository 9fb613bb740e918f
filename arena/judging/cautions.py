"""What a reader should bear in mind about a run: before it is played, and with its verdict."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from arena.checks.audit import STUNTED
from arena.design.runs import Run
from arena.design.sides import Side
from arena.judging.blocks import Blocks, figures_of
from arena.judging.outcomes import Outcomes
from arena.judging.scoring import scoring_of
from arena.judging.summary import MatchSummary, block_noun
from arena.play.games import ADJUSTED
from arena.specs.entries import Entry, GameEntry
from arena.stats.bounds import Sample, spread
from arena.stats.luck_fit import fitted

TINY_COHORT = 16
_FEWEST_FOR_ADVICE = 32
_WORTH_FITTING = 0.8
_LEAST_USED = 0.02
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


def unlisted_files(run: Run) -> Iterator[str]:
    """Names the files that a run's components read during play, beyond their fingerprints."""
    parts: list[Entry | GameEntry] = [*run.part.policies, run.part.game]
    lineups = {lineup.id for lineup in run.lineups}
    for part in {each.fingerprint: each for each in parts if not each.recipe.bundled}.values():
        if names := run.store.inputs.names_read(part.fingerprint, lineups):
            yield (
                f"{part.label} read {', '.join(names[:5])}{', ...' * bool(names[5:])} during play,"
                " which its fingerprint does not cover. Its games are reused only until that"
                " changes. List it in files=[...], so that each version is a policy of its own."
            )


def unused_work(run: Run, side: Side, label: str, work_per_move: float | None) -> Iterator[str]:
    """A search that has no limit of its own should use about all that it is given."""
    asked = run.part.limits.with_odds(side.odds).work
    if asked and side.traits.needs_budget and work_per_move and work_per_move < asked * _LEAST_USED:
        yield f"{label} used {work_per_move:,.0f} of its {asked:,} work a move. {STUNTED}"


def match_cautions(
    run: Run, summary: MatchSummary, outcomes: Outcomes, differences: Sample
) -> Iterator[str]:
    part, noun = run.part, block_noun(summary.block_games)
    for side, own in zip(part.sides, (summary.candidate, summary.baseline), strict=True):
        yield from unused_work(run, side, own.label, own.work_per_move)
    if summary.repeats:
        yield (
            f"{summary.repeats:,} {noun}s repeated an earlier {noun} move for move, and are not"
            " counted as evidence. Give the game more openings."
        )
    ran_out = summary.sprt is None or summary.sprt.accepted is None
    if len(run.seeds) < part.seeds.count and ran_out:
        yield (
            f"The game ran out of openings: it had {len(run.seeds):,} for {part.seeds.count:,}"
            " seeds."
        )
    if summary.pairs < TINY_COHORT:
        why = "" if summary.delta.assumed else " The bounds lean hard on normality."
        yield f"With fewer than {TINY_COHORT} {noun}s, treat this as a pilot.{why}"
    elif differences[0] and np.ptp(differences) == 0 and summary.elo is None:
        yield (
            f"Every {noun} gave the same difference. If the seed does not change the game, this is"
            " one game repeated."
        )
    if (summary.adjusted_delta or summary.delta).method == "student":
        yield from scoring_of(part.game.scoring).cautions(differences)
    if part.score_range and _breaks_range(run, part.score_range):
        yield (
            "Some scores lie outside the registered --score-range, so it was widened to hold them."
            " Worse ones may be possible too."
        )
    yield from unlisted_files(run)
    if part.sides_meet and _is_general_sum(run):
        yield (
            "This game looks general-sum: the seats' scores need not add up to a constant. Head to"
            " head then misleads, because it rewards harming the other side as much as scoring."
            " Compare both among the same others: --field SPEC, or --field self."
        )
    if part.luck_model and not part.luck_fit:
        if spread(differences) > (summary.delta.sd or math.inf):
            yield widening_warning(part.luck_model, "the difference")
        one, other = map(with_fitted_luck, outcomes.by_side().values())
        yield from fit_would_help([differences], [one - other])
    # An overlap could only flatter the side that had it, so it matters if that side has won.
    favoured = {"pass": 0, "fail": 1}.get(summary.verdict)
    confirms = run.evidence.label == "confirmatory"
    if confirms and favoured is not None and not part.sides[favoured].traits.training_known:
        yield (
            f"The training seeds of the {part.sides[favoured].role} are unknown, so the ledger"
            " cannot rule out that it learned from these. It can list them in `trained_on`."
        )


def widening_warning(model: Entry, whose: str) -> str:
    return (
        f"The luck model {model.label} widens the spread of {whose}, which it should narrow. The "
        "bounds still hold. A model should predict the points that remain to the policy, so a "
        "weak policy wants it scaled down, as --luck-fit does."
    )


def fit_would_help(plain: Sequence[Sample], fitted: Sequence[Sample]) -> Iterator[str]:
    """From the same samples, with the model's own coefficient and with a fitted one."""
    if plain and min(map(len, plain)) >= _FEWEST_FOR_ADVICE:
        now, then = (sum(float(each.var()) for each in samples) for samples in (plain, fitted))
        if then < _WORTH_FITTING * now:
            yield f"With --luck-fit, these games would have had {then / now:.0%} of this variance."


def with_fitted_luck(blocks: Blocks) -> Sample:
    return fitted(blocks["score"], blocks["score"] - blocks[ADJUSTED])


def _breaks_range(run: Run, limits: tuple[float, float]) -> bool:
    games = (figures_of(run, slot, len(run.seeds)) for slot in range(len(run.lineups)))
    scores = (seat["score"] for each in games for seat in each.seats)
    return any(((each < limits[0]) | (each > limits[1])).any() for each in scores)


def _is_general_sum(run: Run) -> bool:
    """Judged by the games that their own rules ended, and not the cap or a clock."""
    used, finished = min(len(run.seeds), _SEEDS_FOR_SUMS), []
    for slot in range(len(run.lineups)):
        games = figures_of(run, slot, used)
        cut_short = sum((seat["lost_on_time"] for seat in games.seats), games.shared["capped"])
        finished.append(np.column_stack([seat["score"] for seat in games.seats])[~cut_short])
    scores = np.concatenate(finished)
    return len(scores) > 0 and scoring_of(run.part.game.scoring).is_general_sum(scores)
