"""Checks of the model that gives a run its derived metric, `adjusted_score`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.playing import Played
from arena.play.records import Adjustment, Fault, Limits, Record
from arena.running.runs import Proposal, adjust_task, play_task
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.specs.entries import Entry
from arena.stats.bounds import Sample

_PRACTICE_MOVES = 3
_FEWEST_FOR_ADVICE = 32
_WORTH_FITTING = 0.8


def adjustments_hold(
    workspace: Workspace, participants: Participants, limits: Limits, records: Sequence[Record]
) -> list[bool]:
    """Whether measuring each game again gives its stored adjustment."""
    return [
        isinstance(anew, Adjustment)
        and record.adjustment is not None
        and math.isclose(anew.points, record.adjustment.points, abs_tol=1e-6)
        for record, anew in zip(
            records, _measure(workspace, participants, limits, records), strict=True
        )
    ]


def try_out_adjuster(workspace: Workspace, proposal: Proposal) -> None:
    """A model that cannot measure a few practice moves is bad input, and should spend no seeds."""
    participants = proposal.participants
    game, model = participants.game, participants.adjuster
    if model is None or workspace.store.runs.latest(request=proposal.request):
        return
    limits = replace(proposal.limits, max_moves=min(_PRACTICE_MOVES, proposal.limits.max_moves))
    task = play_task(participants, proposal.format.seatings[0], limits, [game.practice_seed])
    [played] = workspace.run_tasks([task], limits)
    records = played.records if isinstance(played, Played) else []  # The run records that fault.
    for result in _measure(workspace, participants, limits, records):
        if isinstance(result, Fault):
            raise InputError(
                f"Cannot use {model.label}: {game.label} {result.message}. "
                "Fix the model, or name another."
            )


def widening_warning(model: Entry, whose: str) -> str:
    return (
        f"The luck model {model.label} widens the spread of {whose}, which it should narrow. The "
        "bounds still hold. A model should predict the points that remain to the policy, so a "
        "weak policy wants it scaled down, as --luck-fit does."
    )


def fit_would_help(plain: Sequence[Sample], fitted: Sequence[Sample]) -> Iterator[str]:
    """From the same samples, with the model's own coefficient and with a fitted one."""
    if plain and min(map(len, plain)) >= _FEWEST_FOR_ADVICE:
        now, then = (sum(float(each.var()) for each in samples) for samples in (plain, fitted))
        if then < _WORTH_FITTING * now:
            yield f"With --luck-fit, these games would have had {then / now:.0%} of this variance."


def _measure(
    workspace: Workspace, participants: Participants, limits: Limits, records: Sequence[Record]
) -> list[Adjustment | Fault]:
    task = adjust_task(participants, limits)
    assert task
    results = workspace.run_tasks([replace(task, records=[each]) for each in records])
    return [each if isinstance(each, Fault) else each[0] for each in results]
