"""The entry point of the learned evaluators."""

from pathlib import Path
from typing import Literal

import click

import arena
from builtin_policies.learned.commands import group

_BUNDLED = Path(__file__).parent / "weights" / "ntuple.safetensors"


@arena.revision(1)
def ntuple(
    weights: Path = _BUNDLED, unit: Literal["points", "moves"] = "points"
) -> arena.Evaluator:
    """Drop7: a learned sum of table entries, which predicts what remains of the game.

    weights: a file from `arena drop7 train ntuple`; the bundled one if left out.
    unit: "points", or "moves" for weights that were trained on remaining moves.
    """
    from builtin_policies.learned.ntuple import load

    return load(weights, unit)


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"ntuple": ntuple, "lifetime": 'ntuple(unit="moves")'}


@arena.hookimpl
def arena_commands() -> list[click.Command]:
    return [group]
