"""The entry point of the bundled policies and evaluators: their names, parameters and help."""

import math
from typing import Annotated

from msgspec import Meta

import arena
from builtin_policies.expectimax import Expectimax
from builtin_policies.fair import Fair
from builtin_policies.scaled import Scaled
from builtin_policies.simple import Centre, Lowest, Random

_FAIR = arena.spec("fair")


@arena.revision(1)
def random() -> Random:
    """Any legal action with equal chance, in any game."""
    return Random()


@arena.revision(1)
def centre() -> Centre:
    """Drop7: the open column nearest the centre."""
    return Centre()


@arena.revision(1)
def lowest() -> Lowest:
    """Drop7: the shortest column, and of those the nearest to the centre."""
    return Lowest()


@arena.revision(1)
def expectimax(
    depth: Annotated[int, Meta(ge=1, le=32)] = 3,
    samples: Annotated[int, Meta(ge=1, le=1000)] = 5,
    leaf: arena.Evaluator = _FAIR,
    max_work: Annotated[int, Meta(ge=1, le=10**18)] = 1_000_000,
    cache: Annotated[int, Meta(ge=1, le=10**9)] = 40_000,
) -> Expectimax:
    """Drop7: look ahead over sampled discs and reveals, and play the column with the best mean.

    depth: how many moves to look ahead.
    samples: how many outcomes of each move to try.
    leaf: the evaluator of the positions reached, in points.
    max_work: sampled moves plus leaves allowed for a move; the deepest finished search decides.
    cache: how many node values to remember within a move.
    """
    return Expectimax(depth, samples, leaf, max_work, cache)


@arena.revision(1)
def fair(
    open_columns: float = 180.0,
    height_load: float = -20.0,
    solid_cells: float = -620.0,
    cracked_cells: float = -220.0,
    numbered_cells: float = -18.0,
    high_low_numbers: float = -90.0,
    direct_potential: float = 1600.0,
    latent_chain_potential: float = 700.0,
    cracked_exposure: float = 100.0,
    solid_exposure: float = 40.0,
    adjacent_ones: float = -550.0,
    triple_twos: float = -750.0,
    dead_low_numbers: float = -120.0,
    covered_height_risk: float = -95.0,
    low_number_height_risk: float = -85.0,
    danger_height_squared: float = -1250.0,
    roughness: float = 0.0,
    rise_pressure: float = -35.0,
    next_disc_vertical_options: float = 220.0,
) -> Fair:
    """Drop7: the hand-written leaf of drop7-bench. Each parameter is the weight of a feature."""
    return Fair(_finite(**locals()))


@arena.revision(1)
def scaled(leaf: arena.Evaluator, by: float) -> Scaled:
    """Drop7: another evaluator times a constant, to convert its answers to points."""
    return Scaled(leaf, **_finite(by=by))


def _finite(**numbers: float) -> dict[str, float]:
    for name, number in numbers.items():
        if not math.isfinite(number):
            raise ValueError(f"{name} must be a finite number, not {number}")
    return {name: float(number) for name, number in numbers.items()}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "random": random,
        "centre": centre,
        "lowest": lowest,
        "expectimax": expectimax,
        "fair_d1": "expectimax(depth=1, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d2": "expectimax(depth=2, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d3": "expectimax(depth=3, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d4": "expectimax(depth=4, samples=5, leaf=fair, max_work=3200000, cache=60000)",
    }


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"fair": fair, "scaled": scaled}
