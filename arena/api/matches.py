"""Matches and tournaments."""

from __future__ import annotations

from collections.abc import Sequence

from arena.errors import InputError
from arena.experiments.lifecycle import conduct, match_summary, tournament_summary
from arena.experiments.terms import gates_for, limits_for, sprt_for
from arena.report.results import MatchResult, TournamentResult
from arena.report.terminal import progress_bar
from arena.results.leaderboard import tables_of
from arena.running.gates import DEFAULT_GATE, DEFAULT_LUCK_GATE
from arena.running.luck import luck_model_for
from arena.running.registration import MAX_POLICIES, Proposal, Run
from arena.running.spot_check import check_twins
from arena.running.workspace import Execution, PathLike, Workspace, tell
from arena.seeds.files import SeedsLike
from arena.specs.entries import Entry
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
    """Play two specs on one cohort, and judge the result by gates that are registered first.

    The arguments are those of `arena match`; `seeds` may also be a range or a list. Bad input
    raises `InputError` before any game is played.
    """
    execution = Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    texts = one_or_many(gates)
    with Workspace.open(db, execution) as workspace:
        policies = workspace.entries([candidate, baseline])
        entry = workspace.game_for(game, policies)
        limits = limits_for(entry, policies, max_moves, work, time, clock)
        test = sprt_for(entry, sprt, model, alpha, beta)
        luck_entry = luck_model_for(workspace, entry, policies, luck, luck_model)
        if not (texts or test):
            texts = [DEFAULT_LUCK_GATE if luck_entry else DEFAULT_GATE]
        proposal = Proposal(
            "match",
            entry,
            policies,
            workspace.ledger(entry).request(cohort, seeds, workspace.base, test is not None),
            limits,
            gates_for(texts, workspace.resolver, entry, limits, luck_entry),
            test,
            trust_work=trust_work,
            luck_model=luck_entry,
        )
        return MatchResult._of(match_summary(workspace.store, conduct(workspace, proposal, fresh)))


def tournament(
    *policies: str,
    gauntlet: bool = False,
    game: str | None = None,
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
    """Play many specs on one cohort. The arguments are those of `arena tournament`."""
    if not 0 < len(policies) <= MAX_POLICIES:
        raise InputError(
            f"A tournament takes 1 to {MAX_POLICIES:,} policies, not {len(policies):,}."
        )
    execution = Execution(workers, cluster, timeout, memory, fresh, retry, progress_bar)
    with Workspace.open(db, execution) as workspace:
        given = workspace.entries(policies)
        entry = workspace.game_for(game, given)
        limits = limits_for(entry, given, max_moves, work, time, clock)
        check_twins(workspace, entry, given, limits)
        entries: dict[str, Entry] = {}
        for each in given:
            if (first := entries.setdefault(each.fingerprint, each)) is not each:
                tell(
                    f"Warning: {each.label} has the fingerprint of {first.label}, so it is entered"
                    " once."
                )
        if len(entries) < entry.seats:
            raise InputError(f"{entry.label} has two seats. Name at least two different policies.")
        if gauntlet and entry.seats == 1:
            raise InputError(
                f"{entry.label} has one seat, so nobody meets anybody. Leave out --gauntlet."
            )
        proposal = Proposal(
            "tournament",
            entry,
            list(entries.values()),
            workspace.ledger(entry).request(cohort, seeds, workspace.base),
            limits,
            gauntlet=gauntlet,
            trust_work=trust_work,
            luck_model=luck_model_for(workspace, entry, given, luck, luck_model),
        )
        return tournament_result(workspace, conduct(workspace, proposal, fresh))


def tournament_result(workspace: Workspace, run: Run) -> TournamentResult:
    summary = tournament_summary(workspace.store, run)
    [(standings, _)] = tables_of(workspace, [run])
    return TournamentResult._of(summary, standings=standings)
