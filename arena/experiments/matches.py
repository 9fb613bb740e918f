"""Matches and tournaments: the runs that hold games, alone or as parts of a study or of tuning."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.experiments.lifecycle import run_experiment
from arena.play.records import Limits
from arena.results.cautions import cautions_before_play
from arena.results.interim import interim_of
from arena.results.judge import judge
from arena.running.adjustment import try_out_adjuster
from arena.running.events import Caution, StillPlaying, Stopped
from arena.running.formats import sides_meet
from arena.running.registration import register
from arena.running.rehearsal import refuse_shared_metrics, rehearse
from arena.running.reuse import check_reuse, check_twins, refuse_thawed
from arena.running.runner import Runner
from arena.running.runs import Proposal, Run
from arena.running.sides import Participants, Side
from arena.running.workspace import Workspace
from arena.seeds.ledger import RESERVED, SeedRequest
from arena.store.runs import RunRow, VerdictRow

Onlooker = Callable[[Run], None]  # called a few times a second while a run plays


class _Games:
    def __init__(
        self, workspace: Workspace, proposal: Proposal, fresh: bool, onlooker: Onlooker
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._proposal, self._fresh, self._onlooker = proposal, fresh, onlooker
        self._run: Run | None = None

    def register(self) -> RunRow:
        workspace, proposal = self._workspace, self._proposal
        # A cluster that cannot be reached shows now, with nothing spent.
        workspace.executor.cancel()
        check_twins(workspace, proposal.participants, proposal.limits)
        try_out_adjuster(workspace, proposal)
        refuse_thawed(workspace, proposal.participants)
        ledger = workspace.ledger(proposal.participants.game)
        if self._fresh or not self._store.runs.latest(request=proposal.request):
            self._proposal = proposal = rehearsed(workspace, proposal)
        if not self._fresh:
            with workspace.busy("Checking the stored games that this run would reuse"):
                check_reuse(workspace, proposal)
        with workspace.busy("Taking seeds from the ledger"):
            return register(self._store, ledger, proposal, self._fresh)

    def play(self, row: RunRow) -> None:
        participants, run = self._proposal.participants, self.run(row)
        for text in cautions_before_play(participants.policies):
            self._workspace.emit(Caution(text))
        # A run that is carried on has not been rehearsed again.
        pairs = zip(participants.policies, run.details.policies, strict=True)
        policies = [replace(side, anew=known.anew) for side, known in pairs]
        runner = Runner(self._workspace, run, replace(participants, policies=policies))
        figures = functools.partial(interim_of, self._workspace, run)

        def now_and_then() -> None:
            self._workspace.emit(StillPlaying(figures))
            self._onlooker(run)

        try:
            runner.play(now_and_then)
        except KeyboardInterrupt:
            self._workspace.emit(Stopped(figures))
            raise

    def judge(self, row: RunRow) -> VerdictRow:
        return judge(self._store, self.run(row), self._proposal.gates)

    def run(self, row: RunRow) -> Run:
        self._run = self._run or Run.load(self._store, row)
        return self._run


def rehearsed(workspace: Workspace, proposal: Proposal) -> Proposal:
    if proposal.rehearsed:
        return proposal
    refuse_shared_metrics(workspace, proposal)
    reserved = workspace.ledger(proposal.participants.game).with_role(*RESERVED)
    confirms = bool(proposal.seeds.pool & reserved)
    # The later parts of a study or of tuning play code that its first part has rehearsed.
    later = proposal.parent and workspace.store.runs.children(proposal.parent)
    if confirms or proposal.of_comparison or not later:
        with workspace.busy("Playing practice games, to see that none depends on another"):
            proposal = rehearse(workspace, proposal, thorough=confirms)
    return dataclasses.replace(proposal, rehearsed=True)


def play_proposal(
    workspace: Workspace, proposal: Proposal, fresh: bool, onlooker: Onlooker | None = None
) -> Run:
    games = _Games(workspace, proposal, fresh, onlooker or (lambda run: None))
    return games.run(run_experiment(workspace, games))


def play_part(workspace: Workspace, parent: RunRow, name: str, proposal: Proposal) -> Run:
    """A stage of a study, a generation of tuning, or a game of a suite."""
    return play_proposal(workspace, *_as_part(workspace, parent, name, proposal))


def register_part(workspace: Workspace, parent: RunRow, name: str, proposal: Proposal) -> None:
    """Takes its seeds now, to be played later."""
    proposal, fresh = _as_part(workspace, parent, name, proposal)
    if not workspace.store.runs.latest(request=proposal.request):
        _Games(workspace, proposal, fresh, lambda run: None).register()


def _as_part(
    workspace: Workspace, parent: RunRow, name: str, proposal: Proposal
) -> tuple[Proposal, bool]:
    """With whether it is to be fresh: a later attempt's parts reuse nothing."""
    proposal = dataclasses.replace(proposal, stage=(parent.name, name), parent=parent.id)
    begun = workspace.store.runs.latest(request=proposal.request) is not None
    return proposal, not begun and (workspace.execution.fresh or parent.attempt > 1)


def against_baseline(
    participants: Participants,
    sides: Sequence[Side],
    *,
    seeds: SeedRequest,
    limits: Limits,
    trust_work: bool,
) -> Proposal:
    """A tournament that measures candidates alike. The first of `sides` is their baseline."""
    distinct = {each.key: each for each in sides}
    distinct[sides[0].key] = replace(distinct[sides[0].key], role="baseline")
    return Proposal(
        kind="tournament",
        participants=participants.with_sides(list(distinct.values())),
        seeds=seeds,
        limits=limits,
        gauntlet=sides_meet(participants),
        trust_work=trust_work,
    )
