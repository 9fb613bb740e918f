"""Which runs may take luck out of their scores, and with which model."""

from __future__ import annotations

from msgspec.structs import replace

from arena.errors import InputError
from arena.running.formats import OneSeat, default_format
from arena.running.options import Options
from arena.running.sides import Participants
from arena.running.workspace import Workspace


def with_luck(workspace: Workspace, participants: Participants, options: Options) -> Participants:
    """Adds the evaluator that is named, or the game's own. Naming one asks for luck too."""
    spec = options.luck_model
    if not (options.luck or options.luck_fit) and spec is None:
        return participants
    game = participants.game
    members = workspace.game(game).members
    alone = default_format(game.seats) == OneSeat.name
    if not (callable(members.luck) and alone and game.deterministic and game.scoring == "points"):
        raise InputError(f"{game.label} cannot measure luck. Leave out the --luck options.")
    for policy in participants.policies:
        if policy.traits.reads_hidden:
            raise InputError(
                f"{policy.label} reads hidden state. What it foresees is not luck, so its adjusted "
                "score would be biased. Leave out the --luck options."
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
    return replace(participants, luck_model=model, luck_fit=bool(options.luck_fit))
