"""The entry point of the learned evaluators."""

from pathlib import Path

import click

import arena
from builtin_policies.learned.bundled import BUNDLED_NNUE, BUNDLED_NTUPLE
from builtin_policies.learned.commands import group
from builtin_policies.learned.units import Unit


@arena.revision(1)
def ntuple(weights: Path = BUNDLED_NTUPLE, unit: Unit = "points") -> arena.Evaluator:
    """Drop7: a learned sum of table entries, which predicts what remains of the game.

    weights: a file from `arena drop7 train ntuple`; the bundled one if left out.
    unit: "points", or "moves" for weights that were trained on remaining moves.
    """
    from builtin_policies.learned.ntuple import load

    return load(weights, unit)


@arena.revision(1)
def nnue(weights: Path = BUNDLED_NNUE, unit: Unit = "points") -> arena.Evaluator:
    """Drop7: a neural network, updated incrementally, which predicts what remains of the game.

    weights: a file from `arena drop7 train nnue`; the bundled one, the champion's, if left out.
    unit: "points", or "moves" for weights that were trained on remaining moves.
    """
    from builtin_policies.learned.nnue.network import load

    return load(weights, unit)


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"ntuple": ntuple, "nnue": nnue, "lifetime": 'ntuple(unit="moves")'}


@arena.hookimpl
def arena_commands() -> list[click.Command]:
    return [group]
