"""Which runs may take luck out of their scores, with which model, and checks of that model."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.records import Fault, Limits, Luck, Record
from arena.play.tasks import Play, Played
from arena.running.registration import Proposal
from arena.running.workspace import Workspace
from arena.specs.entries import Entry, GameEntry
from arena.workers.pool import run_all

_PRACTICE_MOVES = 3


def luck_model_for(
    workspace: Workspace, game: GameEntry, policies: Sequence[Entry], luck: bool, spec: str | None
) -> Entry | None:
    """The evaluator that `spec` names, or the game's own. Naming one asks for luck too."""
    if not luck and spec is None:
        return None
    live = workspace.game(game.recipe)
    if not callable(getattr(live, "luck", None)) or game.seats != 1 or not game.deterministic:
        raise InputError(f"{game.label} cannot measure luck. Leave out --luck and --luck-model.")
    for policy in policies:
        if policy.traits.reads_hidden:
            raise InputError(
                f"{policy.label} reads hidden state. What it foresees is not luck, so its adjusted "
                "score would be biased. Leave out --luck and --luck-model."
            )
    if spec is None and (spec := getattr(live, "luck_model", None)) is None:
        raise InputError(f"{game.label} has no luck model of its own. Name one: --luck-model SPEC.")
    [model] = workspace.entries([spec], "evaluator")
    for other in set(model.traits.games) - {game.recipe.name}:
        raise InputError(
            f"The luck model {model.label} is for {other}, but the game is {game.recipe.name}. "
            "Name another."
        )
    if not model.traits.deterministic:
        raise InputError(f"The luck model {model.label} is not deterministic. Name one that is.")
    return model


def measure_again(
    workspace: Workspace, game: GameEntry, model: Entry, limits: Limits, records: Sequence[Record]
) -> list[Luck | Fault]:
    """The luck of games that have been played. Nothing is stored."""
    tasks = [
        Play(
            0,
            "",
            game.recipe,
            (),
            limits,
            [each.seed],
            luck_model=model.recipe,
            stored={each.seed: each},
        )
        for each in records
    ]
    results = run_all(workspace.executor, tasks, workspace.execution.watchdog())
    return [
        result if isinstance(result, Fault) else result.fault or result.luck[record.seed]
        for record, result in zip(records, results, strict=True)
    ]


def agrees(stored: Luck, anew: Luck | Fault) -> bool:
    return isinstance(anew, Luck) and math.isclose(anew.points, stored.points, abs_tol=1e-6)


def try_out(workspace: Workspace, proposal: Proposal) -> None:
    """A model that cannot measure a few practice moves is bad input, and should spend no seeds."""
    game, model = proposal.game, proposal.luck_model
    if model is None or workspace.store.runs.latest(request=proposal.request):
        return
    limits = replace(proposal.limits, max_moves=min(_PRACTICE_MOVES, proposal.limits.max_moves))
    task = Play(0, "", game.recipe, (proposal.policies[0].recipe,), limits, [game.practice_seed])
    [played] = run_all(workspace.executor, [task], workspace.execution.watchdog(limits))
    records = played.records if isinstance(played, Played) else []  # The run records that fault.
    for result in measure_again(workspace, game, model, limits, records):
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
