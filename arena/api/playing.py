"""Plays a match or a tournament. `request` is `flags` with the options of any roster."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from arena.api.opening import open_coordinator
from arena.api.workers import LocalWorkers
from arena.design.drafting import Drafter
from arena.design.naming import MAX_POLICIES, text_of
from arena.design.request import Request
from arena.design.rosters.file import Roster
from arena.errors import InputError
from arena.events import Notice
from arena.judging.leaderboard import View
from arena.procedures.kinds import procedure_of
from arena.procedures.single import propose_match, propose_tournament
from arena.report.publishing import Publisher
from arena.report.run_result import result_of
from arena.report.single_run import format_of, report_text
from arena.textfile import write_text


def play_match(
    local: LocalWorkers, flags: Request, request: Request, roster: Roster | None, *sides: object
) -> Any:
    format = format_of(request.report)
    with open_coordinator(request, local) as (loader, coordinator):
        request = replace(request, subjects=tuple(text_of(it, loader.save) for it in sides))
        proposal = propose_match(Drafter(loader, flags, "match", roster), *request.subjects)
        result = result_of(
            coordinator.finish(coordinator.start(loader, request, proposal)), loader.resolver
        )
        if request.report is not None:
            write_text(request.report, [report_text(loader, result, format)])
            loader.emit(Notice(f"Wrote {request.report}"))
        return result


def play_tournament(
    local: LocalWorkers, flags: Request, request: Request, roster: Roster | None, *policies: object
) -> Any:
    if len(policies) > MAX_POLICIES or not (policies or roster):
        raise InputError(
            f"A tournament takes a roster, or 1 to {MAX_POLICIES:,} policies,"
            f" not {len(policies):,}."
        )
    if request.watch and not roster:
        raise InputError("--watch follows a roster's entries. Give --roster too.")
    with open_coordinator(request, local) as (loader, coordinator):
        request = replace(request, subjects=tuple(text_of(each, loader.save) for each in policies))
        view = View(anchor=request.anchor)
        publisher = Publisher(loader, None, request.output, view) if request.output else None
        if request.watch and roster:
            from arena.api.watching import Watcher

            Watcher(loader, coordinator, replace(flags, subjects=request.subjects), roster).watch()
        proposal = propose_tournament(
            Drafter(loader, flags, "tournament", roster), request.subjects
        )
        job = coordinator.start(loader, request, proposal)
        run = (
            coordinator.finish(job, publisher.now_and_then)
            if publisher
            else coordinator.finish(job)
        )
        if publisher:
            publisher.publish(procedure_of(run, loader.resolver).ranked())
            loader.emit(Notice(f"Wrote {request.output}"))
        return result_of(run, loader.resolver, view)
