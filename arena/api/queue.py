"""The store's queue: adding a run to it, listing it and steering it."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.api.commands import Outputs, check_subjects, loader_for, propose
from arena.api.keywords import with_roster
from arena.api.opening import open_coordinator
from arena.api.submissions import Submission, Submitted, check_priority
from arena.checks.standing_copies import recipes_to_play
from arena.coordinator.proposal import Proposal
from arena.design.loader import Loader
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution, Event, Notice
from arena.procedures.kinds import procedure_for, procedure_of
from arena.procedures.lines import RunLine, run_line
from arena.report.listings import QueueList
from arena.specs.entries import changed_files
from arena.specs.moving import moved
from arena.specs.recipe import Recipe
from arena.store.documents import from_json, to_json
from arena.store.queue import QueueState, Work
from arena.store.store import Store

MOST_QUEUED = 1_000
# For each action: the states that it applies to, and the state that it leads to.
ACTIONS: dict[str, tuple[tuple[QueueState, ...], QueueState]] = {
    "pause": (("queued", "running", "paused"), "paused"),
    "resume": (("paused", "cancelled", "failed"), "queued"),
    "cancel": (("queued", "running", "paused", "failed", "cancelled"), "cancelled"),
}


class Order(Struct, frozen=True, kw_only=True):
    """What the queue keeps of a submission. `request` has the options of its roster too."""

    submission: Submission
    request: Request
    home: str  # the store's folder, so that paths can be followed after a move


def submit(
    submission: Submission, tell: Callable[[str], None] | None = None, replacing: int = 0
) -> Submitted:
    """Checks and registers the run, as playing it would. `tell` takes what stderr would get.

    `replacing` is the entry that watches its roster, which may be paused or cancelled meanwhile.
    """
    request, roster = with_roster(flags := submission.flags())
    check_subjects(request, len(request.subjects))
    request = _for_the_server(request)
    with open_coordinator(request) as (loader, coordinator):
        store = loader.store
        _refuse_if_full(store)
        loader = loader_for(_telling(loader, tell), request, fetches=True)
        outputs, proposal = Outputs(loader, request), propose(loader, flags, request, roster)
        is_frozen = procedure_for(proposal.kind).is_frozen
        recipes = {} if is_frozen else recipes_to_play(loader, proposal.design)
        run = coordinator.registrar(loader, request).run_for(proposal)
        arriving = any(each.status == "arriving" for each in proposal.design.absent)
        if run.verdict() and not (request.retry or request.watch):
            loader.emit(Notice(f"Run {run.row.name} is finished already. --fresh plays anew."))
            outputs.write(run, proposal.design)
            return Submitted(run=run.row.name)
        order = Order(submission=submission, request=request, home=str(store.path.parent))
        work = Work(
            request=to_json(order),
            folder=os.path.relpath(Path.cwd(), store.path.parent),
            recipes=to_json(recipes),
        )
        with store.writing():
            watching = (it for it in store.queue.listed() if it.watches and it.state != "paused")
            if not replacing or replacing in (each.id for each in watching):
                _enqueue(run, work, submission, proposal.design.roster if request.watch else None)
        store.flush()
        if not store.is_claimed():
            where = "" if store.path == Path("arena.db").resolve() else f" --db {store.path}"
            loader.emit(Notice(f"No server is playing this queue. Start one: arena serve{where}"))
        return Submitted(run=run.row.name, arriving=arriving)


def _enqueue(run: Run, work: Work, submission: Submission, watches: str | None) -> None:
    """A run that is in the queue already keeps its owner and, unless one is given, its priority."""
    _refuse_if_full(run.store)
    earlier, owner, priority = run.store.queue.of_run(run.row.id), submission.owner, 0
    if earlier and earlier.state != "cancelled":
        owner, priority = earlier.owner, earlier.priority
    priority = priority if submission.priority is None else submission.priority
    run.store.queue.add(run.row.id, work, priority=priority, owner=owner, watches=watches)


def _for_the_server(request: Request) -> Request:
    """A roster's workers give way to the server's, whose folder may be another."""

    def located(path: str | None) -> str | None:
        return path and os.path.join(Path.cwd(), path)  # noqa: PTH118 - It keeps a last slash.

    paths = {it: located(getattr(request, it)) for it in ("report", "output", "curves")}
    return replace(request, workers=None, cluster=None, affinity=False, **paths)


def _telling(loader: Loader, tell: Callable[[str], None] | None) -> Loader:
    def emit(event: Event) -> None:
        if tell and isinstance(event, Notice | Caution):
            tell(f"{'Warning: ' * isinstance(event, Caution)}{event.text}")

    return dataclasses.replace(loader, emit=emit) if tell else loader


def _refuse_if_full(store: Store) -> None:
    if len(store.queue.listed()) >= MOST_QUEUED:
        raise InputError(
            f"The queue is full: it takes {MOST_QUEUED:,} runs. Wait, or cancel some of them."
        )


def resumed(loader: Loader, run: Run, work: Work) -> tuple[Request, Proposal]:
    """What plays a queued run. It needs no roster, and none of the files that were copied."""
    order, recipes = from_json(work.request, Order), from_json(work.recipes, dict[str, Recipe])

    def to_play(own: Recipe) -> Recipe:
        if (kept := recipes.get(own.fingerprint)) is None:
            return own
        return replace(moved(kept, order.home, loader.store.path), log=own.log)

    design = run.located().with_parts(lambda part: part.with_recipes(to_play))
    procedure = procedure_of(run, loader.resolver)
    games, others = [it.game for it in design.parts], (it.components for it in design.parts)
    if not procedure.is_frozen and (changed := changed_files([*games, *itertools.chain(*others)])):
        raise InputError(
            f"{changed[0]} has changed or gone since the run was submitted. Restore it and resume"
            " the run, or submit it again as it is now."
        )
    return order.request, procedure.resumed(loader, design, order.request)


def queue_of(store: Store) -> QueueList:
    with store.reading():
        lines = [run_line(store, store.runs.get(each.run)) for each in store.queue.listed()]
    waiting = [each for each in lines if each.state != "finished" or each.error]
    return QueueList(waiting, store.is_claimed())


def steer(store: Store, name: str, action: str, priority: int | None = None) -> RunLine:
    """`action` is one of ACTIONS, or `priority`. A step's name stands for its whole run."""
    check_priority(priority or 0)
    row = store.runs.get(store.runs.find(name).root)
    if store.queue.of_run(row.id) is None:
        raise InputError(f"Run {row.name} is not in the queue. `arena submit` its command first.")
    with store.writing():
        entry = store.queue.of_run(row.id)
        assert entry
        state = "queued" if entry.watches and entry.state == "done" else entry.state
        if state == "done":
            raise InputError(f"Run {row.name} is finished, so there is nothing to steer.")
        if action == "priority":
            store.queue.change(entry.id, priority=priority or 0)
        elif state in ACTIONS[action][0]:
            watches = None if action == "cancel" else entry.watches
            store.queue.change(entry.id, state=ACTIONS[action][1], watches=watches, error=None)
        elif action != "resume":
            raise InputError(f"Run {row.name} is {state}. Resume it first.")
        return run_line(store, row)
