"""Which runs may take luck out of their scores, with which model, and checks of that model."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.records import Adjustment, Fault, Limits, Record
from arena.play.tasks import Played
from arena.running.formats import OneSeat, default_format
from arena.running.runs import Proposal, adjust_task, play_task
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.specs.entries import Entry

_PRACTICE_MOVES = 3


def with_luck(
    workspace: Workspace, participants: Participants, luck: bool, spec: str | None
) -> Participants:
    """Adds the evaluator that `spec` names, or the game's own. Naming one asks for luck too."""
    if not luck and spec is None:
        return participants
    game = participants.game
    members = workspace.game(game).members
    alone = default_format(game.seats) == OneSeat.name
    if not (callable(members.luck) and alone and game.deterministic and game.scoring == "points"):
        raise InputError(f"{game.label} cannot measure luck. Leave out --luck and --luck-model.")
    for policy in participants.policies:
        if policy.traits.reads_hidden:
            raise InputError(
                f"{policy.label} reads hidden state. What it foresees is not luck, so its adjusted "
                "score would be biased. Leave out --luck and --luck-model."
            )
    if spec is None and (spec := members.luck_model) is None:
        raise InputError(f"{game.label} has no luck model of its own. Name one: --luck-model SPEC.")
    [model] = workspace.entries([spec], "evaluator")
    for other in set(model.traits.games) - {game.recipe.name}:
        raise InputError(
            f"The luck model {model.label} is for {other}, but the game is {game.recipe.name}. "
            "Name another."
        )
    if not model.traits.deterministic:
        raise InputError(f"The luck model {model.label} is not deterministic. Name one that is.")
    return replace(participants, luck_model=model)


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
        "weak policy wants it scaled down."
    )


def _measure(
    workspace: Workspace, participants: Participants, limits: Limits, records: Sequence[Record]
) -> list[Adjustment | Fault]:
    task = adjust_task(participants, limits)
    assert task
    results = workspace.run_tasks([replace(task, records=[each]) for each in records])
    return [each if isinstance(each, Fault) else each[0] for each in results]
