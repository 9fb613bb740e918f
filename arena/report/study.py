"""The report of a study. Stages that measure one pair at several budgets make a ladder."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from arena.judging.summary import MatchSummary, block_noun
from arena.play.records import NO_CAP
from arena.procedures.study_summary import StageSummary, StudySummary
from arena.report.document import (
    Block,
    Facts,
    Grid,
    Heading,
    Interval,
    Intervals,
    Line,
    milliseconds,
    number,
    span,
)
from arena.report.leads import study_lead
from arena.report.match import (
    ADJUSTED_WORDS,
    failure_blocks,
    games_text,
    legend_of,
    match_blocks,
    setting_parts,
    unit_of,
    work_text,
)
from arena.report.standings import standings_blocks
from arena.report.suites import comparison_blocks


def study_blocks(study: StudySummary) -> Iterator[Block]:
    rungs = _rungs(study)
    yield study_lead(study, rungs)
    yield Heading(study.name)
    yield Facts(list(_facts(study)))
    if len(rungs) < len(study.stages):
        yield Grid(
            ["stage", "cohort", "cap", "budget", "registered to", "evidence", "result"],
            list(map(_registered, study.stages)),
            "llrllll",
            spare=("cap", "budget", "evidence"),
        )
    roles = {study.winner.fingerprint: "selected"} if study.winner else {}
    roles.setdefault(study.baseline.fingerprint, "baseline")
    for stage in study.stages:
        if stage.standings or (stage.match and stage.match not in rungs):
            yield Heading(f"Stage: {stage.name}", 2)
        if stage.comparison:
            table = None if stage.verdict == "invalid" else stage.standings
            yield from comparison_blocks(stage.comparison, table, 3)
        elif stage.standings:
            yield from standings_blocks(stage.standings, 3, legend=False, roles=roles)
            yield from failure_blocks(stage.failures)
        elif stage.match and stage.match not in rungs:
            yield from match_blocks(replace(stage.match, warnings=[]), 3, legend=False)
    if rungs:
        yield from _ladder(rungs)
    if legend := legend_of([*study.candidates, study.baseline]):
        yield Heading("Whole specs", 2)
        yield Facts(legend)


def _rungs(study: StudySummary) -> list[MatchSummary]:
    matches = (stage.match for stage in study.stages if stage.purpose == "measure")
    rungs = [each for each in matches if each and each.pairs]
    return rungs if len({rung.setting.budget for rung in rungs}) > 1 else []


def _facts(study: StudySummary) -> Iterator[tuple[str, str]]:
    yield "Hypothesis", " ".join(study.hypothesis.split())
    yield "Game", study.game
    if study.luck_model:
        yield "Luck model", study.luck_model
    yield "Baseline", study.baseline.label
    labels = [each.label for each in study.candidates]
    yield "Candidates" if labels[1:] else "Candidate", "; ".join(labels)
    if winner := study.winner:
        tuning, held_out = number(winner.tuning_score), number(winner.held_out_score)
        yield "Selected", winner.label
        yield from (("", f"{game}: {', '.join(own)}") for game, own in winner.members.items())
        yield "Mean score", f"{tuning} when tuning, which flatters it; {held_out} held out"
    yield "Registered", f"{study.registered}, as run {study.run}{games_text(study)}"
    yield "Hash", study.registration
    if study.predecessor:
        yield "Follows", f"run {study.predecessor}"
    # Each is said once, with the stages that it is about.
    stages: dict[str, list[str]] = {each: [] for each in study.warnings}
    for stage in study.stages:
        for warning in stage.match.warnings if stage.match else ():
            stages.setdefault(warning, []).append(stage.name)
    for warning, names in stages.items():
        yield "Warning", warning + (f" ({', '.join(names)})" if names and study.stages[1:] else "")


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
        "none" if stage.max_moves == NO_CAP else number(stage.max_moves),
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
            " / ".join(milliseconds(side.ms_per_move) for side in (rung.candidate, rung.baseline)),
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
        f"Candidate minus baseline{' in Elo' * rated}{adjusted}, with {bounds}",
        intervals,
        "Elo" if rated else unit_of(rungs[0]),
    )
    failures = [failure for rung in rungs for failure in rung.failures]
    yield from failure_blocks(failures)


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
