"""The result of a stored run of any kind."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from arena.design.runs import Run
from arena.judging.interim import interim_of
from arena.judging.leaderboard import View, standings_of
from arena.judging.summary import ComparisonSummary, MatchSummary, Setting, TournamentSummary
from arena.procedures.bisection import BisectSummary
from arena.procedures.kinds import procedure_of
from arena.procedures.lines import run_line
from arena.procedures.study_summary import StudySummary
from arena.procedures.tuning import TuningSummary
from arena.report.listings import Unfinished
from arena.report.results import (
    BisectResult,
    ComparisonResult,
    MatchResult,
    Printable,
    StudyResult,
    TournamentResult,
    TuningResult,
)
from arena.specs.resolve import Resolver

_RESULTS: dict[type[Struct], type[Printable]] = {
    MatchSummary: MatchResult,
    TournamentSummary: TournamentResult,
    ComparisonSummary: ComparisonResult,
    StudySummary: StudyResult,
    TuningSummary: TuningResult,
    BisectSummary: BisectResult,
}


def result_of(run: Run, resolver: Resolver, view: View | None = None) -> Any:
    procedure = procedure_of(run, resolver)
    if (summary := procedure.summary()) is None:
        return unfinished(run, resolver)
    if not isinstance(summary, TournamentSummary | ComparisonSummary):
        return _RESULTS[type(summary)]._of(summary)
    is_void = run.design.paired and summary.verdict == "invalid"
    standings = None if is_void else standings_of(procedure.ranked()[-1], resolver, view)
    return _RESULTS[type(summary)]._of(summary, standings=standings)


def unfinished(run: Run, resolver: Resolver) -> Unfinished:
    designs = list(run.steps().values()) if run.plan else [run]
    last = next((each for each in designs if not each.verdict()), None)
    return Unfinished._of(
        run_line(run.store, run.row),
        registered_gates=[gate for each in designs for gate in each.design.gates],
        games=sum(each.count_games(new=bool(run.plan)) for each in designs),
        spent=run.spent(),
        setting=last and Setting.of(last.design, last.parts[0].seeds),
        interim=last and interim_of(last, resolver),
    )
