"""Which runs may take luck out of their scores, and with which model."""

from __future__ import annotations

from collections.abc import Sequence

from arena.errors import InputError
from arena.evidence.entries import Entry, GameEntry
from arena.evidence.workspace import Workspace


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
