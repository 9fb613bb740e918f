"""Matches and tournaments."""

from __future__ import annotations

from collections.abc import Sequence

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments.matches import play_proposal
from arena.experiments.terms import gates_for, limits_for, sprt_for, with_score_range
from arena.report.results import MatchResult, TournamentResult
from arena.results.leaderboard import standings_of_run
from arena.results.summary import match_summary, tournament_summary
from arena.running.events import Caution
from arena.running.formats import check_format
from arena.running.gates import default_gate
from arena.running.luck import with_luck
from arena.running.naming import MAX_POLICIES, participants_of, sides_of
from arena.running.reuse import check_twins
from arena.running.runs import Proposal, Run
from arena.running.sides import Odds, Participants, without_repeats
from arena.running.workspace import Execution, PathLike, Workspace
from arena.seeds.files import SeedsLike
from arena.specs.syntax import one_or_many


def match(
    candidate: str,
    baseline: str,
    *,
    gates: str | Sequence[str] = (),
    sprt: tuple[float, float] | None = None,
    model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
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
    trust_work: bool = False,
    luck: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> MatchResult:
    """Play two sides on one cohort, and judge the result by gates that are registered first.

    The arguments are those of `arena match`; `seeds` may also be a range or a list. Bad input
    raises `InputError` before any game is played.
    """
    execution = Execution(
        workers=workers, cluster=cluster, timeout=timeout, memory=memory, fresh=fresh, retry=retry
    )
    with open_workspace(db, execution) as workspace:
        sides = sides_of(workspace, [candidate, baseline], ["candidate", "baseline"])
        participants = participants_of(workspace, sides, game=game, field=field, odds=odds)
        participants = with_score_range(participants, score_range)
        check_format(participants)
        limits = limits_for(participants, max_moves=max_moves, work=work, time=time, clock=clock)
        test = sprt_for(participants, sprt, model=model, alpha=alpha, beta=beta)
        participants = with_luck(workspace, participants, luck, luck_model)
        texts = one_or_many(gates) or ([] if test else [default_gate(participants.main_metric)])
        ledger = workspace.ledger(participants.game)
        proposal = Proposal(
            kind="match",
            participants=participants,
            seeds=ledger.request(cohort, seeds, workspace.base, sequential=test is not None),
            limits=limits,
            gates=gates_for(texts, workspace.resolver, participants, limits),
            sprt=test,
            trust_work=trust_work,
        )
        run = play_proposal(workspace, proposal, fresh)
        return MatchResult._of(match_summary(workspace.store, run))


def tournament(
    *policies: str,
    gauntlet: bool = False,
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
    trust_work: bool = False,
    luck: bool = False,
    luck_model: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
    retry: bool = False,
    db: PathLike | None = None,
) -> TournamentResult:
    """Play many sides on one cohort. The arguments are those of `arena tournament`."""
    if not 0 < len(policies) <= MAX_POLICIES:
        raise InputError(
            f"A tournament takes 1 to {MAX_POLICIES:,} policies, not {len(policies):,}."
        )
    execution = Execution(
        workers=workers, cluster=cluster, timeout=timeout, memory=memory, fresh=fresh, retry=retry
    )
    with open_workspace(db, execution) as workspace:
        sides = sides_of(workspace, policies, "entrant")
        participants = participants_of(workspace, sides, game=game, field=field, odds=odds)
        participants = with_score_range(participants, score_range)
        limits = limits_for(participants, max_moves=max_moves, work=work, time=time, clock=clock)
        check_twins(workspace, participants, limits)
        participants = _entered_once(workspace, participants)
        check_format(participants, gauntlet)
        proposal = Proposal(
            kind="tournament",
            participants=with_luck(workspace, participants, luck, luck_model),
            seeds=workspace.ledger(participants.game).request(cohort, seeds, workspace.base),
            limits=limits,
            gauntlet=gauntlet,
            trust_work=trust_work,
        )
        return tournament_result(workspace, play_proposal(workspace, proposal, fresh))


def _entered_once(workspace: Workspace, participants: Participants) -> Participants:
    kept = without_repeats(participants.sides)
    firsts, entered = {each.player: each for each in reversed(kept)}, set(map(id, kept))
    for side in participants.sides:
        if id(side) not in entered:
            text = f"{side.title} has the fingerprint of {firsts[side.player].title}"
            workspace.emit(Caution(f"{text}, so it is entered once."))
    return participants.with_sides(kept)


def tournament_result(workspace: Workspace, run: Run) -> TournamentResult:
    summary = tournament_summary(workspace.store, run)
    return TournamentResult._of(summary, standings=standings_of_run(workspace, run))
