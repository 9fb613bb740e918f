"""Takes a proposal through registration and play to its verdict."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator

import msgspec

from arena.errors import InputError, Interrupted
from arena.results.judge import judge_match, judge_tournament, warnings_before_play
from arena.results.summary import MatchSummary, TournamentSummary
from arena.running.luck import try_out
from arena.running.registration import Proposal, Run, register
from arena.running.runner import Runner
from arena.running.spot_check import check_twins, spot_check
from arena.running.workspace import Workspace, tell
from arena.store.runs import RunRow, VerdictRow
from arena.store.store import Store


def conduct(workspace: Workspace, proposal: Proposal, fresh: bool) -> Run:
    """Start the run, carry it on, or leave it be if it has its verdict."""
    store = workspace.store
    workspace.executor.cancel()  # A cluster that cannot be reached shows now, with nothing spent.
    check_twins(workspace, proposal.game, proposal.policies, proposal.limits)
    try_out(workspace, proposal)
    if not fresh:
        spot_check(workspace, proposal)
    run = register(store, workspace.ledger(proposal.game), proposal, fresh)
    with holding(workspace, run.row):
        if store.runs.verdict(run.row.id) is None:
            for warning in warnings_before_play(proposal.policies):
                tell(f"Warning: {warning}")
            Runner(workspace, run, proposal).play()
            summary = (
                judge_match(store, run, proposal.gates)
                if proposal.kind == "match"
                else judge_tournament(store, run)
            )
            with store.writing():
                store.runs.add_verdict(run.row.id, verdict_row(summary))
    return run


def conduct_part(workspace: Workspace, parent: RunRow, name: str, proposal: Proposal) -> Run:
    """A stage of a study, or a generation of tuning. A later attempt's parts reuse nothing."""
    proposal = dataclasses.replace(proposal, stage=(parent.name, name), parent=parent.id)
    begun = workspace.store.runs.latest(request=proposal.request) is not None
    return conduct(
        workspace, proposal, fresh=not begun and (workspace.execution.fresh or parent.attempt > 1)
    )


@contextlib.contextmanager
def holding(workspace: Workspace, run: RunRow) -> Iterator[None]:
    """Be the only runner of a run, and reopen it if it failed and `--retry` was given."""
    store = workspace.store
    with store.claim(run.name):
        verdict = store.runs.verdict(run.id)
        failed = not all(each.retried for each in store.runs.failures(run.id))
        if workspace.execution.retry and (failed or (verdict and verdict.verdict == "invalid")):
            with store.writing():
                store.runs.add_retry(run.id)
        try:
            yield
        except KeyboardInterrupt:
            raise Interrupted from None


def verdict_row(summary: MatchSummary | TournamentSummary) -> VerdictRow:
    used = (
        summary.pairs + summary.repeats
        if isinstance(summary, MatchSummary) and summary.sprt
        else None
    )
    return VerdictRow(summary.verdict, used, msgspec.json.encode(summary).decode())


def match_summary(store: Store, run: Run) -> MatchSummary:
    return msgspec.json.decode(_document(store, run), type=MatchSummary)


def tournament_summary(store: Store, run: Run) -> TournamentSummary:
    return msgspec.json.decode(_document(store, run), type=TournamentSummary)


def _document(store: Store, run: Run) -> str:
    verdict = store.runs.verdict(run.row.id)
    if verdict is None:
        raise InputError(f"Run {run.row.name} is unfinished. Repeat its command to carry it on.")
    return verdict.document
