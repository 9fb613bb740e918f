"""The commands that make a run, in two halves: from a request to a proposal, and to a result."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.api.keywords import with_roster
from arena.api.opening import open_coordinator
from arena.api.workers import LocalWorkers
from arena.coordinator.proposal import Proposal
from arena.design.drafting import Drafter
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.naming import MAX_POLICIES, text_of
from arena.design.request import SUBJECTS, Request
from arena.design.rosters.file import Roster
from arena.design.rosters.revisions import Revisions
from arena.design.runs import Run
from arena.errors import InputError, Interrupted
from arena.events import Caution, Notice
from arena.judging.leaderboard import View
from arena.procedures.bisection import propose_bisection
from arena.procedures.history import propose_history
from arena.procedures.kinds import procedure_of
from arena.procedures.single import propose_match, propose_tournament
from arena.procedures.study import propose_study, propose_study_file
from arena.procedures.study_draft import draft_ladder
from arena.procedures.study_file import read_study
from arena.procedures.tuning_draft import freeze_result, propose_tuning
from arena.report.publishing import Publisher
from arena.report.run_result import result_of
from arena.report.single_run import format_of, report_text
from arena.specs.syntax import one_or_many
from arena.textfile import write_text


def play(flags: Request, subjects: Sequence[object], local: LocalWorkers | None = None) -> Any:
    """`subjects` may be objects in memory. `flags` lack the options of any roster."""
    request, roster = with_roster(flags)
    check_subjects(request, len(subjects))
    with open_coordinator(request, local) as (loader, coordinator):
        texts = tuple(text_of(each, loader.save) for each in subjects)
        flags, request = replace(flags, subjects=texts), replace(request, subjects=texts)
        loader = loader_for(loader, request)
        if request.watch and roster:
            from arena.api.watching import Watcher

            Watcher(loader, coordinator, flags, roster).watch()
        outputs, proposal = Outputs(loader, request), propose(loader, flags, request, roster)
        for branch in sorted(loader.revisions.behind):
            loader.emit(Caution(f"{branch} is behind its remote's. To play that, pull it first."))
        job = coordinator.start(loader, request, proposal)
        try:
            run = coordinator.finish(job, outputs.now_and_then)
        except Interrupted:
            raise Interrupted(
                *loader.revisions.flags() * (request.command != "study run")
            ) from None
        return outputs.conclude(run, proposal.design)


def check_subjects(request: Request, count: int) -> None:
    names = SUBJECTS[request.command]
    takes_roster = request.command == "tournament"
    if names is None and (count > MAX_POLICIES or not (count or (takes_roster and request.roster))):
        sides = f"{'a roster, or ' * takes_roster}1 to {MAX_POLICIES:,} policies"
        raise InputError(f"A {request.command} takes {sides}, not {count:,}.")
    if names is not None and count != len(names):
        raise InputError(f"{request.command} takes {' and '.join(names)}, not {count:,} subjects.")
    if request.watch and not request.roster:
        raise InputError("--watch follows a roster's entries. Give --roster too.")


def loader_for(loader: Loader, request: Request, fetches: bool = False) -> Loader:
    """A study's paths start at its file. If it `fetches`, clones get their remotes' branches."""
    loader = dataclasses.replace(
        loader, revisions=Revisions(one_or_many(request.revisions), fetches)
    )
    if request.command != "study run":
        return loader
    return loader.at((loader.base / request.subjects[0]).resolve().parent)


def propose(loader: Loader, flags: Request, request: Request, roster: Roster | None) -> Proposal:
    """`request` is `flags` with the options of the roster."""
    if request.command == "study run":
        path = Path(request.subjects[0])
        return propose_study_file(loader, read_study(path), path, request.fresh)
    return propose_from(Drafter(loader, flags, request.command, roster), flags, request)


def propose_from(drafter: Drafter, flags: Request, request: Request) -> Proposal:
    proposers: dict[str, Callable[[], Proposal]] = {
        "match": lambda: propose_match(drafter, *request.subjects),
        "tournament": lambda: propose_tournament(drafter, request.subjects),
        "ladder": lambda: propose_study(drafter.loader, draft_ladder(drafter, flags)),
        "tune": lambda: propose_tuning(drafter, request),
        "history": lambda: propose_history(drafter, request),
        "bisect": lambda: propose_bisection(drafter, request),
    }
    return proposers[request.command]()


class Outputs:
    """What a request wants beside its verdict. A file that could not be written is refused now."""

    def __init__(self, loader: Loader, request: Request) -> None:
        self._loader, self._request, self._view = loader, request, View(anchor=request.anchor)
        self._format = format_of(request.report)
        self._publisher = (
            Publisher(loader, None, request.board, self._view) if request.board else None
        )

    def now_and_then(self, run: Run) -> None:
        """For a run in play."""
        if self._publisher:
            self._publisher.now_and_then(run)

    def write(self, run: Run, design: Design) -> dict[str, Any]:
        """For a finished run, which played `design`. Returns what this adds to its result."""
        loader, request = self._loader, self._request
        if self._publisher:
            self._publisher.publish(procedure_of(run, loader.resolver).ranked(), request.watch)
        if request.report is not None:
            text = report_text(loader, result_of(run, loader.resolver), self._format)
            write_text(request.report, [text])
        if path := request.report or request.board:
            loader.emit(Notice(f"Wrote {path}"))
        if request.command == "tune":
            return {"name": freeze_result(loader, run, design.first.sides[0], request.name)}
        return {}

    def conclude(self, run: Run, design: Design) -> Any:
        changes = self.write(run, design)
        return replace(result_of(run, self._loader.resolver, self._view), **changes)
