"""A line for each run, in lists and in the queue. None reads a game, so a long list is quick."""

from __future__ import annotations

from typing import Literal

import msgspec
from msgspec import Struct

from arena.judging.summary import Delta, SprtResult
from arena.procedures.kinds import procedure_for
from arena.stats.elo import Elo
from arena.store.queue import Estimate, Progress, QueueRow, Snapshot
from arena.store.runs import RunRow
from arena.store.store import Store

_LISTED_COMMITS = 4
State = Literal[
    "running",
    "queued",
    "paused",
    "cancelled",
    "failed",
    "watching",
    "finished",
    "registered",
    "abandoned",
]


class SideCommit(Struct, frozen=True):
    side: str
    commit: str
    subject: str


class RunLine(Struct, frozen=True, kw_only=True):
    run: str
    kind: str
    registered: str
    title: str
    game: str
    cohort: str
    verdict: str  # or `unfinished`
    evidence: str | None
    failure_count: int
    parent: str | None  # the run of which this is a step or a part
    state: State
    owner: str | None = None  # this, `priority` and `error` are the queue's
    priority: int | None = None
    error: str | None = None
    progress: Progress | None = None
    estimate: Estimate | None = None
    commits: list[SideCommit] = []  # of its first few sides that are from git


class _Figures(Struct):
    """Whichever of these a verdict has."""

    games: int | None = None
    pairs: int = 0
    block_games: int = 2
    elo: Elo | None = None
    delta: Delta | None = None
    adjusted_delta: Delta | None = None
    sprt: SprtResult | None = None


def run_lines(store: Store, generations: bool) -> list[RunLine]:
    rows = {row.id: row for row in store.runs.all()}
    return [
        run_line(store, row)
        for row in rows.values()
        if generations or row.parent is None or procedure_for(rows[row.root].kind).is_listed
    ]


def run_line(store: Store, row: RunRow) -> RunLine:
    verdict, evidence, failures = store.runs.state(row.id)
    queued = store.queue.of_run(row.id)
    snapshot = _at_the_end(store, row) if verdict else store.queue.progress(row.root)
    return RunLine(
        run=row.name,
        kind=row.kind,
        registered=row.created,
        title=row.title,
        game=row.game,
        cohort=row.cohort,
        verdict=verdict or "unfinished",
        evidence=evidence,
        failure_count=failures,
        parent=store.runs.get(row.parent).name if row.parent else None,
        commits=[SideCommit(*each) for each in store.runs.commits(row.id, _LISTED_COMMITS)],
        state=_state(store, row, queued, bool(verdict)),
        owner=queued.owner if queued else None,
        priority=queued.priority if queued else None,
        error=queued.error if queued else None,
        progress=snapshot.progress if snapshot else None,
        estimate=snapshot.estimate if snapshot else None,
    )


def _state(store: Store, row: RunRow, queued: QueueRow | None, is_judged: bool) -> State:
    """A lock says whether it is being played, since a killed process writes nothing."""
    if row.parent and not is_judged:
        return _state(store, store.runs.get(row.root), store.queue.of_run(row.root), False)
    if queued and queued.state in ("queued", "running"):
        is_served = queued.state == "queued" and store.is_claimed()  # It may wait for its turn.
        return "running" if store.is_claimed(row.name) and not is_served else "queued"
    if queued and queued.watches and queued.state != "failed":
        return "paused" if queued.state == "paused" else "watching"
    if is_judged:
        return "finished"
    is_played = store.is_claimed(row.name)
    # A server takes a moment to let go of a run. Without one, somebody's own command has it.
    if queued and queued.state != "done" and (store.is_claimed() or not is_played):
        return queued.state
    if is_played:
        return "running"
    is_unbegun = procedure_for(row.kind).is_frozen and not store.runs.last_step(row.id)
    return "registered" if is_unbegun else "abandoned"


def _at_the_end(store: Store, row: RunRow) -> Snapshot | None:
    """A procedure that has no figures of its own shows those of its last step."""
    if (verdict := store.runs.verdict(row.id)) is None:
        return None
    found = msgspec.json.decode(verdict.document, type=_Figures)
    if found.games is None and found.delta is None:
        last = store.runs.last_step(row.id)
        return _at_the_end(store, last) if last else None
    games, test = found.games or found.pairs * found.block_games, found.sprt
    progress = Progress(
        step=row.step,
        games=games,
        planned=games,
        llr=test.llr if test else None,
        thresholds=test.thresholds if test else None,
    )
    elo, delta = found.elo, found.adjusted_delta or found.delta
    if elo and elo.elo is not None:
        return Snapshot(progress, Estimate("Elo", elo.elo, elo.elo_lower, elo.elo_upper))
    if delta and delta.mean is not None:
        return Snapshot(progress, Estimate("difference", delta.mean, delta.lower, delta.upper))
    return Snapshot(progress)
