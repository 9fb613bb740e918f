"""Selection by successive halving. Each round is a tournament on more of the same seeds."""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict

import numpy as np
from msgspec.structs import asdict, replace

from arena.errors import InputError
from arena.experiments.lifecycle import register_parent, run_experiment
from arena.experiments.matches import play_part, rehearsed
from arena.results.judge import verdict_row
from arena.results.outcomes import outcomes_of
from arena.results.summary import tournament_summary
from arena.running.expressions import Measure, finite
from arena.running.gate_syntax import parse_objective
from arena.running.runs import Dropped, Proposal, Round, Run
from arena.running.sides import Participants, Registered, labels_of
from arena.running.workspace import Workspace
from arena.seeds.ledger import RESERVED
from arena.stats.bounds import Sample
from arena.stats.halving import halving_rounds
from arena.store.runs import RunRow, VerdictRow
from arena.store.store import Store

HALVING = "halving"


class _Design(Registered, frozen=True, kw_only=True, omit_defaults=True):
    kind: str
    request: str  # of the tournament that it stands in for
    rounds: list[tuple[int, int]]  # the candidates in each, and their seeds


class _Details(Participants, frozen=True, kw_only=True):
    cohort: str


def play_rounds(
    workspace: Workspace, parent: RunRow, name: str, proposal: Proposal, by: Measure
) -> Run:
    """Returns the last round, which has the name `name`; or else the one that was invalid."""
    rounds = halving_rounds(len(_candidates(proposal)), proposal.seeds.count)
    whole, dropped = proposal, list[Dropped]()
    labels = dict(
        zip(
            (it.key for it in whole.participants.sides),
            labels_of(whole.participants.sides),
            strict=True,
        )
    )
    for number, (_, seeds) in enumerate(rounds, 1):
        last = number == len(rounds)
        proposal = dataclasses.replace(
            proposal,
            seeds=whole.seeds if last else whole.seeds.first(seeds),
            round=Round(number, len(rounds)),
            dropped=list(dropped),
        )
        run = play_part(workspace, parent, name if last else f"{name}, round {number}", proposal)
        if last or tournament_summary(workspace.store, run).verdict == "invalid":
            break
        merits = _merits(workspace.store, run, by)
        ranked = sorted(_candidates(proposal), key=lambda side: -merits[side])
        out, sides = ranked[rounds[number][0] :], proposal.participants.sides
        dropped[:0] = [
            Dropped(
                labels[sides[it].key],
                sides[it].fingerprint,
                number,
                len(run.seeds),
                finite(merits[it]),
            )
            for it in out
        ]
        # What the practice games found out about each side still holds.
        known = zip(sides, run.details.sides, strict=True)
        kept = [
            replace(it, traits=old.traits, anew=old.anew)
            for at, (it, old) in enumerate(known)
            if at not in out
        ]
        game = replace(proposal.participants.game, deterministic=run.details.game.deterministic)
        participants = replace(proposal.participants.with_sides(kept), game=game)
        proposal = dataclasses.replace(proposal, participants=participants)
    return run


def _candidates(proposal: Proposal) -> list[int]:
    """A baseline, or the side that a gauntlet's others meet, stays to the end."""
    sides = enumerate(proposal.participants.sides)
    return [at for at, it in sides if it.role != "baseline" and not (proposal.gauntlet and at == 0)]


def _merits(store: Store, run: Run, by: Measure) -> dict[int, float]:
    """A side's outcome on a seed is its mean over its meetings."""
    samples: dict[int, list[Sample]] = defaultdict(list)
    for meeting in run.format.meetings:
        for side, outcomes in outcomes_of(store, run, meeting, len(run.seeds), [by.metric]).items():
            samples[side].append(outcomes[by.metric])
    merits = {side: by(np.mean(each, axis=0)) for side, each in samples.items()}
    return {side: -math.inf if math.isnan(it) else it for side, it in merits.items()}


def last_round(store: Store, parent: RunRow) -> Run:
    return Run.load(store, store.runs.children(parent.id)[-1])


def halve(workspace: Workspace, proposal: Proposal) -> RunRow:
    """A tournament by halving."""
    ledger = workspace.ledger(proposal.participants.game)
    if proposal.seeds.pool.head(proposal.seeds.count) & ledger.with_role(*RESERVED):
        raise InputError("Reserved seeds are for confirming, not for choosing. Use a tune cohort.")
    if proposal.tables:
        raise InputError(
            "Halving cannot drop sides from fixed tables or pairings. Leave out --games-each; with"
            " more than two seats, give --field or --gauntlet."
        )
    return run_experiment(workspace, _Halving(workspace, proposal))


class _Halving:
    def __init__(self, workspace: Workspace, proposal: Proposal) -> None:
        self._workspace, self._proposal = workspace, proposal

    def register(self) -> RunRow:
        proposal = self._proposal

        def details() -> _Details:
            self._proposal = rehearsed(self._workspace, proposal)
            return _Details(**asdict(proposal.participants), cohort=proposal.seeds.label)

        design = _Design(
            **asdict(proposal.participants.registered()),
            kind=HALVING,
            request=proposal.request,
            rounds=halving_rounds(len(_candidates(proposal)), proposal.seeds.count),
        )
        return register_parent(self._workspace, HALVING, design, details)

    def play(self, row: RunRow) -> None:
        by = parse_objective("mean", self._workspace.resolver, self._proposal.participants.metrics)
        play_rounds(self._workspace, row, HALVING, self._proposal, by)

    def judge(self, row: RunRow) -> VerdictRow:
        """The last round's summary, with the games of every round counted once."""
        store = self._workspace.store
        rounds = [
            tournament_summary(store, Run.load(store, it)) for it in store.runs.children(row.id)
        ]
        played = sum(each.games - (each.reused_games or 0) for each in rounds)
        reused = rounds[0].reused_games
        summary = replace(
            rounds[-1],
            run=row.name,
            games=played + (reused or 0),
            reused_games=reused,
            failures=[failure for each in rounds for failure in each.failures],
            registration=row.hash,
            registered=row.created,
        )
        return verdict_row(summary.verdict, summary)
