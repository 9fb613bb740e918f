"""Matches and tournaments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from msgspec.structs import asdict

from arena.api.opening import open_workspace
from arena.api.publishing import Publisher
from arena.api.reports import format_of, report_text
from arena.api.watching import Watcher
from arena.errors import InputError
from arena.experiments.comparing import compare, is_comparison
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.halving import halve, last_round
from arena.experiments.matches import play_proposal
from arena.experiments.proposals import propose_match, propose_tournament
from arena.report.results import ComparisonResult, MatchResult, TournamentResult
from arena.results.comparisons import comparison_standings, comparison_summary
from arena.results.leaderboard import View, standings_of_run
from arena.results.summary import TournamentSummary, match_summary, tournament_summary
from arena.running.comparisons import Comparison
from arena.running.events import Notice
from arena.running.execution import Execution
from arena.running.naming import MAX_POLICIES, texts_of
from arena.running.options import Options
from arena.running.runs import Run
from arena.running.sides import Odds
from arena.running.workspace import PathLike, Workspace
from arena.seeds.files import SeedsLike
from arena.store.runs import RunRow
from arena.textfile import write_text

Policy = Any  # a spec, an object in memory, or a name and either


def match(
    candidate: Policy,
    baseline: Policy,
    *,
    gates: str | Sequence[str] = (),
    sprt: tuple[float, float] | None = None,
    model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    output: PathLike | None = None,
    roster: PathLike | None = None,
    game: str | None = None,
    field: str | Sequence[str] = (),
    odds: Odds = (),
    score_range: tuple[float, float] | None = None,
    cohort: str | None = None,
    seeds: SeedsLike | None = None,
    max_moves: int | None = None,
    work: int | None = None,
    time: float | None = None,
    clock: str | None = None,
    clock_margin: float | None = None,
    work_slack: float | None = None,
    on_fault: str | None = None,
    retries: int | None = None,
    trust_work: bool = False,
    luck: bool = False,
    luck_fit: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    affinity: bool = False,
    progress: float | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> Any:
    """Play two sides on one cohort, and judge the result by gates that are registered first.

    The arguments are those of `arena match`; `seeds` may also be a range or a list. Bad input
    raises `InputError` before any game is played. A side is a spec, a policy in memory, or a name
    and one of those. Returns a `MatchResult`, or for groups or a suite a `ComparisonResult`.
    """
    # A roster's own `output` is its leaderboard, which a match must not replace.
    asked = Asked.of(Options.among(locals() | {"output": None}), roster)
    format = format_of(output)
    with _opened(asked.options) as workspace:
        result = _play_match(workspace, asked, texts_of(workspace, [candidate, baseline]))
        if output is not None:
            write_text(output, [report_text(workspace, result, format)])
            workspace.emit(Notice(f"Wrote {output}"))
        return result


def _play_match(
    workspace: Workspace, asked: Asked, texts: list[str]
) -> MatchResult | ComparisonResult:
    if is_comparison(asked, texts):
        return comparison_result(workspace, compare(workspace, asked, "match", texts))
    entrants = Entrants(workspace, asked)
    proposal = propose_match(workspace, entrants, entrants.sides(texts, ["candidate", "baseline"]))
    run = play_proposal(workspace, proposal, asked.options.fresh)
    return MatchResult._of(match_summary(workspace.store, run))


def tournament(
    *policies: Policy,
    gauntlet: bool = False,
    games_each: int | None = None,
    halving: bool = False,
    anchor: str | None = None,
    output: PathLike | None = None,
    watch: bool = False,
    roster: PathLike | None = None,
    game: str | None = None,
    field: str | Sequence[str] = (),
    odds: Odds = (),
    score_range: tuple[float, float] | None = None,
    cohort: str | None = None,
    seeds: SeedsLike | None = None,
    max_moves: int | None = None,
    work: int | None = None,
    time: float | None = None,
    clock: str | None = None,
    clock_margin: float | None = None,
    work_slack: float | None = None,
    on_fault: str | None = None,
    retries: int | None = None,
    trust_work: bool = False,
    luck: bool = False,
    luck_fit: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    affinity: bool = False,
    progress: float | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> Any:
    """Play many sides on one cohort. The arguments are those of `arena tournament`.

    Returns a `TournamentResult` or a `ComparisonResult`. With `watch` it never returns.
    """
    flags = Options.among(locals())
    if len(policies) > MAX_POLICIES or not (policies or roster):
        raise InputError(
            f"A tournament takes a roster, or 1 to {MAX_POLICIES:,} policies, not"
            f" {len(policies):,}."
        )
    asked = Asked.of(flags, roster)
    options = asked.options
    if options.watch and options.halving:
        raise InputError("A halving's schedule is fixed, so it cannot --watch. Give one of them.")
    if options.watch and not roster:
        raise InputError("--watch follows a roster's entries. Give --roster too.")
    with _opened(options) as workspace:
        texts, view = texts_of(workspace, policies), View(anchor=options.anchor)
        publisher = Publisher(workspace, None, options.output, view) if options.output else None
        if is_comparison(asked, None):
            comparison = compare(workspace, asked, "tournament", texts)
            result = comparison_result(workspace, comparison)
            if publisher and result.standings:
                publisher.publish([comparison])
            return result
        if options.watch:
            Watcher(workspace, flags, asked, texts).watch()
        entrants = Entrants(workspace, asked)
        loaded = entrants.load(entrants.others_than(texts))
        named = entrants.sides(texts, "entrant")
        proposal = propose_tournament(workspace, entrants, named, loaded)
        if options.halving:
            row = halve(workspace, proposal)
            if publisher:
                publisher.publish([last_round(workspace.store, row)])
            return halving_result(workspace, row, view)
        onlooker = publisher.now_and_then if publisher else None
        run = play_proposal(workspace, proposal, options.fresh, onlooker)
        if publisher:
            publisher.publish([run])
            workspace.emit(Notice(f"Wrote {options.output}"))
        return tournament_result(workspace, run, view)


def _opened(options: Options) -> AbstractContextManager[Workspace]:
    return open_workspace(options.db, Execution.among(asdict(options)))


def tournament_result(workspace: Workspace, run: Run, view: View | None = None) -> TournamentResult:
    summary = tournament_summary(workspace.store, run)
    return TournamentResult._of(summary, standings=standings_of_run(workspace, run, view))


def halving_result(workspace: Workspace, row: RunRow, view: View | None = None) -> TournamentResult:
    verdict = workspace.store.runs.verdict(row.id)
    assert verdict
    summary = msgspec.json.decode(verdict.document, type=TournamentSummary)
    standings = standings_of_run(workspace, last_round(workspace.store, row), view)
    return TournamentResult._of(summary, standings=standings)


def comparison_result(workspace: Workspace, comparison: Comparison) -> ComparisonResult:
    summary = comparison_summary(workspace.store, comparison)
    assert summary
    if summary.verdict == "invalid":
        return ComparisonResult._of(summary, standings=None)
    standings = comparison_standings(workspace.store, workspace.resolver, comparison)
    return ComparisonResult._of(summary, standings=standings)
