"""What every kind of run can do. Play, `show`, `export` and `verify` all go through this."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from msgspec import Struct

from arena.coordinator.proposal import Plan, Proposal, Steps
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.request import Request
from arena.design.runs import Run
from arena.design.terms import registered_gates
from arena.judging.judge import judge
from arena.judging.summary import summary_of
from arena.specs.resolve import Resolver
from arena.store.runs import VerdictRow


class Diverged(Exception):
    """The stored steps of a run are not those that its procedure asks for."""


@dataclass(frozen=True)
class Procedure:
    """The simplest kind: one design, which is played and judged."""

    run: Run
    resolver: Resolver
    is_listed: ClassVar[bool] = True  # whether its steps are in lists and leaderboards by default
    is_one_table: ClassVar[bool] = True  # whether its last ranking says all that it found
    is_frozen: ClassVar[bool] = False  # whether registering it makes the copies that play

    def resumed(self, loader: Loader, design: Design, request: Request) -> Proposal:
        """What carries it on, with no new draft. `design` has its files where they are to play."""
        return Proposal(design, registered=self.run.row)

    def verdict(self, method: int) -> VerdictRow:
        """From its stored games alone, by that version of the method."""
        run, stored = self.run, self.run.verdict()
        used = stored.seeds_used if stored and not run.design.sprt else None  # as its parent's says
        return judge(run, registered_gates(run.design, self.resolver), self.resolver, method, used)

    def summary(self) -> Struct | None:
        """None if it is unfinished, and has nothing to say yet."""
        return summary_of(self.run) if self.run.verdict() else None

    def ranked(self) -> list[Run]:
        """The runs that stand for it on a leaderboard."""
        run = self.run
        if run.design.score_sources and not run.design.pooled and run.row.parent:
            # One game's members are ranked seed by seed, and imported scores may have no seeds.
            return [Run.load(run.store, run.store.runs.get(run.row.parent))]
        return [run]


class Stepwise(Procedure):
    """From the outcomes of its steps so far to its next design, or its verdict."""

    def steps(self, design: Design) -> Steps:
        """`design` is the run's own, with its files where they now lie."""
        raise NotImplementedError

    def steps_for(self, loader: Loader, design: Design, request: Request) -> Steps:
        return self.steps(design)

    def resumed(self, loader: Loader, design: Design, request: Request) -> Proposal:
        plan = Plan(self.run.row.kind, None, lambda _: self.steps_for(loader, design, request))
        return Proposal(design, plan, registered=self.run.row)

    def verdict(self, method: int) -> VerdictRow:
        """Each step's own verdict says by which method it is read."""
        stored, steps = self.run.steps(), self.steps(self.run.located())
        try:
            proposal = next(steps)
            while True:
                proposal = steps.send(_as_asked(proposal, stored.get(proposal.step or "")))
        except StopIteration as end:
            verdict: VerdictRow = end.value
            return verdict

    def ranked(self) -> list[Run]:
        """Of a halving's rounds only the latest, which lists the sides that were dropped."""
        steps = list(self.run.steps().values())
        latest = [each for each in steps if each.design.round][-1:]
        return [each for each in steps if not each.design.round or each in latest]


def method_of(run: Run) -> int:
    verdict = run.verdict()
    assert verdict
    return verdict.method


def _as_asked(proposal: Proposal, run: Run | None) -> Run:
    if run is None or run.verdict() is None:
        raise Diverged(f"its step {proposal.step!r} is missing, or has no verdict")
    asked, played = (
        [it.player for it in each.first.policies] for each in (proposal.design, run.design)
    )
    if asked != played:
        raise Diverged(f"its step {proposal.step!r} is not of the sides that its games had chosen")
    return run
