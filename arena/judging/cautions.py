"""What a reader should bear in mind about a run: before it is played, and with its verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.checks.audit import STUNTED
from arena.design.model import Design, Part
from arena.design.runs import Run
from arena.design.sides import Side
from arena.judging.blocks import figures_of
from arena.judging.summary import MatchSummary, block_noun
from arena.specs.entries import Entry, GameEntry

_LEAST_USED = 0.02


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


def no_forfeit_score(part: Part) -> Iterator[str]:
    """Said before the money is spent, since another rule for faults makes other games."""
    if part.waits and part.known_range is None:
        yield (
            f"{part.game.label} has no worst score to forfeit with, so one bad answer would make"
            " this run invalid. To score those, stop now and give --score-range LOW,HIGH."
        )


def too_few_runs(design: Design) -> Iterator[str]:
    """Three runs a side could all be in one order by chance, 1 time in 20."""
    sizes = [len(each) for each in design.first.members]
    if (
        design.paired
        and design.about != "policies"
        and len(design.parts) == 1
        and min(it for it in sizes if it > 1) < 4 + (min(sizes) == 1)
    ):
        yield (
            "So few training runs on one game cannot show that a method is better, however they"
            " score. Give each group five, or play a suite."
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


def match_cautions(run: Run, summary: MatchSummary) -> Iterator[str]:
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
    if part.score_range and _breaks_range(run, part.score_range):
        yield (
            "Some scores lie outside the registered --score-range, so it was widened to hold them."
            " Worse ones may be possible too."
        )
    yield from unlisted_files(run)
    # An overlap could only flatter the side that had it, so it matters if that side has won.
    favoured = {"pass": 0, "fail": 1}.get(summary.verdict)
    confirms = run.evidence.label == "confirmatory"
    if confirms and favoured is not None and not part.sides[favoured].traits.training_known:
        yield (
            f"The training seeds of the {part.sides[favoured].role} are unknown, so the ledger"
            " cannot rule out that it learned from these. It can list them in `trained_on`."
        )


def _breaks_range(run: Run, limits: tuple[float, float]) -> bool:
    games = (figures_of(run, slot, len(run.seeds)) for slot in range(len(run.lineups)))
    scores = (seat["score"] for each in games for seat in each.seats)
    return any(((each < limits[0]) | (each > limits[1])).any() for each in scores)
