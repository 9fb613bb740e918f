"""Finds the run that a proposal asks for, or else checks it and registers it."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from arena.checks.practice import BRIEF, THOROUGH, Practice
from arena.checks.repeatability import rehearse, with_findings
from arena.checks.reuse import ReuseCheck, refuse_thawed
from arena.checks.trials import (
    check_twins,
    is_general_sum,
    is_luck_exact,
    refuse_shared_metrics,
    try_luck_model,
    try_reference_speed,
    try_services,
    try_simulator,
)
from arena.coordinator.lineups import LineupChoice
from arena.coordinator.proposal import Proposal
from arena.coordinator.spending import check_spend_limits, spend_limits
from arena.design.loader import Loader
from arena.design.model import Design, Part
from arena.design.request import Request
from arena.design.runs import Details, Run, last_tournament
from arena.design.terms import registered_gates
from arena.events import Notice, busy
from arena.seeds.ledger import RESERVED, Evidence
from arena.seeds.ranges import Seeds
from arena.specs.recipe import digest
from arena.specs.unlisted import Libraries
from arena.store.migrations import FORMAT
from arena.store.runs import Facts, SideRow
from arena.workers.dispatch import Workers

_IN_A_FIELD = (
    "The game is general-sum, so both sides play in a field of the two. --head-to-head has them"
    " meet."
)
_NO_RUN = 2**62  # an id after every run's


@dataclass(frozen=True, kw_only=True)
class Registrar:
    """For the runs of one request. `passed` are the models that have kept no state in a game."""

    loader: Loader
    workers: Workers
    request: Request
    libraries: Libraries
    passed: set[object]
    _trusted: set[int] = dataclasses.field(default_factory=set)  # lineups of its earlier steps

    def run_for(self, proposal: Proposal, parent: Run | None = None) -> Run:
        """The run to carry on, or else a new one. A refusal writes nothing."""
        run = self._find_or_add(proposal, parent)
        self._trusted.update(lineup.id for part in run.parts for lineup in part.lineups)
        return run

    def _find_or_add(self, proposal: Proposal, parent: Run | None) -> Run:
        store, practice = self.loader.store, Practice(self.workers, self.loader.emit)
        practice.games = proposal.practice_games
        if parent is None:
            check_spend_limits(spend_limits(self.request), proposal.design)
        for part in proposal.design.parts:
            check_twins(practice, part)
            refuse_thawed(store, part)
        if found := self._to_carry_on(proposal, parent):
            self._check_reuse(practice, proposal, parent, found)
            if store.is_writable and not proposal.registered:
                self._record_request(found, proposal.design.roster)
            return found
        if parent is None:
            self._note_moved_sides(proposal.design)
        details = proposal.plan.prepare() if proposal.plan else {}
        for each in (proposal, *proposal.parts):  # so that spent seeds are refused at once
            self._admit(each, parent if each is proposal else None, is_part=each is not proposal)
        if not proposal.design.imported:
            proposal = dataclasses.replace(
                proposal, design=self._practised(practice, proposal, parent)
            )
            self._check_reuse(practice, proposal, parent, None)
        # One transaction, so that no two commands take the same seeds.
        with busy(self.loader.emit, "Taking seeds from the ledger"), store.writing():
            run = self._to_carry_on(proposal, parent)
            run = run or self._add(
                proposal, parent, parent, details | {"practice_games": practice.games}
            )
            self._record_request(run, proposal.design.roster)
            store.spending.add(run.row.id, practice.paid)
        if run.design.paired and run.details.chosen_from > 1 and parent is None:
            text = (
                f"This candidate has played beside {run.details.chosen_from - 1:,} more on this"
                " evidence, so its test is stricter. Fresh seeds, or new members, avoid that."
            )
            self.loader.emit(Notice(text))
        return run

    def _note_moved_sides(self, design: Design) -> None:
        """Repeating a command resumes its run, unless a branch has moved meanwhile."""
        store, now = self.loader.store, {it.title: it.commit for it in design.first.policies}
        rows = store.runs.unfinished(design.title) if any(now.values()) else []
        for row in rows[-1:]:
            sides = store.runs.sides(row.id)
            moved = [it for it in sides if (own := now.get(it.policy)) and own.id != it.commit_id]
            if pins := " ".join(
                f"--revision {it.side}={it.commit_id}" for it in moved if it.commit_id
            ):
                self.loader.emit(
                    Notice(
                        f"{moved[0].side} has moved since the unfinished run {row.name}, so this is"
                        f" a new run. To carry on with that one, add: {pins}"
                    )
                )

    def _to_carry_on(self, proposal: Proposal, parent: Run | None) -> Run | None:
        if proposal.registered:
            return Run.load(self.loader.store, proposal.registered)
        return (
            None if self.request.fresh and parent is None else self._last_attempt(proposal, parent)
        )

    def _last_attempt(self, proposal: Proposal, parent: Run | None) -> Run | None:
        store, above = self.loader.store, parent.row if parent else None
        key = digest(proposal.registration(above))
        if row := store.runs.latest(request=key) or store.runs.latest(hash=key):
            return Run.load(store, row)
        if parent is None:
            rows = store.runs.of_older_formats(proposal.design.first.policies[0].fingerprint)
        else:
            step = store.runs.step(parent.row.id, proposal.step or "")
            rows = [step] if step and step.format < FORMAT else []
        # The games of format 1 came before corrections, so no new ones may join them.
        usable = (
            it
            for it in rows
            if it.kind == proposal.kind and (it.format > 1 or store.runs.verdict(it.id))
        )
        if older := next(filter(proposal.is_met_by, (Run.load(store, it) for it in usable)), None):
            return older
        if proposal.holds_games and not proposal.design.first.seeds.open:
            # It may have been registered under another spelling of its seeds.
            row = store.runs.latest(
                hash=digest(proposal.registration(above, self._take(proposal.design)))
            )
        return Run.load(store, row) if row else None

    def _take(self, design: Design) -> Seeds:
        part, ledger = design.first, self.loader.ledger(design.first.game)
        return part.seeds.pool if design.imported else ledger.take(part.seeds, part.components)

    def _admit(
        self, proposal: Proposal, parent: Run | None, is_part: bool = False
    ) -> tuple[Seeds, Evidence | None]:
        """The seeds of a new attempt, and the evidence that they give."""
        if not proposal.holds_games:
            return Seeds(), None
        part, imported = proposal.design.first, proposal.design.imported
        if imported:
            reason = f"these results were imported from {imported.source}, and not registered first"
            return part.seeds.pool, Evidence("exploratory", reason)
        if not is_part and (last := self._last_attempt(proposal, parent)):
            seen = Evidence("exploratory", f"these seeds were already seen in run {last.row.name}")
            return last.seeds, last.evidence if last.evidence.label == "exploratory" else seen
        seeds, ledger = self._take(proposal.design), self.loader.ledger(part.game)
        ledger.refuse_fitted(seeds, part.luck_model)
        evidence = ledger.admit(
            seeds, part.policies, final_stage=proposal.may_open_final, drawn=part.seeds.open
        )
        if sources := proposal.design.score_sources:
            reason = f"the scores from {sources[0]} were imported, and not registered first"
            evidence = Evidence("exploratory", reason)
        return seeds, evidence

    def _practised(self, practice: Practice, proposal: Proposal, parent: Run | None) -> Design:
        """Its design, with what practice games show of its game and its policies."""
        design, roster = proposal.design, last_tournament(self.loader.store, proposal.design.roster)
        gates = registered_gates(design, self.loader.resolver)
        earlier = [part for run in filter(None, [roster, parent]) for part in run.design.parts]

        leaks = self.loader.store.runs.leaks()

        def practised(part: Part) -> Part:
            reserved = self.loader.ledger(part.game).with_role(*RESERVED)
            confirms = not proposal.plan and bool(part.seeds.pool & reserved)
            part, known = with_findings(part, earlier)
            policies = [
                replace(it, anew=it.anew or it.fingerprint in leaks) for it in part.policies
            ]
            part = replace(part, policies=policies)
            if parent is None:
                try_services(practice, part, self.loader.store.runs.has_played)
                try_simulator(practice, part, self.loader.resolver)
                try_luck_model(practice, part)
            part = replace(part, luck_is_exact=is_luck_exact(practice, part))
            try_reference_speed(practice, part)
            refuse_shared_metrics(practice, part, gates)
            if confirms:
                return rehearse(practice, part, THOROUGH, set(), set())
            return rehearse(practice, part, BRIEF, known, self.passed)

        with busy(self.loader.emit, "Playing practice games, to see that none depends on another"):
            design = design.with_parts(practised)
            asks = design.paired and design.first.sides_meet and not design.head_to_head
            if asks and any(is_general_sum(practice, each) for each in design.parts):
                self.loader.emit(Notice(_IN_A_FIELD))
                return design.with_parts(lambda it: replace(it, field=list(range(len(it.sides)))))
        return design

    def _check_reuse(
        self, practice: Practice, proposal: Proposal, parent: Run | None, run: Run | None
    ) -> None:
        """Of the lineups that `run` has, or else of those that a new one would be given."""
        holders = [] if proposal.plan or proposal.design.imported else proposal.parts or [proposal]
        with busy(self.loader.emit, "Checking the stored games that this run would reuse"):
            for index, each in enumerate(holders):
                if run:
                    lineups = run.parts[index].lineups
                else:
                    seeds = self._admit(each, parent, is_part=each is not proposal)[0]
                    lineups = list(filter(None, self._choice(each.design, seeds, parent).reused()))
                check = ReuseCheck(self.loader.store, self.libraries, practice, each.design.first)
                check.check(
                    [it for it in lineups if it.id not in self._trusted],
                    finished=bool(run and run.verdict()),
                )

    def _choice(self, design: Design, seeds: Seeds, procedure: Run | None) -> LineupChoice:
        """A new attempt reuses nothing from before it. `procedure` is the run of its steps."""
        since = _NO_RUN if self.request.fresh else 0
        if procedure and (self.request.fresh or procedure.row.attempt > 1):
            since = procedure.row.id
        last = last_tournament(self.loader.store, design.roster)
        earlier = last.holders() if last and last.row.id != (procedure and procedure.row.id) else []
        if procedure and design.round:
            earlier = [*earlier, *(each for each in procedure.holders() if each.design.round)]
        reserved = self.loader.ledger(design.first.game).with_role(*RESERVED)
        return LineupChoice(
            store=self.loader.store,
            design=design,
            seeds=seeds,
            since=since,
            earlier=earlier,
            are_seeds_reusable=not (seeds & reserved or design.imported),
        )

    def _add(
        self, proposal: Proposal, parent: Run | None, procedure: Run | None, details: dict[str, Any]
    ) -> Run:
        """`parent` is `procedure`, or else the pooled run of which this is a part."""
        store, design, plan = self.loader.store, proposal.design, proposal.plan
        part, above = design.first, parent.row if parent else None
        seeds, evidence = self._admit(proposal, parent, is_part=parent is not procedure)
        choice = self._choice(design, seeds, procedure) if proposal.holds_games else None
        if design.paired and not design.imported:
            details = details | self._history(part, seeds or self._take(design), procedure)
        row = store.runs.add(
            proposal.registration(above, seeds),
            Details(design=design, home=str(store.path.parent), evidence=evidence, **details),
            Facts(
                step=proposal.step,
                title=(plan and plan.title) or design.title,
                game=", ".join(each.game.label for each in design.parts),
                cohort=part.seeds.label if plan is None or plan.cohort is None else plan.cohort,
                luck_model=part.luck_model.fingerprint if part.luck_model else None,
                luck_fit=part.fits_luck,
            ),
            _side_rows(part),
            request=(plan and plan.alias) or digest(proposal.registration(above)),
            family=part.game.family,
            parent=above,
        )
        if choice:
            self.loader.ledger(part.game).hold(
                row.id, seeds, part.components, may_stop=bool(design.sprt)
            )
            choice.seat(row.id)
        run = Run.load(store, row)
        for each in proposal.parts:
            self._add(each, run, procedure, {})
        return run

    def _history(self, part: Part, seeds: Seeds, procedure: Run | None) -> dict[str, Any]:
        """How much has been tried before a match: on its seeds, and against its baseline."""
        store, ledger = self.loader.store, self.loader.ledger(part.game)
        candidate, baseline = part.sides[0].fingerprint, part.sides[-1].fingerprint
        before = procedure.row.id if procedure else None
        tried = ledger.candidates_tried(seeds, before)
        # Fresh seeds do not give a group fresh members.
        members = (part.sides[at].fingerprint for at in part.members[0] if part.sides[at].group)
        # Where each run chose its own checkpoint, nobody chose among the steps of the group.
        by_series = part.sides[0].series is not None and part.sides[0].step is None
        groups = max(
            (store.marks.groups_beside(it, before, by_series) for it in members), default=0
        )
        confirms = seeds & ledger.with_role(*RESERVED)
        others = (
            Run.load(store, store.runs.get(it)).part
            for it in ledger.attempts(candidate, baseline)
            # To repeat a pass is no further chance of one.
            if confirms and not ((verdict := store.runs.verdict(it)) and verdict.verdict == "pass")
        )
        terms = part.game.fingerprint, part.limits.budget
        return {
            "candidates_tried": len({*tried.values(), tried.get(candidate, candidate)}),
            "earlier_confirmations": ledger.confirmations(baseline),
            "chosen_from": max(groups, len(set(tried.values())) if candidate in tried else 1),
            "attempt": 1 + sum((it.game.fingerprint, it.limits.budget) == terms for it in others),
        }

    def _record_request(self, run: Run, roster: str | None) -> None:
        """Makes it `latest`, and its roster's last tournament, unless it is both already."""
        store = self.loader.store
        if run.row.parent is None and any(
            store.runs.last_asked_for(it) != run.row for it in (None, roster)
        ):
            with store.writing():
                store.runs.add_request(run.row.id, roster, self.request.document())


def _side_rows(part: Part) -> list[SideRow]:
    return [
        SideRow(
            policy=each.title,
            side=each.group or each.title,
            member=each.member,
            spec=each.label,
            fingerprint=each.fingerprint,
            role=each.role,
            odds=each.odds,
            series=each.series,
            commit_id=each.commit.id if each.commit else None,
            subject=each.commit.subject if each.commit else None,
        )
        for each in part.policies
    ]
