"""The report of a study. Stages that measure one pair at several budgets make a ladder."""

from __future__ import annotations

from collections.abc import Iterator

from arena.experiments.study_summary import StageSummary, StudySummary
from arena.report.document import (
    Block,
    Facts,
    Grid,
    Heading,
    Interval,
    Intervals,
    Line,
    counted,
    number,
    span,
)
from arena.report.match import (
    ADJUSTED_WORDS,
    failure_blocks,
    legend_blocks,
    match_blocks,
    setting_parts,
    work_text,
)
from arena.report.standings import standings_blocks
from arena.results.summary import MatchSummary, block_noun


def study_blocks(study: StudySummary) -> Iterator[Block]:
    yield Heading(study.name)
    facts = [
        ("Hypothesis", study.hypothesis),
        ("Registered", f"{study.registered}, as run {study.run}"),
        ("Hash", study.registration),
        *([("Follows", f"run {study.predecessor}")] if study.predecessor else []),
        ("Game", study.game),
        *([("Luck model", study.luck_model)] if study.luck_model else []),
        ("Baseline", study.baseline.label),
        *(("" if index else "Menu", each.label) for index, each in enumerate(study.candidates)),
    ]
    yield Facts(facts)
    yield from legend_blocks([*study.candidates, study.baseline])
    rungs = [
        stage.match
        for stage in study.stages
        if stage.purpose == "measure" and stage.match and stage.match.pairs
    ]
    rungs = rungs if len({rung.setting.budget for rung in rungs}) > 1 else []
    if len(rungs) < len(study.stages):
        yield Grid(
            ["stage", "cohort", "cap", "budget", "registered to", "evidence", "result"],
            list(map(_registered, study.stages)),
            "llrllll",
            spare=("cap", "budget", "evidence"),
        )
    for stage in study.stages:
        if stage.standings or (stage.match and stage.match not in rungs):
            yield Heading(f"Stage: {stage.name}", 2)
        if stage.standings:
            yield from standings_blocks([stage.standings], 3, legend=False)
            yield from failure_blocks(stage.failures)
        elif stage.match and stage.match not in rungs:
            yield from match_blocks(stage.match, 3, legend=False)
    if rungs:
        yield from _ladder(rungs)
    yield from _outcome(study)


def _registered(stage: StageSummary) -> list[str]:
    task = (
        f"select by {stage.select}"
        if stage.select
        else f"test {' and '.join(stage.registered_gates)}"
        if stage.registered_gates
        else "measure"
    )
    return [
        stage.name,
        stage.cohort,
        number(stage.max_moves),
        stage.budget,
        task,
        stage.evidence or "",
        stage.verdict,
    ]


def _ladder(rungs: list[MatchSummary]) -> Iterator[Block]:
    yield Heading("Budget ladder", 2)
    if parts := setting_parts(rungs[0].setting):
        yield Line(" · ".join(parts), "quiet")
    intervals = [_interval(rung, all(map(_has_elo, rungs))) for rung in rungs]
    rows = [
        [
            rung.setting.budget,
            number(rung.pairs),
            *(number(side.mean_score) for side in (rung.candidate, rung.baseline)),
            number(interval.value, signed=True),
            span(interval.lower, interval.upper, signed=True),
            " / ".join(
                work_text(side.metered, side.work_per_move)
                for side in (rung.candidate, rung.baseline)
            ),
            " / ".join(number(side.ms_per_move) for side in (rung.candidate, rung.baseline)),
        ]
        for rung, interval in zip(rungs, intervals, strict=True)
    ]
    rated = all(map(_has_elo, rungs))
    bounds, unit = ("95% intervals", "Elo") if rated else ("one-sided 95% bounds", "difference")
    adjusted = f" {ADJUSTED_WORDS}" if rungs[0].adjusted_delta else ""
    yield Grid(
        [
            "budget",
            f"{block_noun(rungs[0].block_games)}s",
            "candidate",
            "baseline",
            f"{unit}{adjusted}",
            bounds,
            "work/move",
            "ms/move",
        ],
        rows,
        "lrrrrrrr",
        spare=(
            "work/move",
            f"{block_noun(rungs[0].block_games)}s",
            "ms/move",
            "baseline",
            "candidate",
        ),
    )
    yield Intervals(
        f"Candidate minus baseline{' in Elo' * rated}{adjusted}, with {bounds}", intervals
    )
    failures = [failure for rung in rungs for failure in rung.failures]
    yield from failure_blocks(failures)
    if warnings := dict.fromkeys(warning for rung in rungs for warning in rung.warnings):
        yield Facts([("Warning", warning) for warning in warnings])


def _has_elo(rung: MatchSummary) -> bool:
    """A clean sweep has none."""
    return rung.elo is not None and rung.elo.elo is not None


def _interval(rung: MatchSummary, rated: bool) -> Interval:
    if rated and rung.elo:
        return Interval(
            rung.setting.budget, rung.elo.elo or 0.0, rung.elo.elo_lower, rung.elo.elo_upper
        )
    delta = rung.adjusted_delta or rung.delta
    return Interval(rung.setting.budget, delta.mean or 0.0, delta.lower, delta.upper)


def _outcome(study: StudySummary) -> Iterator[Block]:
    yield Heading("Outcome", 2)
    facts = [("Warning", warning) for warning in study.warnings]
    if winner := study.winner:
        tuning, held_out = number(winner.tuning_score), number(winner.held_out_score)
        scores = f"{tuning} when tuning, which flatters it; {held_out} held out"
        facts += [
            ("Winner", f"{winner.label}, from {counted(len(study.candidates), 'candidate')}"),
            ("Mean score", scores),
        ]
    yield Facts(
        [*facts, ("Evidence", study.evidence), ("Reused", counted(study.reused_games, "game"))]
    )
    if study.verdict == "unfinished":
        yield Line(
            "The study is registered and unfinished. `arena study run FILE` carries it on.",
            "warning",
        )
    else:
        yield Line(f"Study verdict: {study.verdict.upper()}", study.verdict)
